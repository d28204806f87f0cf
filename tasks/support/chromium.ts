import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { statIfPresent } from "../../src/system/fs/files.ts";

const EXECUTABLE_NAMES = ["chromium", "chromium-browser", "google-chrome"];

export const CHROMIUM_NOT_FOUND_MESSAGE = "Chromium was not found. Put `chromium` on PATH, or name it in CHROMIUM.";

export function findChromium(): string | undefined {
  return Deno.env.get("CHROMIUM") ?? findProgram(EXECUTABLE_NAMES);
}

/** Returns the path of the first of `names` that is on PATH. */
export function findProgram(names: string[]): string | undefined {
  const directories = Deno.env.get("PATH")?.split(":") ?? [];
  return names.flatMap((name) => directories.map((directory) => join(directory, name))).find(statIfPresent);
}

export function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(CHROMIUM_NOT_FOUND_MESSAGE);
  return chromium.launch({ executablePath, args: ["--font-render-hinting=none"] });
}
