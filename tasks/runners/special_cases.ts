/** Situations that the sample projects' scenarios do not cover, and runners of which only the totals are read. */
import { SAMPLE_PROJECTS } from "../../src/checks/runners/testdata/projects.ts";
import { PNPM_FILES, TURBO_FILES } from "./wrappers.ts";

export interface SpecialCase {
  runner: string;
  description: string;
  command: string;
  files: Record<string, string>;
  reports?: string[];
  /** Matches `STATUS: SUMMARY`. */
  summary: RegExp;
}

const ONE_PASSED = /^passed: 1 test passed$/;
const NO_TESTS = /^failed: no tests ran/;
const FAILING_NODE_TEST = 'import test from "node:test"; test("inner", () => { throw new Error("inner") });';
const NESTED_PYTEST_FILES = {
  "inner.py": "def test_inner(): assert False\n",
  "test_outer.py":
    'import subprocess\ndef test_outer(): assert subprocess.run(["pytest", "inner.py"]).returncode == 1\n',
};
const GO_SUBTEST_FILES = {
  "go.mod": "module example.test/sample\n",
  "a_test.go":
    'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Run("b", func(t *testing.T) { t.Fail() }) }\n',
};
const RSPEC_FILES = {
  "spec/sum_spec.rb":
    'RSpec.describe "sum" do\n it("adds") { }\n it("carries") { raise "no" }\n xit("later") { }\nend\n',
};
const PHPUNIT_FILES = {
  "SumTest.php": `<?php class SumTest extends PHPUnit\\Framework\\TestCase {
    function testAdds() { $this->assertTrue(true); }
    function testCarries() { $this->assertSame(11, 10); }
    function testLater() { $this->markTestSkipped(); } }`,
};
const BATS_FILES = {
  "sum.bats": '@test "adds" {\n true\n}\n@test "carries" {\n false\n}\n@test "later" {\n skip\n}\n',
};

/** Returns a case for each of the tests `adds`, `carries` and `later`, and for a filter that matches none. */
function createFilterCases(
  runner: string,
  command: string,
  files: Record<string, string>,
  reports?: string[],
): SpecialCase[] {
  const cases: [description: string, filter: string, summary: RegExp][] = [
    ["pass", "adds", ONE_PASSED],
    ["fail", "carries", /^failed: exit code 1, 1 of 1 test failed/],
    ["zero", "nomatch", /^failed/],
    ["skipped", "later", NO_TESTS],
  ];
  return cases.map(([description, filter, summary]) => ({
    runner,
    description: `${runner}${reports ? " with a report" : ""}, ${description}`,
    command: `${command} ${filter}`,
    files,
    reports,
    summary,
  }));
}

export const SPECIAL_CASES: SpecialCase[] = [
  ...["-s", "-rA"].map((flag) => ({
    runner: "pytest",
    description: "A test runs a failing pytest",
    command: `pytest ${flag}`,
    files: NESTED_PYTEST_FILES,
    summary: ONE_PASSED,
  })),
  {
    runner: "deno",
    description: "A test runs a failing Node.js suite",
    command: "sh test.sh",
    files: {
      "test.sh": "deno test -A --no-config",
      "inner.mjs": FAILING_NODE_TEST,
      "a_test.ts":
        'Deno.test("outer", () => void new Deno.Command("node", { args: ["--test", "inner.mjs"] }).outputSync());',
    },
    summary: ONE_PASSED,
  },
  {
    runner: "go",
    description: "A script runs two runners and hides a failure",
    command: "sh test.sh",
    files: {
      ...SAMPLE_PROJECTS.go.buildFiles("pass"),
      "a.test.mjs": FAILING_NODE_TEST,
      "test.sh": "node --test; go test ./...",
    },
    summary: /^failed: 1 of 4 tests failed, 1 skipped, though/,
  },
  {
    runner: "go",
    description: "No subtest matches",
    command: "go test -run TestA/nomatch ./...",
    files: GO_SUBTEST_FILES,
    summary: NO_TESTS,
  },
  {
    runner: "go",
    description: "Tests are only listed",
    command: "go test -list . ./...",
    files: GO_SUBTEST_FILES,
    summary: NO_TESTS,
  },
  {
    runner: "node",
    description: "No package matches",
    command: "pnpm --filter nomatch test",
    files: { ...PNPM_FILES, "packages/a/package.json": '{ "name": "a", "scripts": { "test": "node --test" } }' },
    summary: NO_TESTS,
  },
  {
    runner: "node",
    description: "No package has the task",
    command: "turbo run test",
    files: { ...TURBO_FILES, "packages/a/package.json": '{ "name": "a" }' },
    summary: NO_TESTS,
  },
  ...["jest", "vitest"].map((runner) => ({
    runner,
    description: `One ${runner} package has no tests`,
    command: "pnpm -r test --passWithNoTests",
    files: {
      ...PNPM_FILES,
      ...Object.fromEntries(
        Object.entries(SAMPLE_PROJECTS[runner].buildFiles("pass")!).map(([path, text]) => [`packages/a/${path}`, text]),
      ),
      "packages/b/package.json": JSON.stringify({ name: "b", scripts: { test: SAMPLE_PROJECTS[runner].command } }),
    },
    summary: /^passed: 3 tests passed/,
  })),
  ...createFilterCases("rspec", "rspec -e", RSPEC_FILES),
  ...createFilterCases("phpunit", "phpunit SumTest.php --filter", PHPUNIT_FILES),
  ...createFilterCases("phpunit", "phpunit SumTest.php --log-junit out.xml --filter", PHPUNIT_FILES, ["out.xml"]),
  ...createFilterCases("bats", "bats sum.bats -f", BATS_FILES),
];
