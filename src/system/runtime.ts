/**
 * Istok runs in three forms: from source, as `dist/istok` (a shell launcher that unpacks Deno and the bundle), and as
 * a `deno compile` binary. Only this module depends on the differences.
 */
import { basename, dirname, joinPath } from "../base/paths.ts";
import { statIfPresent } from "./fs/files.ts";

export const VERSION = "0.2.0";

/** The directory of each build output, relative to the staging directory. */
export const STAGED_DIRECTORIES = { app: "app", ui: "ui", packages: "packages" } as const;

/** The entry module of each worker and of the hook, relative to the repository. Each is bundled as `<name>.js`. */
export const WORKERS = {
  parse: "src/code/index/worker.ts",
  stat: "src/system/scan/stat_worker.ts",
  hook: "src/cli/commands/plain_hook.ts",
} as const;

/** The build's index of MCP's default tool set, relative to the staging directory. */
export const CORE_INDEX_PATH = `${STAGED_DIRECTORIES.app}/core_tools.json`;

const LAUNCHER_ENV_PREFIX = "ISTOK_LAUNCHER_";
const isBundled = import.meta.url.endsWith(".js");
/** Set by `restoreCallerEnvironment` if the launcher started this process. */
let launcherPath: string | undefined;

/** Resolves `path` against the staging directory, or against the repository when running from source. */
function getResourceUrl(path: string): URL {
  return new URL(`${isBundled ? ".." : "../.."}/${path}`, import.meta.url);
}

/** Returns the argv that starts this Istok from any directory. Symlinks are kept, so that it survives an upgrade. */
export function getSelfCommand(): string[] {
  if (launcherPath !== undefined) return [toAbsolutePath(launcherPath)];
  if (Deno.build.standalone) return [findSymlinkOnPath(Deno.execPath())];
  const getResourcePath = (file: string): string => decodeURIComponent(getResourceUrl(file).pathname);
  return [
    Deno.execPath(),
    "run",
    "--quiet",
    "--allow-all",
    "--config",
    getResourcePath("deno.json"),
    getResourcePath("main.ts"),
  ];
}

/** Resolves an npm package file, such as `tree-sitter-go/tree-sitter-go.wasm`. A build has only the staged ones. */
export function getPackageFileUrl(specifier: string): URL {
  return isBundled
    ? getResourceUrl(`${STAGED_DIRECTORIES.packages}/${specifier}`)
    : new URL(import.meta.resolve(specifier));
}

export function getWorkerUrl(name: keyof typeof WORKERS): URL {
  return getResourceUrl(isBundled ? `${STAGED_DIRECTORIES.app}/${name}.js` : WORKERS[name]);
}

/** Returns the URL of CORE_INDEX_PATH, or undefined when running from source. */
export function getCoreIndexUrl(): URL | undefined {
  return isBundled ? getResourceUrl(CORE_INDEX_PATH) : undefined;
}

/** Returns the built UI's directory, which contains `index.html`. From source it is the latest build's, if any. */
export function getUiDirectory(): URL {
  return getResourceUrl(isBundled ? `${STAGED_DIRECTORIES.ui}/` : `dist/stage/${STAGED_DIRECTORIES.ui}/`);
}

function toAbsolutePath(path: string): string {
  if (path.startsWith("/") && !path.includes("/../")) return path;
  return joinPath(Deno.realPathSync(dirname(joinPath(Deno.cwd(), path))), basename(path));
}

/** Package managers install a binary in a versioned directory, and put a stable symlink to it on `PATH`. */
function findSymlinkOnPath(executable: string): string {
  const candidates = (Deno.env.get("PATH") ?? "").split(":").filter((directory) => directory.startsWith("/"))
    .map((directory) => joinPath(directory, "istok"));
  return candidates.find((path) => statIfPresent(path) && Deno.realPathSync(path) === executable) ?? executable;
}

/**
 * The launcher sets variables that configure Deno, lists their names, and saves the caller's values under a prefix.
 * Restoring those values gives every subprocess the caller's environment. The entry point calls it first.
 */
export function restoreCallerEnvironment(): void {
  const consumeVariable = (name: string): string | undefined => {
    const value = Deno.env.get(LAUNCHER_ENV_PREFIX + name);
    if (value !== undefined) Deno.env.delete(LAUNCHER_ENV_PREFIX + name);
    return value;
  };
  for (const name of consumeVariable("CHANGED")?.trim().split(" ") ?? []) {
    const originalValue = consumeVariable(name);
    if (originalValue === undefined) Deno.env.delete(name);
    else Deno.env.set(name, originalValue);
  }
  launcherPath = consumeVariable("SELF");
}
