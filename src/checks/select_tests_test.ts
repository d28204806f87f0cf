import assert from "node:assert/strict";
import { runCheck } from "./run_check.ts";
import { createShellSpec, SAMPLE_PROJECTS, TempProject } from "./runners/testdata/projects.ts";
import { selectTests } from "./select_tests.ts";

Deno.test("a selected command from a package script runs only the given files, also in a copy of the checkout", async () => {
  const files = {
    ...SAMPLE_PROJECTS.node.buildFiles("fail"),
    "package.json": '{ "scripts": { "test": "npm run unit", "unit": "A=1 node --test test/*.mjs" } }',
  };
  using project = new TempProject(files);
  using copy = new TempProject(files);
  const { results } = await runCheck(
    selectTests(createShellSpec("npm test"), project.checkout, ["test/other.test.mjs"])!,
    copy,
  );
  assert.deepEqual(results.tests, [{ name: "other", file: "test/other.test.mjs", status: "passed" }]);
});

Deno.test("selectTests keeps options, replaces paths, and declines what it cannot rewrite safely", () => {
  const scripts = { test: "tsc && jest", unit: "jest", preunit: "tsc", env: "jest $FILES" };
  using project = new TempProject({
    ...SAMPLE_PROJECTS.go.buildFiles("pass"),
    ...SAMPLE_PROJECTS.cargo.buildFiles("pass"),
    "package.json": JSON.stringify({ scripts }),
  });
  const cases: [script: string, file: string, expected?: string][] = [
    ["npx jest -c ci.json src", "a.js", "npx jest -c ci.json --coverage=false --runTestsByPath ./a.js"],
    ["c8 --100 mocha -r setup.js test", "a.js", "mocha -r setup.js ./a.js"],
    ["vitest run --coverage", "a.js", "vitest run a.js --run --coverage.enabled=false"],
    [
      "uv run --with pytest pytest -q -m unit tests",
      "a.py",
      "uv run --with pytest pytest -q -m unit --continue-on-collection-errors ./a.py",
    ],
    ["python3 -m unittest discover -s tests", "tests/test_a.py", "python3 -m unittest discover -s tests -p test_a.py"],
    ["CI=1 deno test -A src", "a_test.ts", "env CI=1 deno test -A ./a_test.ts"],
    ["go test -race ./...", "other/other_test.go", "go test -race -run ^(TestOther)$ ./other"],
    ["cargo test --all-targets -- --nocapture", "tests/sum.rs", "cargo test --test sum --no-fail-fast -- --nocapture"],
    ["cargo test", "src/other.rs"],
    ["jest --unknown value", "a.js"],
    ["pnpm -r exec jest", "a.js"],
    ["npm test", "a.js"],
    ["npm run unit", "a.js"],
    ["npm run env", "a.js"],
    ["sh test.sh", "a.js"],
  ];
  for (const [script, file, expected] of cases) {
    assert.equal(selectTests(createShellSpec(script), project.checkout, [file])?.argv.join(" "), expected, script);
  }
});
