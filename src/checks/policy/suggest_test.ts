import assert from "node:assert/strict";
import { suggestChecks } from "./suggest.ts";

const buildPackageJson = (scripts: object, extraFields = {}) => JSON.stringify({ scripts, ...extraFields });
const CASES: [files: Record<string, string>, expected: string[]][] = [
  [{}, []],
  [{ "package.json": "{ broken" }, []],
  [{ "package.json": buildPackageJson({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  [{ "package.json": `\ufeff${buildPackageJson({ lint: "a", test: "b" })}` }, ["test: npm test", "lint: npm run lint"]],
  [{ "package.json": buildPackageJson({ test: "a" }), "pnpm-lock.yaml": "" }, ["test: pnpm test"]],
  [{ "package.json": buildPackageJson({ test: "a" }), "bun.lock": "" }, ["test: bun run test"]],
  [{ "package.json": buildPackageJson({ test: "a" }, { packageManager: "yarn@4.1.0" }) }, ["test: yarn test"]],
  ...[["pnpm", "package-lock.json", "npm"], ["yarn", "pnpm-lock.yaml", "npm"], ["pnpm", "pnpm-lock.yaml", "pnpm"]].map((
    [declared, lockFile, expected],
  ): typeof CASES[number] => [
    { "package.json": buildPackageJson({ test: "a" }, { packageManager: `${declared}@4.1.0` }), [lockFile]: "" },
    [`test: ${expected} test`],
  ]),
  [{ "deno.jsonc": '{ // note\n"tasks": { "a": { "command": "b" }, "test": "c" } }' }, ["test: deno task test"]],
  [{ "deno.json": '{ "tasks": { "a": "b" }, "test": {} }' }, ["test: deno test"]],
  [{ "go.mod": "", Makefile: "test:\n" }, ["test: go test ./...", "vet: go vet ./..."]],
  [
    { "Cargo.toml": "[workspace]\r\n", "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" },
    ["test: cargo test --workspace", "python-test: uv run pytest"],
  ],
  [{ "tox.ini": "[tox]" }, ["test: tox"]],
  [{ "pom.xml": "", mvnw: "" }, ["test: ./mvnw test"]],
  [{ "build.gradle.kts": "" }, ["test: gradle test"]],
  [{ Makefile: "test := a\ncheck: all\n" }, ["test: make check"]],
];

Deno.test("suggested checks match the build tools detected in the repository", () => {
  for (const [files, expected] of CASES) {
    const root = Deno.makeTempDirSync();
    for (const [name, text] of Object.entries(files)) Deno.writeTextFileSync(`${root}/${name}`, text);
    assert.deepEqual(suggestChecks(root).map(({ name, argv }) => `${name}: ${argv.join(" ")}`), expected);
    Deno.removeSync(root, { recursive: true });
  }
});
