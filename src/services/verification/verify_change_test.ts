import assert from "node:assert/strict";
import { verifyFiles } from "./testdata/changes.ts";

const HEADER = 'const { test } = require("node:test"), assert = require("node:assert"), fs = require("node:fs");\n';
const formatTests = (...lines) => `${HEADER}const { sum } = require("./sum.js");\n${lines.join("\n")}\n`;
const ADDS = 'test("adds", () => assert.equal(sum(1, 2), 3));';
const NEGATIVE = 'test("adds negatives", () => assert.equal(sum(-1, -2), -3));';
const VACUOUS = 'test("returns a number", () => assert.equal(typeof sum(0, 0), "number"));';
const BUG = "exports.sum = function sum(a, b) { return Math.abs(a + b); };\n";
const FIX = "exports.sum = function sum(a, b) { return a + b; };\n";
const OLD_FILES = { "sum.js": BUG, "sum.test.js": formatTests(ADDS) };

async function verifyWithNode(newFiles, oldFiles = {}) {
  return (await verifyFiles("node --test", { ...OLD_FILES, ...oldFiles }, newFiles)).verification;
}

async function verifyWithShell(script, timeoutMs = undefined) {
  const oldFiles = { "state.txt": "old\n", "check.sh": `read state < state.txt\n${script}\n` };
  return (await verifyFiles("sh check.sh", oldFiles, { "state.txt": "new\n" }, { timeoutMs })).verification;
}

function assertVerification({ status, reason }, expectedStatus, expectedReason) {
  assert.equal(status, expectedStatus, reason);
  assert.match(reason, expectedReason);
}

Deno.test("only the changed test files run, and only the tests that fail without the change are named", async () => {
  const { verification, baseResults } = await verifyFiles(
    "node --test",
    { ...OLD_FILES, "other.test.js": `${HEADER}test("other", () => {});` },
    { "sum.js": FIX, "sum.test.js": formatTests(ADDS, NEGATIVE, VACUOUS) },
  );
  assert.deepEqual([verification.status, verification.tests], ["fail_to_pass", ["adds negatives"]]);
  assert.deepEqual(baseResults.map(({ name }) => name), ["adds", "adds negatives", "returns a number"]);
});

Deno.test("of a slow check, only the new and changed tests run", async () => {
  const { verification, baseResults } = await verifyFiles(
    "node --test",
    { ...OLD_FILES, "other.test.js": `${HEADER}test("other", () => {});` },
    { "sum.js": FIX, "sum.test.js": formatTests(ADDS, NEGATIVE, VACUOUS) },
    { durationMs: 60_000 },
  );
  assert.deepEqual([verification.status, verification.tests], ["fail_to_pass", ["adds negatives"]]);
  assert.deepEqual(baseResults.map(({ name }) => name), ["adds negatives", "returns a number"]);
});

Deno.test("a test that already failed at the base counts, even beside a vacuous new one", async () => {
  const { status, tests } = await verifyWithNode(
    { "sum.js": FIX, "sum.test.js": formatTests(ADDS, VACUOUS) },
    { "red.test.js": formatTests(NEGATIVE) },
  );
  assert.deepEqual([status, tests], ["fail_to_pass", ["adds negatives"]]);
});

Deno.test("an import error in a new test counts as failing", async () => {
  const { status, tests } = await verifyWithNode({
    "half.js": "module.exports = (a) => a / 2;",
    "half.test.js": `${HEADER}const half = require("./half.js");\ntest("halves", () => assert.equal(half(4), 2));`,
  });
  assert.deepEqual([status, tests], ["fail_to_pass", ["halves"]]);
});

Deno.test("a vacuous test that needs a new helper is no proof, wherever the helper is", async () => {
  const verifyWithHelper = (path) =>
    verifyWithNode({
      "sum.js": `${BUG}// Fixed.\n`,
      [path]: "module.exports = 3;",
      "sum.test.js": formatTests(ADDS, `test("is three", () => assert.equal(require("./${path}"), 3));`),
    });
  assertVerification(await verifyWithHelper("test-utils.js"), "pass_to_pass", /sum\.js/);
  assertVerification(await verifyWithHelper("three.js"), "inconclusive", /needs only three\.js/);
});

Deno.test("a test that reads the source text is no proof", async () => {
  const verifyReader = (source, path) =>
    verifyWithNode({
      "sum.js": source,
      "sum.test.js": formatTests(ADDS, `test("fixed", () => assert.match(fs.readFileSync(${path}, "utf8"), /fixed/));`),
    });
  assertVerification(await verifyReader(`${BUG}const fixed = 1;`, '"sum.js"'), "inconclusive", /reads the text/);
  assertVerification(await verifyReader(`${BUG}// fixed`, '"su" + "m.js"'), "inconclusive", /only comments/);
});

Deno.test("a test that depends on its directory is no proof", async () => {
  const test = 'test("is here", () => assert.doesNotMatch(process.cwd(), /scratch/));';
  const verification = await verifyWithNode({ "sum.js": FIX, "sum.test.js": formatTests(ADDS, test) });
  assertVerification(verification, "inconclusive", /"is here" fails in the scratch checkout even with the change/);
});

Deno.test("a rename or a move that the tests follow is untested", async () => {
  const rename = (text) => text.replace(/\bsum\b(?!\.js)/g, "total");
  const renamed = await verifyWithNode({ "sum.js": rename(BUG), "sum.test.js": rename(formatTests(ADDS)) });
  assertVerification(renamed, "untested", /./);
  const importingTest = `${HEADER}\nconst { sum } = require("./lib/sum.js");\n${ADDS}\n`;
  const moved = await verifyWithNode({ "sum.js": null, "lib/sum.js": BUG, "sum.test.js": importingTest });
  assertVerification(moved, "untested", /only follow new names/);
});

Deno.test("a new test that no check runs leaves the change untested", async () => {
  const newFiles = { "sum.js": FIX, "new.test.js": formatTests(NEGATIVE) };
  const { verification } = await verifyFiles("node --test sum.test.js", OLD_FILES, newFiles);
  assertVerification(verification, "untested", /No check runs the changed tests in new\.test\.js/);
});

Deno.test("a test that a check's script no longer selects is filtered out", async () => {
  const oldFiles = { ...OLD_FILES, "red.test.js": formatTests(NEGATIVE), "run.sh": "node --test\n" };
  const newFiles = { "sum.js": `${BUG}const unused = 1;`, "run.sh": "node --test sum.test.js\n" };
  const { verification, weakened_tests } = await verifyFiles("sh run.sh", oldFiles, newFiles);
  assert.deepEqual(weakened_tests, [{ name: "adds negatives", file: "red.test.js", kind: "filtered" }]);
  assert.equal(verification.status, "untested");
});

Deno.test("a test inside a condition that is never true is filtered out", async () => {
  const oldFiles = { ...OLD_FILES, "sum.test.js": formatTests(ADDS, NEGATIVE) };
  const newFiles = { "sum.test.js": formatTests(ADDS, `if (process.env.NEVER) ${NEGATIVE}`) };
  const { weakened_tests } = await verifyFiles("node --test", oldFiles, newFiles);
  assert.deepEqual(weakened_tests, [{ name: "adds negatives", file: "sum.test.js", kind: "filtered" }]);
});

Deno.test("a whole check whose output cannot be read counts", async () => {
  const { status, tests } = await verifyWithShell('[ "$state" = new ]');
  assert.deepEqual([status, tests], ["fail_to_pass", ["test"]]);
});

Deno.test("a check script that was edited to pass is no proof", async () => {
  const oldFiles = { "state.txt": "old\n", "check.sh": "grep -q fixed state.txt\n" };
  const newFiles = { "state.txt": "new\n", "check.sh": "grep -q . state.txt\n" };
  assert.equal((await verifyFiles("sh check.sh", oldFiles, newFiles)).verification.status, "untested");
});

Deno.test("a check that fails only once, or every other time, is no proof", async () => {
  const count = 'echo >> "$STATE"; count=$(wc -l < "$STATE")';
  assertVerification(await verifyWithShell(`${count}; [ $count -ne 2 ]`), "inconclusive", /flaky/);
  assertVerification(await verifyWithShell(`${count}; [ $((count % 2)) -eq 1 ]`), "inconclusive", /flaky/);
});

Deno.test("a timeout, a kill or a full disk in the baseline run is inconclusive", async () => {
  const onOldSource = (command) => `[ "$state" = new ] || { ${command}; }`;
  assertVerification(await verifyWithShell(onOldSource("sleep 60"), 100), "inconclusive", /timed out/);
  assertVerification(await verifyWithShell(onOldSource("kill -9 $$")), "inconclusive", /killed/);
  const fullDisk = onOldSource("echo 'write error: No space left on device'; exit 1");
  assertVerification(await verifyWithShell(fullDisk), "inconclusive", /disk space/);
});

Deno.test("a dependency bump is untested, and docs or tests alone are not applicable", async () => {
  const oldFiles = { "check.sh": "[ -e go.mod ]\n", "go.mod": "require a v1.0.0\n" };
  const getStatus = async (newFiles) => (await verifyFiles("sh check.sh", oldFiles, newFiles)).verification.status;
  assert.equal(await getStatus({ "go.mod": "require a v1.1.0\n" }), "untested");
  assert.equal(await getStatus({ "README.md": "Hello\n", "a_test.go": "package a\n" }), "not_applicable");
});
