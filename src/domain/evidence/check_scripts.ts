import { basename } from "../../base/paths.ts";
import { isTestPath } from "../../base/test_paths.ts";
import { readTextIfPresent } from "../../system/fs/files.ts";
import type { FileChange } from "../run/manifests.ts";

/** Configuration files that determine what a test command runs, even if the command does not reference them. */
const RUNNER_CONFIG_PATTERN =
  /^(package\.json|deno\.jsonc?|(GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|pyproject\.toml|setup\.cfg|(pytest|tox)\.ini|(conftest|noxfile)\.py|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Rakefile|phpunit\.xml.*|\.mocharc.*|(jest|vitest|playwright|karma)\.conf(ig)?\.\w+)$/;

/** Task runner files, whose recipes can reference other scripts. */
const TASK_RUNNER_FILES = ["package.json", "deno.json", "deno.jsonc", "Makefile", "justfile"];
const SCRIPT_PATH_PATTERN = /\.(sh|bash)$|(^|\/)(scripts?|bin|tools|tasks)\//;
/** Programs and subcommands whose first argument is another program or a script. */
const INTERPRETER =
  /^(?:(?:ba|z|da)?sh|node|tsx|ts-node|deno|bunx?|npx|pnpm|yarn|uv|poetry|bundle|python[\d.]*|ruby|perl|php|pwsh|go|env|time|timeout|\d+[smh]?|run|exec|source|\.)$/;
const FILE_OPTION = /^(?:-[cfr]|--(?:config(?:-file)?|configuration|require|import|loader|file|rcfile|project))$/;
const SHELL_SCRIPT = /\.(?:ba)?sh$/;
const SHELL_LINTER = /^(?:shellcheck|shfmt|grep)$/;
const PACKAGE_METADATA_KEY =
  /^(?:\w*[dD]ependencies\w*|overrides|resolutions|name|version|description|keywords|license|author|contributors|homepage|bugs|repository|funding|files|engines)$/;

/** Returns the changed paths that affect what commands check: referenced scripts and runner configuration files. */
export function findChangedCheckScripts(changes: FileChange[], commands: string[], checkout: string): string[] {
  if (commands.length === 0 || changes.length === 0) return [];
  const commandTokens = commands.flatMap((command) => {
    const directory = /^cd (\S+) && /.exec(command)?.[1];
    return listExecutedTokens(command).flatMap((token) => directory ? [token, `${directory}/${token}`] : [token]);
  });
  const taskRunnerScripts = TASK_RUNNER_FILES.flatMap((file) =>
    listExecutedTokens((readTextIfPresent(`${checkout}/${file}`) ?? "").replace(/":\s*"|^\t@?/gm, ";"))
  ).filter((token) => SCRIPT_PATH_PATTERN.test(token));
  const scripts = new Set([...commandTokens, ...taskRunnerScripts]);
  // An added script cannot weaken a check, but an added configuration file can.
  return changes.filter(({ path, change }) =>
    RUNNER_CONFIG_PATTERN.test(basename(path)) ||
    (change !== "added" && !isTestPath(path) && (scripts.has(path) || scripts.has(`${checkout}/${path}`)))
  ).map(({ path }) => path);
}

/** Returns true if two versions of a package.json differ only in dependencies and metadata. */
export function hasEqualPackageSettings(before: string, after: string): boolean {
  const serializeSettings = (text: string): string =>
    JSON.stringify(Object.entries(JSON.parse(text)).filter(([key]) => !PACKAGE_METADATA_KEY.test(key)));
  try {
    return serializeSettings(before) === serializeSettings(after);
  } catch {
    return false;
  }
}

/** Returns the programs, scripts and configuration files of `script`, as opposed to the files that they process. */
function listExecutedTokens(script: string): string[] {
  return script.split(/[;&|()`\n]+/).flatMap((command) => {
    const tokens = command.split(/[\s'",<>\\]+|(?<=-\w+)=/).filter((token) => token && !/^\w+=/.test(token));
    let isProgramExpected = true;
    return tokens.filter((token, index) => {
      if (token.startsWith("-")) return false;
      const isOptionValue = FILE_OPTION.test(tokens[index - 1] ?? "");
      if (!isProgramExpected) return isOptionValue || SHELL_SCRIPT.test(token) && !SHELL_LINTER.test(tokens[0]);
      isProgramExpected = INTERPRETER.test(basename(token)) || (isOptionValue && tokens[index - 1] !== "-c");
      return true;
    });
  }).map((token) => token.replace(/^\.\//, ""));
}
