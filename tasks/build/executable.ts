import { resolve } from "node:path";
import { replaceFile } from "../support/files.ts";
import { EXECUTABLE } from "../support/project.ts";
import { createAppLayer, createRuntimeLayer, type Layer } from "./layers.ts";
import { RUNTIME_FLAGS, stageApp, STAGED_ENTRY } from "./stage.ts";

/** Builds `dist/istok`: the launcher script, followed by the archives that it unpacks. */
export async function buildExecutable(): Promise<string> {
  await stageApp();
  const runtime = await createRuntimeLayer();
  const build = await createAppLayer(runtime);
  await replaceFile(EXECUTABLE, (tempPath) => {
    Deno.writeTextFileSync(tempPath, renderLauncher(runtime, build), { mode: 0o755 });
    for (const { archive } of [runtime, build]) Deno.writeFileSync(tempPath, archive, { append: true });
  });
  return EXECUTABLE;
}

/** Returns the path in `ISTOK_BIN` if it is set, and otherwise builds the executable. */
export async function resolveExecutable(): Promise<string> {
  return resolve(Deno.env.get("ISTOK_BIN") || await buildExecutable());
}

function renderLauncher(runtime: Layer, build: Layer): string {
  const values: Record<string, string | number> = {
    RUNTIME: runtime.name,
    RUNTIME_SIZE: runtime.archive.length,
    BUILD: build.name,
    BUILD_SIZE: build.archive.length,
    PAYLOAD_SIZE: runtime.archive.length + build.archive.length,
    FLAGS: RUNTIME_FLAGS.join(" "),
    ENTRY: STAGED_ENTRY,
    HOME_CACHE: Deno.build.os === "darwin" ? "Library/Caches" : ".cache",
  };
  return Deno.readTextFileSync(new URL("launcher.sh", import.meta.url))
    .replace(/@([A-Z_]+)@/g, (_, name: string) => String(values[name]));
}
