/** Ways to start a runner other than its plain command. Each must still name every test, and reject zero tests. */

export interface Wrapper {
  runner: string;
  command: string;
  /** If set, the sample project is a workspace package in each of these directories. */
  packages?: string[];
  files?: Record<string, string>;
  env?: Record<string, string>;
}

const packages = ["packages/a", "packages/b"];
const createRootManifest = (packageManager: string): string =>
  JSON.stringify({ name: "root", private: true, packageManager, workspaces: ["packages/*"] });
const WORKSPACE_FILES = { "package.json": JSON.stringify({ name: "root", private: true, workspaces: ["packages/*"] }) };
export const PNPM_FILES = {
  ...WORKSPACE_FILES,
  "pnpm-workspace.yaml": "packages: [packages/*]\nverifyDepsBeforeRun: false\n",
};
export const TURBO_FILES = {
  "package.json": createRootManifest("npm@11.0.0"),
  "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }',
  "turbo.json": '{ "tasks": { "test": {} } }',
};
const TOX_CONFIG = "[tox]\nno_package = true\n[testenv]\nsystem_site_packages = true\ncommands = python -m pytest -q\n";

export const WRAPPERS: Wrapper[] = [
  { runner: "vitest", command: "npm test --workspaces", packages, files: WORKSPACE_FILES },
  { runner: "jest", command: "pnpm -r --no-bail test", packages, files: PNPM_FILES },
  { runner: "deno", command: "pnpm -r --no-bail test", packages, files: PNPM_FILES },
  { runner: "node", command: "turbo run test --continue", packages, files: TURBO_FILES },
  { runner: "mocha", command: "bun run --filter '*' test", packages, files: WORKSPACE_FILES },
  { runner: "bun", command: "bun run --filter '*' test", packages, files: WORKSPACE_FILES },
  { runner: "bun", command: "bun test", env: { CLAUDECODE: "1" } },
  { runner: "node", command: "node --test --test-reporter=dot" },
  { runner: "node", command: "node --test --test-isolation=none" },
  { runner: "node", command: "env -u NODE_OPTIONS node --test --test-reporter=tap" },
  { runner: "vitest", command: "vitest run --reporter=json" },
  { runner: "jest", command: "NODE_OPTIONS=--experimental-vm-modules jest" },
  { runner: "mocha", command: "mocha --parallel --enable-source-maps" },
  { runner: "deno", command: "deno test --no-config --parallel" },
  { runner: "deno", command: "deno test --no-config --reporter=tap" },
  { runner: "pytest", command: "pytest -qq -n 2" },
  { runner: "pytest", command: "make test", files: { Makefile: "test:\n\tPYTHONPATH=$(CURDIR) pytest\n" } },
  { runner: "pytest", command: "uv run --no-project pytest" },
  { runner: "pytest", command: "tox", files: { "tox.ini": TOX_CONFIG } },
  { runner: "go", command: "go test -v ./..." },
  { runner: "go", command: "go test -json ./..." },
  { runner: "cargo", command: "cargo test -- --nocapture --test-threads=1" },
];
