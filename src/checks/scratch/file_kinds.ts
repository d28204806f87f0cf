import { basename } from "../../base/paths.ts";
import { listDirectory, statIfPresent } from "../../system/fs/files.ts";

const DEPENDENCY_DIRECTORY = /^(?:node_modules|bower_components|vendor|Pods|\.yarn|__pypackages__)$/;
const ENVIRONMENT_MARKERS = ["pyvenv.cfg", "conda-meta"];
/** The entries of a dependency directory that its package manager writes last. */
const INSTALL_MARKERS = [
  ...[".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity", ".bin", "install-state.gz"],
  ...["conda-meta", "modules.txt", "autoload.php", "Manifest.lock"],
];

/** Directories whose tools detect stale entries themselves, or never read them. */
const CACHE_DIRECTORY =
  /^(?:__pycache__|\.(?:\w+[_-])?cache|\.(?:vite|vite-temp|vitest|turbo|nx|gradle|tox|nox|hypothesis|build|nyc_output)|_build|coverage|htmlcov)$/;
/** Cargo writes the first. The others mark build trees, which contain absolute paths of their sources. */
const CACHE_MARKERS = ["CACHEDIR.TAG", "CMakeCache.txt", "build.ninja"];

const OUTPUT_DIRECTORY =
  /(?:^|\/)(?:dist(?:[-_.][^/]+)?|build|out|output|libs?|es[m\d]*|cjs|umd|bin|obj|target|gen|_*generated_*|\.(?:next|nuxt|output|svelte-kit))\//;
const SCRIPT_OUTPUT = /\.(?:[cm]?js|d\.[cm]?ts|map)$/;
const NATIVE_OUTPUT = /\.(?:o|a|so|dylib|node|wasm|class|jar|beam)$|\.so\.[\d.]+$/;
const INTERPRETED_SOURCE = /\.(?:py|pyi|rb|php|[cm]?[jt]sx?|json|md|rst|txt)$/;

/** Scripts, manifests and the records of installers, in which an absolute path is a location and not test data. */
const PATH_BEARING_FILE = new RegExp(
  [
    /\.(?:pth|egg-link|sh|mk|toml|ini|cfg)$/,
    /\/(?:package\.json|[jt]sconfig[^/]*\.json|go\.mod|go\.work|(?:GNUm|M|m)akefile|\.env[^/]*|\.envrc|\.npmrc)$/,
    /\/(?:direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^/]*|\.pnp\.[^/]+)$/,
    /\/site-packages\/_[^/]*\.py$|\/\.?bin\/[^/]+$/,
  ].map((pattern) => pattern.source).join("|"),
);

export const PACKAGE_MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod)$/;

export function isDependencyDirectory(path: string): boolean {
  return DEPENDENCY_DIRECTORY.test(basename(path)) || hasAnyEntry(path, ENVIRONMENT_MARKERS);
}

export function hasCacheName(name: string): boolean {
  return CACHE_DIRECTORY.test(name);
}

/** A scratch checkout keeps its own cache directories between runs, and gets none of the checkout's. */
export function isCacheDirectory(path: string): boolean {
  return hasCacheName(basename(path)) || (hasAnyEntry(path, CACHE_MARKERS) && !isDependencyDirectory(path));
}

export function isPathBearingFile(path: string): boolean {
  return PATH_BEARING_FILE.test(path);
}

/** Returns when packages were last installed into the dependency directory `path`, or 0 if that is unknown. */
export function readInstallTime(path: string): number {
  const markers = [...INSTALL_MARKERS.map((name) => `${path}/${name}`), ...listDistributions(path)];
  return Math.max(...markers.map((marker) => statIfPresent(marker)?.mtime?.getTime() ?? 0));
}

export function listSitePackages(environment: string): string[] {
  return listDirectory(`${environment}/lib`).map((name) => `${environment}/lib/${name}/site-packages`);
}

/** Returns the metadata directories of the Python packages in `environment`. */
export function listDistributions(environment: string): string[] {
  return listSitePackages(environment).flatMap((directory) =>
    listDirectory(directory).filter((name) => name.endsWith(".dist-info")).map((name) => `${directory}/${name}`)
  );
}

/** Whether the ignored file `path` looks like the output of a build that reads one of `sourcePaths`. */
export function isBuildOutputOf(path: string, isExecutable: boolean, sourcePaths: readonly string[]): boolean {
  if (sourcePaths.length === 0) return false;
  if (OUTPUT_DIRECTORY.test(path) || SCRIPT_OUTPUT.test(path)) return true;
  const isNative = isExecutable || NATIVE_OUTPUT.test(path);
  // Generated code is usually named after its source, as schema_pb2.py is after schema.proto.
  const stem = getStem(path);
  return sourcePaths.some((source) => (isNative && !INTERPRETED_SOURCE.test(source)) || getStem(source) === stem);
}

function getStem(path: string): string {
  return basename(path).replace(/(?:_(?:pb2?|gen|generated|grpc|string))*(?<!^)\..*/, "");
}

function hasAnyEntry(directory: string, names: string[]): boolean {
  return names.some((name) => statIfPresent(`${directory}/${name}`));
}
