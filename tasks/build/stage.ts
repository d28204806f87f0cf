import { hash } from "node:crypto";
import { basename, join } from "node:path";
import { GRAMMAR_FILES } from "../../src/code/languages/catalog.ts";
import { buildCoreIndex } from "../../src/mcp/tool_list.ts";
import { CORE_INDEX_PATH, getPackageFileUrl, STAGED_DIRECTORIES, WORKERS } from "../../src/system/runtime.ts";
import { copyFile, listFiles, removePath } from "../support/files.ts";
import { DIST, ROOT, runDeno } from "../support/project.ts";
import { FONT_FILES } from "./fonts.ts";
import { mergeChunks } from "./merge_chunks.ts";

export const STAGING_DIRECTORY = join(DIST, "stage");
export const STAGED_ENTRY = `${STAGED_DIRECTORIES.app}/main.js`;

/** The app as `deno bundle` splits it, before its chunks are merged. */
const CHUNKS_DIRECTORY = "chunks";

/** Selects packages' Web API variants. The MCP SDK's default one loads `node:process` and Ajv, which Istok never uses. */
const APP_PLATFORM_FLAGS = ["--platform=browser", "--external=node:*"];

const V8_FLAGS = [
  // Each thread has a young generation. The cap reduces the peak memory of indexing by a third at no cost in time.
  "--max-semi-space-size=4",
  // A young generation this small is scavenged fastest by its own thread, while parsing occupies the other cores.
  "--no-parallel-scavenge",
  // Lets an idle MCP server release its memory.
  "--expose-gc",
  // TurboFan costs a short-lived process more than it saves, but a server needs it for fast file system calls.
  "--invocation-count-for-turbofan=30000",
  // On the WebAssembly parsers, these optimization passes cost more time than they save.
  "--no-wasm-inlining",
  "--no-wasm-loop-unrolling",
  "--no-wasm-loop-peeling",
];

/** The Deno flags for the staged app, in both the launcher and the compiled binary. */
export const RUNTIME_FLAGS = [
  "--allow-all",
  "--no-config",
  "--no-lock",
  "--no-npm",
  "--no-remote",
  "--node-modules-dir=none",
  `--v8-flags=${V8_FLAGS.join(",")}`,
];

/** Populates STAGING_DIRECTORY with everything except Deno: the app, its workers, the UI and the grammars. */
export async function stageApp(): Promise<void> {
  await runDeno(["install"]);
  removePath(STAGING_DIRECTORY);
  await bundleEntryPoints(STAGING_DIRECTORY, "--minify");
  const chunks = join(STAGING_DIRECTORY, CHUNKS_DIRECTORY);
  await mergeChunks(chunks, join(STAGING_DIRECTORY, STAGED_DIRECTORIES.app));
  removePath(chunks);
  Deno.writeTextFileSync(join(STAGING_DIRECTORY, CORE_INDEX_PATH), JSON.stringify(await buildCoreIndex()));
  // Without this, a package.json in an ancestor directory of the unpacked app could declare it to be CommonJS.
  Deno.writeTextFileSync(
    join(STAGING_DIRECTORY, STAGED_DIRECTORIES.app, "package.json"),
    JSON.stringify({ type: "module" }),
  );
  stagePage(join(STAGING_DIRECTORY, STAGED_DIRECTORIES.ui));
  for (const file of GRAMMAR_FILES) {
    copyFile(getPackageFileUrl(file), join(STAGING_DIRECTORY, STAGED_DIRECTORIES.packages, file));
  }
}

/**
 * `uiFlags` apply to the UI alone. The app gets no `--minify`, which inlines a `using` variable that has one use
 * and so drops its disposal.
 */
export async function bundleEntryPoints(directory: string, ...uiFlags: string[]): Promise<void> {
  const bundleEntry = (entry: string, ...flags: string[]): Promise<string> => runDeno(["bundle", ...flags, entry]);
  const app = join(directory, STAGED_DIRECTORIES.app);
  // The first bundle on a machine downloads the bundler, so it runs alone.
  await bundleEntry(
    "main.ts",
    ...APP_PLATFORM_FLAGS,
    "--code-splitting",
    "--outdir",
    join(directory, CHUNKS_DIRECTORY),
  );
  await Promise.all([
    ...Object.entries(WORKERS).map(([name, entry]) => bundleEntry(entry, "--output", join(app, `${name}.js`))),
    bundleEntry(
      "ui/main.tsx",
      ...uiFlags,
      "--platform",
      "browser",
      "--code-splitting",
      "--outdir",
      join(directory, STAGED_DIRECTORIES.ui),
    ),
  ]);
}

/** `deno bundle` accepts the HTML page as an entry, but then derives chunk names from the build machine's paths. */
function stagePage(directory: string): void {
  const publicDirectory = join(ROOT, "ui/public");
  for (const file of listFiles(publicDirectory)) copyFile(join(publicDirectory, file), join(directory, file));
  for (const file of FONT_FILES) copyFile(getPackageFileUrl(file), join(directory, basename(file)));
  const script = Deno.readTextFileSync(join(directory, "main.js"));
  // Without these links, the browser requests the shared chunks only after it has parsed the entry script.
  const preloads = script.matchAll(/(?:from|import)\s*"\.(\/chunk-\w+\.js)"/g)
    .map(([, path]) => `  <link rel="modulepreload" href="${path}">\n  `).toArray();
  const page = Deno.readTextFileSync(join(ROOT, "ui/index.html"))
    .replace(/"\.?\/main\.tsx"/, `"/${mergeIntoHashedFile(directory, ["main.js"])}"`)
    .replace('"/assets.css"', `"/${mergeIntoHashedFile(directory, ["main.css", "assets.css"])}"`)
    .replace("</head>", `${preloads.join("")}</head>`);
  Deno.writeTextFileSync(join(directory, "index.html"), page);
}

/** Replaces the files `names` with one named after its content, which a browser can cache with its compiled code. */
function mergeIntoHashedFile(directory: string, names: string[]): string {
  const paths = names.map((name) => join(directory, name));
  const content = paths.map((path) => Deno.readTextFileSync(path)).join("\n");
  const hashedName = names[0].replace(".", `-${hash("sha256", content).slice(0, 8).toUpperCase()}.`);
  Deno.writeTextFileSync(join(directory, hashedName), content);
  paths.forEach((path) => removePath(path));
  return hashedName;
}
