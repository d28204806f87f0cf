import assert from "node:assert/strict";
import { hasFocusedTest } from "./results/focused_tests.ts";
import { formatFailedTests } from "./results/failure_summary.ts";
import { loadTestResults } from "./results/storage.ts";
import { runCheck } from "./run_check.ts";
import { createShellSpec, SAMPLE_PROJECTS, TempProject } from "./runners/testdata/projects.ts";
import * as fc from "fast-check";

const buildNodeTest = (body: string) =>
  `import assert from "node:assert";\nimport { after, describe, it, test } from "node:test";\n${body}\n`;
const FAILING_TEST = 'test("carries", () => assert.strictEqual(10, 11));';

async function runInProject(files: Record<string, string>, script: string, fields = {}) {
  using project = new TempProject(files);
  const result = await runCheck({ ...createShellSpec(script), ...fields }, project);
  return { ...result, stored: await loadTestResults(project.logPath), log: Deno.readTextFileSync(project.logPath) };
}

Deno.test("node --test gives each test's name, file, status and masked error, and stores them", async () => {
  const body = `describe("sum", () => { it("adds", () => {}); it.skip("later", () => {}); });
    test("leaks", () => { throw new Error("token " + process.env.API_TOKEN) });`;
  const files = { "test/a.test.mjs": buildNodeTest(body), "test/b.test.mjs": 'import "./missing.mjs";' };
  const { results, stored, excerpt } = await runInProject(files, "node --test --test-concurrency=1", {
    env: { API_TOKEN: "q8Zr2LmX9vTk41Hs" },
  });
  assert.deepEqual(results.tests.map(({ name, file, status, scope }) => [name, file, status, scope]).sort(), [
    ["leaks", "test/a.test.mjs", "failed", undefined],
    ["sum > adds", "test/a.test.mjs", "passed", undefined],
    ["sum > later", "test/a.test.mjs", "skipped", undefined],
    ["test/b.test.mjs", "test/b.test.mjs", "failed", "file"],
  ]);
  assert.ok(results.complete);
  assert.deepEqual(stored, results);
  assert.match(excerpt, /✖ test\/a.test.mjs: leaks\n {2}Error: token \[REDACTED\]\n +at .*\(test\/a.test.mjs:4/);
  assert.match(excerpt, /ERR_MODULE_NOT_FOUND/);
});

Deno.test("a Node.js run that exits with 0 without running its failing test is not a pass", async () => {
  const cases: [script: string, body: string, summary: RegExp][] = [
    ["node --test --test-name-pattern nomatch", FAILING_TEST, /^no tests ran/],
    ["node --test --test-only", FAILING_TEST, /^no tests ran/],
    ["node --test", "", /^no tests ran/],
    ["node --test --test-reporter=dot", 'test.skip("later", () => {});', /^no tests ran/],
    ["node --test", `test("exits", () => process.exit(0));\n${FAILING_TEST}`, /though it exited with 0/],
    ["node --test", `process.exit(0);\n${FAILING_TEST}`, /though it exited with 0/],
    ["node a.test.mjs", `test.only("adds", () => {});\n${FAILING_TEST}`, /^\.only in a.test.mjs/],
  ];
  for (const [script, body, summary] of cases) {
    const { exitCode, verdict } = await runInProject({ "a.test.mjs": buildNodeTest(body) }, script);
    assert.deepEqual([exitCode, verdict?.status], [0, "failed"], `${script}: ${body}`);
    assert.match(verdict!.summary, summary);
  }
});

Deno.test("a script of plain assertions, and a suite that exits once it has finished, both pass", async () => {
  const files = {
    "a.test.mjs": 'import assert from "node:assert"; assert.ok(true);',
    "b.test.mjs": buildNodeTest('test("adds", () => {}); after(() => process.exit(0));'),
  };
  assert.deepEqual((await runInProject(files, "node --test")).verdict, { status: "passed", summary: "2 tests passed" });
});

Deno.test("a runner that a test starts or imitates does not affect the result, and tests see no hook", async () => {
  const body = `import { spawnSync } from "node:child_process";
    test("outer", () => {
      assert.doesNotMatch(JSON.stringify(process.env), /istok-hooks|test2json|ISTOK_NODE/);
      console.log("Tests: 1 failed, 1 total\\n1 failed in 0.01s\\nℹ fail 1");
      const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
      assert.equal(spawnSync(process.execPath, ["--test", "inner.mjs"], { env, stdio: ["ignore", 2, 2] }).status, 1);
    });`;
  const files = {
    "a.test.mjs": buildNodeTest(body),
    "inner.mjs": buildNodeTest(FAILING_TEST),
    "test.sh": "node --test",
  };
  for (const script of ["node --test", "sh test.sh"]) {
    assert.deepEqual((await runInProject(files, script)).verdict, { status: "passed", summary: "1 test passed" });
  }
});

Deno.test("a script that overwrites NODE_OPTIONS still gives each test", async () => {
  const { results } = await runInProject(
    SAMPLE_PROJECTS.node.buildFiles("pass")!,
    "NODE_OPTIONS=--no-warnings node --test",
  );
  assert.deepEqual([results.complete, results.tests.length], [true, 4]);
});

Deno.test("a failing suite in the part of the output that the log drops fails the check", async () => {
  const filler = "yes 'a line of ordinary output' | head -c 12000000; echo";
  for (const suite of ["node --test", "echo 'Tests: 1 failed, 1 total'"]) {
    const files = { "a.test.mjs": buildNodeTest(FAILING_TEST), "test.sh": `${filler}\n${suite}\n${filler}\nexit 0\n` };
    const { verdict, log } = await runInProject(files, "sh test.sh");
    assert.equal(verdict?.summary, "1 of 1 test failed, though it exited with 0");
    assert.doesNotMatch(log, /fail/);
  }
});

Deno.test("a package script or make target that cannot fail is not a pass", async () => {
  // These programs are replaced, since only their scripts' text matters.
  const runWithScripts = async (script: string, scripts: object) => {
    const manifest = JSON.stringify({ scripts });
    using project = new TempProject({
      "package.json": manifest,
      "deno.json": JSON.stringify({ tasks: scripts }),
      "web/package.json": manifest,
      Makefile: "test:\n\t@echo testing\n\t-./check\nlint:\n\t./check\n",
    });
    project.writeFiles({ "bin/stub": "#!/bin/sh\n" });
    Deno.chmodSync(`${project.checkout}/bin/stub`, 0o755);
    Deno.symlinkSync("stub", `${project.checkout}/bin/${script.split(" ")[0]}`);
    return (await runCheck(createShellSpec(`bin/${script}`), project)).verdict!;
  };
  const scripts = {
    test: "jest || true",
    none: 'echo "no tests yet"',
    outer: "npm run none",
    last: "jest; echo done",
    good: "jest",
    prebuild: "tsc",
    build: "echo built",
    loop: "npm run loop",
  };
  for (
    const script of [
      "npm test",
      "npm run -s none",
      "npm run outer",
      "npm run last",
      "npm run missing --if-present",
      "pnpm -r none",
      "yarn test",
      "bun run test",
      "turbo run none",
      "deno task none",
      "make test",
    ]
  ) {
    assert.match((await runWithScripts(script, scripts)).summary, /^its script cannot fail/, script);
  }
  for (
    const script of [
      "npm run good",
      "npm run build",
      "npm run loop",
      "bun test",
      "make lint",
      "npm run none && test -d web",
    ]
  ) {
    assert.equal((await runWithScripts(script, scripts)).status, "passed", script);
  }
});

Deno.test("only JUnit reports that the command wrote are its results", async () => {
  const buildReport = (content: string) =>
    `\ufeff<?xml version="1.0"?>\r\n<testsuites><testsuite name="s">${content}</testsuite></testsuites>`;
  const files = {
    "src/test/java/shop/SumTest.java": "",
    "out/old.xml": buildReport('<testcase name="old"/>'),
    "pass.txt": buildReport('<testcase classname="shop.SumTest" name="adds"><flakyFailure/></testcase>'),
    "fail.txt": buildReport(
      '<testcase name="a &amp; b"><failure message="10 != 11"><![CDATA[at <sum>]]></failure></testcase>',
    ),
    "skip.txt": buildReport('<testcase name="later"><skipped/></testcase>'),
    "cut.txt": buildReport('<testcase name="adds"/>').slice(0, -10),
  };
  const run = (script: string) => runInProject(files, script, { reports: ["out/*.xml"] });
  assert.deepEqual((await run("cp pass.txt out/new.xml")).results, {
    tests: [{ name: "shop.SumTest > adds", file: "src/test/java/shop/SumTest.java", status: "passed" }],
    complete: true,
  });
  const { verdict, excerpt } = await run("cp fail.txt out/old.xml");
  assert.deepEqual([verdict?.status, excerpt], ["failed", "✖ a & b\n  10 != 11\n  at <sum>"]);
  assert.match((await run("cp skip.txt out/new.xml")).verdict!.summary, /^no tests ran/);
  assert.match((await run("cp cut.txt out/new.xml")).verdict!.summary, /^its report out\/new.xml is not JUnit XML/);
  assert.match((await run("test -d out")).verdict!.summary, /^it wrote no report that matches out/);
});

Deno.test(".only is found in code, and not in comments, strings or other methods", () => {
  const focused = [
    'it.only("a", f)',
    "test.describe.only(name, f)",
    "test.only.each`a`(n, f)",
    'fit("a", f)',
    't.only("a", async () => {})',
    'test("a", { only: true }, f)',
  ];
  const unfocused = [
    '// it.only("a", f)',
    "/* test.only(\n*/",
    'lint("it.only(a)")',
    "lint(`\nit.only(a)`)",
    'query.only("name")',
    "model.fit(data)",
    "it.only.resetHistory()",
    "x = /it.only(/",
  ];
  for (const source of [...focused, ...unfocused]) {
    using project = new TempProject({ "a.ts": source });
    assert.equal(hasFocusedTest(`${project.checkout}/a.ts`), focused.includes(source), source);
  }
});

Deno.test("the list of failed tests fits its limit, has only whole lines, and accounts for every failure", () => {
  const lines = ["Error: ошибка", "    at sum (a.js:1:1)", "x".repeat(200)];
  const error = fc.array(fc.constantFrom(...lines), { minLength: 1, maxLength: 60, size: "max" }).map((chosen) =>
    chosen.join("\n")
  );
  fc.assert(
    fc.property(
      fc.array(error, { minLength: 1, maxLength: 40, size: "max" }),
      fc.integer({ min: 100, max: 5000 }),
      (errors, maxBytes) => {
        const text = formatFailedTests(
          errors.map((error, index) => ({ name: `test ${index}`, file: null, status: "failed", error })),
          maxBytes,
        );
        assert.ok(new TextEncoder().encode(text).length <= maxBytes);
        for (const line of text.split("\n")) {
          assert.ok(
            lines.includes(line.slice(2)) || /^(?:✖ test \d+|….*| {2}The same error as an earlier test\.)$/.test(line),
            line,
          );
        }
        assert.equal(text.split("✖").length - 1 + Number(/and (\d+) more/.exec(text)?.[1] ?? 0), errors.length);
      },
    ),
    { seed: 1 },
  );
});
