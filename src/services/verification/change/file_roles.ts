import { basename } from "../../../base/paths.ts";
import { isTestPath } from "../../../base/test_paths.ts";

/**
 * The baseline reverts only `source`. It keeps `test` (code), `fixture` (data and snapshots), `runner` (what selects
 * and starts the tests), `manifest` (dependencies and build settings) and `docs` (also repository metadata).
 */
export type FileRole = "source" | "test" | "fixture" | "runner" | "manifest" | "docs";

const FIXTURE_PATH =
  /(?:^|\/)(?:test[_-]?data|test[_-]fixtures?|__(?:fixtures|snapshots|file_snapshots|testfixtures)__|tap-snapshots)\/|\.(?:snap|snapshot|golden|ambr)$/i;
/** Production code also has directories with these names, so they count only for data files or below a test directory. */
const FIXTURE_DIRECTORY = /(?:^|\/)(?:fixtures?|snapshots|goldens?)\//;
const TEST_HELPER_PATH =
  /(?:^|\/)(?:_*test(?:ing)?[_-]?(?:utils?|helpers?|support|setup|lib|kit)|setup[_-]?tests?|(?:jest|vitest|mocha)[.-]setup|test-d|type-tests?)(?:\/|\.\w+$)|(?:_mock|\.mock|\.tst)\.\w+$/i;
const CODE_EXTENSION =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kts?|scala|groovy|cs|fs|php|rb|swift|[ch](?:pp|xx|c)?|lua|pl|t|exs?|erl|hs|clj[sc]?|ml|dart|zig|jl|[Rr]|sh|bash|bats|feature)$/;
const RUNNER_FILE =
  /^(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|\.?(?:pytest|tox)\.(?:ini|toml)|(?:conftest|noxfile)\.py|Rakefile|\.rspec|phpunit\.xml.*|\.(?:mocharc|taprc|borp|nycrc|c8rc|coveragerc).*|(?:jest|vitest|playwright|karma|ava|cypress)\.(?:[\w-]+\.)?(?:conf(?:ig)?|workspace)\.\w+|nextest\.toml|bunfig\.toml)$/;
const MANIFEST_FILE =
  /^(?:package\.json|deno\.jsonc?|[jt]sconfig.*\.json|pnpm-(?:lock|workspace)\.yaml|(?:package-lock|npm-shrinkwrap|turbo|composer)\.json|.*\.lockb?|go\.(?:mod|sum|work|work\.sum)|Cargo\.toml|pyproject\.toml|setup\.cfg|Pipfile|(?:.*[_-])?requirements.*\.(?:txt|in)|Gemfile|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|.*\.csproj|CMakeLists\.txt|vite\.config\.\w+)$/;
const DOCS_FILE =
  /\.(?:mdx?|markdown|rst|adoc)$|(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGE(?:LOG|S)|HISTORY|NEWS|CODEOWNERS)(?:[._-][A-Z\d]+)*(?:\.txt)?$|^(?:changelog\.d|newsfragments|\.changeset)\//;
const DOCS_DIRECTORY = /^(?:docs?|documentation)\//;
const METADATA_PATH =
  /^\.(?:github|gitlab|circleci|vscode|idea|devcontainer|husky)\/|(?:^|\/)(?:\.(?:git(?:ignore|attributes|lab-ci\.yml)|editorconfig|mailmap|\w+ignore|(?:eslint|prettier)rc.*|golangci\.\w+|pre-commit-config\.yaml|readthedocs\.ya?ml|flake8)|(?:eslint|prettier)\.config\.\w+|biome\.jsonc?|\.?(?:ruff|rustfmt|clippy)\.toml|mkdocs\.yml)$/;

/** Classifies path by the conventions of its ecosystem. Content and the checks' commands can refine the result. */
export function classifyPath(path: string): FileRole {
  const name = basename(path);
  const isTest = isTestPath(path) || TEST_HELPER_PATH.test(path);
  if (FIXTURE_PATH.test(path) || (FIXTURE_DIRECTORY.test(path) && (isTest || !isCodePath(path)))) return "fixture";
  if (RUNNER_FILE.test(name)) return "runner";
  if (isTest) return isCodePath(path) ? "test" : /^README\b/.test(name) ? "docs" : "fixture";
  if (MANIFEST_FILE.test(name) || /^requirements\/.*\.(?:txt|in)$/.test(path)) return "manifest";
  const isDocs = DOCS_FILE.test(path) || METADATA_PATH.test(path) ||
    (DOCS_DIRECTORY.test(path) && (!isCodePath(path) || name === "conf.py"));
  return isDocs ? "docs" : "source";
}

export function isCodePath(path: string): boolean {
  return CODE_EXTENSION.test(path);
}

/** Tests whether the name of a file with the role `test` marks it as support code, which no runner executes by itself. */
export function isTestHelperPath(path: string): boolean {
  return TEST_HELPER_PATH.test(path) && !/test-d|type-tests?|\.tst\./.test(path) ||
    /(?:^|\/)(?:_|(?:\w+[_-])?(?:helpers?|utils?|support|common|setup|mocks?|fakes?|stubs?)[./])/i.test(
        path.replace(/__tests?__\//, ""),
      ) && !isTestPath(basename(path));
}
