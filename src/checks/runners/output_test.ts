import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CheckoutFiles } from "../results/checkout_files.ts";
import { readSampleLog } from "../results/testdata/logs.ts";
import { ResultCollector } from "./collector.ts";
import { SAMPLE_PROJECTS, TempProject } from "./testdata/projects.ts";

const readFixture = (name: string) => Deno.readTextFileSync(new URL(`testdata/${name}.txt`, import.meta.url));

async function parseOutput(chunks: string[], files: Record<string, string> = {}, argv = ["./run-tests"]) {
  using project = new TempProject(files);
  using collector = new ResultCollector(argv, {}, [], new CheckoutFiles(project.checkout, project.checkout));
  const filter = collector.createOutputFilter([]);
  const log = chunks.map((chunk) => filter.push(chunk)).join("") + filter.end();
  Deno.writeTextFileSync(project.logPath, log);
  return { ...await collector.finish({ logPath: project.logPath, ending: "exited" }), log };
}

const parseCounts = async (...outputs: string[]) => (await parseOutput(outputs)).counts ?? undefined;

Deno.test("each runner's counts are parsed with LF and CRLF line endings", async () => {
  for (const name of "pytest unittest node_tap node_spec deno jest mocha vitest cargo go_verbose".split(" ")) {
    const expected = { runner: name.split("_")[0], total: 3, passed: 2, failed: 1, skipped: 1 };
    assert.deepEqual(await parseCounts(readSampleLog(`${name}_fail`)), expected, name);
    assert.deepEqual(await parseCounts(readSampleLog(`${name}_fail`).replaceAll("\n", "\r\n")), expected, name);
  }
  assert.equal((await parseCounts(readSampleLog("pytest_quiet")))?.passed, 1);
  assert.deepEqual(await parseCounts(readSampleLog("go_json")), {
    runner: "go",
    total: 1,
    passed: 1,
    failed: 0,
    skipped: 1,
  });
});

Deno.test("a run in which no test ran has a total of zero", async () => {
  const names = `pytest_none pytest_empty pytest_collect unittest_none node_filter node_none deno_none jest_filter
    jest_none mocha_none vitest_filter vitest_none cargo_none go_none go_verbose_none go_bare go_cover_none go_local_none
    go_cover_bare node_tap_filter`;
  for (const name of names.split(/\s+/)) assert.equal((await parseCounts(readSampleLog(name)))?.total, 0, name);
});

Deno.test("Go packages without tests do not affect the counts of other packages", async () => {
  const goDefaults = { runner: "go", skipped: 0, partial: true };
  assert.deepEqual(await parseCounts(readSampleLog("go_cached")), { ...goDefaults, total: 1, passed: 1, failed: 0 });
  assert.deepEqual(await parseCounts(readSampleLog("go_fail")), { ...goDefaults, total: 2, passed: 1, failed: 1 });
});

Deno.test("counts of multiple suites in one log are summed", async () => {
  const counts = await parseCounts(
    readSampleLog("jest_fail"),
    "filler\n".repeat(30_000),
    readSampleLog("cargo_fail"),
    readSampleLog("cargo_none"),
  );
  assert.deepEqual(counts, { runner: "jest+cargo", total: 6, passed: 4, failed: 2, skipped: 2 });
});

Deno.test("counts are undefined for unrecognized output, even if the log also has an empty suite", async () => {
  assert.equal(
    await parseCounts("ok\nPASS\n0 errors\nTests: none\nfound 0 tests in a comment\n1..5\nsteps\n"),
    undefined,
  );
  assert.equal((await parseOutput([readSampleLog("cargo_build")], {}, ["cargo", "build"])).counts, null);
  for (const other of ["3 specs, 0 failures", "Tests run: 4, Failures: 0", "  2 tests passed"]) {
    assert.equal(await parseCounts(readSampleLog("jest_none"), other), undefined, other);
  }
});

Deno.test("an empty suite does not hide the tests of another runner or package", async () => {
  for (const other of ["2 examples, 0 failures", "web:test: Tests: 2 passed, 2 total"]) {
    assert.equal((await parseCounts(readSampleLog("jest_none"), other))?.passed, 2, other);
  }
});

Deno.test("each runner's latest output gives its totals, however it is split into chunks or prefixed", async () => {
  const prefixes = ["", "packages/a test: ", "@scope/a:test:unit: ", "a test: ", "[0] "];
  for (const runner of Object.keys(SAMPLE_PROJECTS)) {
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...prefixes), fc.integer({ min: 1, max: 300 }), async (prefix, chunkLength) => {
        const split = (name: string) =>
          readFixture(name).replace(/^(?=[^])/gm, prefix).match(new RegExp(`[^]{1,${chunkLength}}`, "g"))!;
        assert.deepEqual(await parseCounts(...split(`${runner}_fail`)), {
          runner,
          total: 3,
          passed: 2,
          failed: 1,
          skipped: 1,
        });
        assert.equal((await parseCounts(...split(`${runner}_skipped`)))?.total, 0);
      }),
      { seed: 1, numRuns: 6 },
    );
  }
});

Deno.test("runners without a hook give each test's name, file, status and error", async () => {
  for (const runner of ["deno", "bun", "go", "cargo", "nextest"]) {
    const { buildFiles, mainFile, otherFile } = SAMPLE_PROJECTS[runner];
    const { results } = await parseOutput([readFixture(`${runner}_fail`)], buildFiles("fail"));
    const tests = results.tests.filter(({ status }) => status !== "skipped");
    assert.deepEqual(
      tests.map(({ name, file, status }) => `${/adds|carries|other/i.exec(name)![0].toLowerCase()} ${file} ${status}`)
        .sort(),
      [`adds ${mainFile} passed`, `carries ${mainFile} failed`, `other ${otherFile} passed`],
    );
    assert.match(tests.find(({ status }) => status === "failed")!.error!, /11/, runner);
  }
});

Deno.test("the log of go test omits the lines that name its passed tests", async () => {
  const output = readFixture("go_fail");
  for (const chunks of [[output], [...output]]) {
    const { log } = await parseOutput(chunks);
    assert.match(
      log,
      /^--- FAIL: TestCarries \(.*\)\n {4}sum_test.go:5: got 10, expected 11\nFAIL\nFAIL\texample.test\/sample\t.*\nok {2}\t.*\nFAIL\n$/,
    );
  }
});

Deno.test("a package or target that does not compile is one failed result", async () => {
  for (const [fixture, runner] of [["go_build", "go"], ["cargo_build", "cargo"]]) {
    const { results } = await parseOutput([readSampleLog(fixture)], SAMPLE_PROJECTS[runner].buildFiles("pass"));
    assert.deepEqual(results.tests.map(({ status, scope }) => `${status} ${scope}`), ["failed package"]);
  }
});

Deno.test("a runner's output that a Go or Deno test prints is not a result", async () => {
  const inner = readFixture("jest_fail") + readFixture("cargo_fail");
  for (
    const output of [
      `=== RUN   TestA\n${inner}--- PASS: TestA (0.00s)\nPASS\nok  \texample.test/a\t0.1s\n`,
      `running 1 test from ./a_test.ts\na ...\n------- output -------\n${inner}${
        readFixture("deno_fail")
      }----- output end -----\na ... ok (1ms)\n\nok | 1 passed | 0 failed (2ms)\n`,
    ]
  ) {
    const counts = await parseCounts(output);
    assert.deepEqual([counts?.passed, counts?.failed], [1, 0]);
  }
});

Deno.test("output that ends before the runner's summary is incomplete", async () => {
  for (
    const output of [
      "running 2 tests\ntest a ... ok\n",
      "running 2 tests from ./a_test.ts\na ... ok (1ms)\n",
      "TAP version 13\nok 1 - a\n",
    ]
  ) {
    const { results, problem } = await parseOutput([output]);
    assert.equal(results.complete, false);
    assert.match(problem!, /ended before its tests finished/);
  }
});

Deno.test("runners with totals only are recognized when no test ran, and when some did", async () => {
  const cases: [noTests: string, threeTests: string][] = [
    [
      "No test matches the given testcase filter `Name~Coupon` in /src/Shop.Tests.dll",
      "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 5 ms - Shop.Tests.dll (net10.0)",
    ],
    [
      "\t Executed 0 tests, with 0 failures (0 unexpected) in 0.000 (0.001) seconds\n✔ Test run with 0 tests in 0 suites passed after 0.001 seconds.",
      "\t Executed 3 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds\n".repeat(3),
    ],
    ["[INFO] No tests to run.", "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0"],
    ["[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2", "Tests run: 3, Failures: 0, Errors: 0, Skipped: 0"],
    [
      "> Task :compileTestJava NO-SOURCE\n> Task :test NO-SOURCE",
      "> Task :a:test\n> Task :b:test UP-TO-DATE\n> Task :c:integrationTest",
    ],
    ["1..0", "1..3\nok 1\nok 2\nok 3"],
    ["2 examples, 0 failures, 2 pending", "3 examples, 0 failures"],
    ["No tests executed!", "OK (3 tests, 5 assertions)"],
    ["Tests: 2, Assertions: 0, Skipped: 2.", "Tests: 4, Assertions: 3, Skipped: 1."],
    ['No projects matched the filters in "/project"', "a test: Tests:       3 passed, 3 total"],
  ];
  for (const [noTests, threeTests] of cases) {
    assert.equal((await parseCounts(`${noTests}\n`))?.total, 0, noTests);
    assert.equal((await parseCounts(`${noTests}\n${threeTests}\n`))?.passed, 3, threeTests);
  }
});

Deno.test("a Maven or Gradle build that is not asked to test has no test counts", async () => {
  const output = "[INFO] Tests are skipped.\n> Task :test NO-SOURCE\n";
  assert.equal((await parseOutput([output], {}, ["mvn", "package", "-DskipTests"])).counts, null);
});

Deno.test(".only in a file that Bun ran is a problem, though no test failed", async () => {
  const output =
    "bun test v1.5.0\n\ntest/sum.test.mjs:\n(pass) adds [0.05ms]\n\n 1 pass\n 0 fail\nRan 1 test across 1 file. [9.00ms]\n";
  assert.match((await parseOutput([output], SAMPLE_PROJECTS.bun.buildFiles("only"))).problem!, /^\.only in test\/sum/);
  assert.equal((await parseOutput([output], SAMPLE_PROJECTS.bun.buildFiles("pass"))).problem, undefined);
});
