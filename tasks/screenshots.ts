/** `deno task screenshots [DIRECTORY]`: writes the README images, or every page in every variant to DIRECTORY. */
import { join } from "node:path";
import type { BrowserContextOptions } from "playwright-core";
import { resolveExecutable } from "./build/executable.ts";
import { backdateScenario } from "./showcase/backdate.ts";
import { DemoEnvironment } from "./showcase/demo_environment.ts";
import { getPages, waitForPageReady } from "./showcase/pages.ts";
import { runScenario } from "./showcase/scenario.ts";
import { launchChromium } from "./support/chromium.ts";
import { ROOT } from "./support/project.ts";

const WIDE_VIEWPORT = { width: 1360, height: 820 };
const VARIANTS: Record<string, BrowserContextOptions> = {
  light: { viewport: WIDE_VIEWPORT, colorScheme: "light" },
  dark: { viewport: WIDE_VIEWPORT, colorScheme: "dark" },
  "light-1280": { viewport: { width: 1280, height: 800 }, colorScheme: "light" },
  "dark-960": { viewport: { width: 960, height: 800 }, colorScheme: "dark" },
  narrow: { viewport: { width: 400, height: 820 }, colorScheme: "light" },
};
const README_NAMES: Record<string, string> = {
  "overview-light": "overview",
  "review-light": "review",
  "board-dark": "board",
  "failing-light": "run",
};

const [outputDirectory] = Deno.args;
using environment = new DemoEnvironment(await resolveExecutable());
const scenario = await runScenario(environment);
backdateScenario(environment.database);
await using server = await environment.startUiServer();
await using browser = await launchChromium();

for (const [variant, options] of Object.entries(VARIANTS)) {
  const page = await browser.newPage({ ...options, reducedMotion: "reduce" });
  await page.goto(server.link.href);
  for (const [name, [path, ready]] of Object.entries(getPages(scenario))) {
    const imageName = outputDirectory ? `${name}-${variant}` : README_NAMES[`${name}-${variant}`];
    if (!imageName) continue;
    await page.goto(server.link.origin + path);
    await waitForPageReady(page, ready);
    const file = join(outputDirectory ?? join(ROOT, "docs/images"), `${imageName}.png`);
    await page.screenshot({ path: file });
    console.log(file);
  }
}
