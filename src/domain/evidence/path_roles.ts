import { isTestPath } from "../../base/test_paths.ts";
import { isCachePath } from "../../system/scan/tool_directories.ts";

const SOURCE_PATTERN = new RegExp(
  `\\.(?:${
    [
      "[cm]?[jt]sx?|vue|svelte|astro|s?css|less|py[ix]?|rb|erb|php|go|rs|java|kts?|scala|groovy|clj[sc]?|swift|dart",
      "[ch](?:c|h|pp|xx)?|mm?|[cf]s|vb|exs?|erl|hs|mli?|lua|p[lm]|r|jl|zig|nim|sh|bash|zsh|ps1|bats|feature",
      "sql|graphql|proto|tf|ya?ml|toml|ini|cfg|conf|properties|snap|mk",
    ].join("|")
  })$|(?:^|/)(?:[^/]*config[^/]*\\.json|package\\.json|Makefile|Dockerfile)$`,
  "i",
);
const ENV_FILE_PATTERN = /(?:^|\/)\.env[^/]*$|\.env$/;
const REPORT_FILE_PATTERN =
  /\.(?:log|lcov|prof|profraw|cpuprofile|trx|sarif)$|(?:^|\/)(?:[^/]*junit[^/]*|TEST-[^/]*)\.xml$/;
const REPORT_WORD_PATTERN = /(?:^|[/._-])(?:coverage|cover|lcov|htmlcov|reports?|results|logs)(?:$|[/._-])/i;

/** Whether `path` is code, configuration or test data by its name, so that a check's result may depend on it. */
export function isSourcePath(path: string): boolean {
  if (isCachePath(path)) return false;
  return SOURCE_PATTERN.test(path) || isEnvFilePath(path) || (isTestPath(path) && !REPORT_FILE_PATTERN.test(path));
}

export function isEnvFilePath(path: string): boolean {
  return ENV_FILE_PATTERN.test(path);
}

/** Whether `path` is named like a report, a log or a cache. */
export function isReportPath(path: string): boolean {
  return !isSourcePath(path) && (isCachePath(path) || REPORT_FILE_PATTERN.test(path) || REPORT_WORD_PATTERN.test(path));
}

/** Whether `path` is a cache, or has the extension or exact name of a log or a test report and is no test fixture. */
export function isWriteOnlyPath(path: string): boolean {
  return isCachePath(path) || (REPORT_FILE_PATTERN.test(path) && !isSourcePath(path) && !isTestPath(path));
}
