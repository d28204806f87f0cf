import { basename, dirname } from "../../base/paths.ts";
import { listDirectory } from "../fs/files.ts";

/** `dependencies` holds installed packages. `derived` holds build output, a cache, or an editor's or agent's state. */
export type ToolDirectoryKind = "dependencies" | "derived";

const DEPENDENCY_DIRECTORY =
  /^(?:node_modules|bower_components|jspm_packages|\.pnpm-store|\.venv|__pypackages__|Pods)$/;
const CACHE_DIRECTORY = new RegExp(
  `^(?:__pycache__|htmlcov|DerivedData|zig-(?:cache|out)|elm-stuff|dist-newstyle|bazel-.+|cmake-build-.+|.+\\.egg-info|\\.(?:${
    [
      "cache|.+[_-]cache|phpunit\\.cache|hypothesis|tox|nox|eggs|nyc_output|ipynb_checkpoints|gradle|kotlin|build|swiftpm",
      "next|nuxt|output|svelte-kit|astro|angular|docusaurus|turbo|nx|vite|swc|vercel|netlify|wrangler|expo|yarn",
      "dart_tool|stack-work|terraform|direnv|devenv|elixir_ls|metals|bloop|bsp",
      "idea|vscode|vs|history|claude|codex|cursor|gemini|opencode|git|hg|svn|jj",
    ].join("|")
  }))$`,
);
const ANY_MANIFEST =
  /^(?:package\.json|deno\.jsonc?|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt)|CMakeLists\.txt|meson\.build|Makefile|mix\.exs|dune-project|pubspec\.yaml|composer\.json|Gemfile|.+\.[cfv][sb]proj)$/;
const OUTPUT_DIRECTORY = /^(?:_?build|dist|out|target|coverage|_site|test-results|playwright-report|storybook-static)$/;
/** Names that sources have too. Each identifies a tool's directory only beside a file that its pattern matches. */
const AMBIGUOUS_DIRECTORIES: [name: RegExp, sibling: RegExp, kind: ToolDirectoryKind][] = [
  [OUTPUT_DIRECTORY, ANY_MANIFEST, "derived"],
  [/^(?:bin|obj|TestResults)$/, /\.[cfv][sb]proj$/, "derived"],
  [/^vendor$/, /^(?:composer\.json|go\.mod|Gemfile)$/, "dependencies"],
  [/^deps$/, /^mix\.exs$/, "dependencies"],
];
const DERIVED_FILE =
  /\.(?:py[co]|o|obj|class|gc(?:da|no)|tsbuildinfo|sw[op])$|^\.(?:DS_Store|coverage(?:\..+)?|\w*lintcache|phpunit\.result\.cache|aider\..+|#.+)$|~$/;

/**
 * Classifies a git-ignored directory at the absolute `path`, whose entries are `names`. `isTopLevel` is true if its
 * parent is the root of a checkout. Returns undefined if it may hold sources or data.
 */
export function classifyIgnoredDirectory(
  path: string,
  names: readonly string[],
  isTopLevel: boolean,
): ToolDirectoryKind | undefined {
  const name = basename(path);
  if (DEPENDENCY_DIRECTORY.test(name) || names.includes("pyvenv.cfg") || names.includes("conda-meta")) {
    return "dependencies";
  }
  if (CACHE_DIRECTORY.test(name) || names.includes("CACHEDIR.TAG") || names.includes("CMakeCache.txt")) {
    return "derived";
  }
  if (isTopLevel && OUTPUT_DIRECTORY.test(name)) return "derived";
  return AMBIGUOUS_DIRECTORIES.find(([namePattern, siblingPattern]) =>
    namePattern.test(name) && listDirectory(dirname(path)).some((sibling) => siblingPattern.test(sibling))
  )?.[2];
}

/** Whether `name` alone identifies a directory of installed packages or a tool's cache. */
export function isToolDirectoryName(name: string): boolean {
  return DEPENDENCY_DIRECTORY.test(name) || CACHE_DIRECTORY.test(name);
}

/** Whether a file called `name` is a compiler's object, a tool's cache or an editor's temporary file. */
export function isDerivedFileName(name: string): boolean {
  return DERIVED_FILE.test(name);
}

/** Whether the relative `path` is a derived file, or is in a directory whose name alone identifies a tool's cache. */
export function isCachePath(path: string): boolean {
  return isDerivedFileName(basename(path)) || /(?:^|\/)(?:__pycache__|\.\w+[_-]cache|\.nyc_output)\//.test(path);
}
