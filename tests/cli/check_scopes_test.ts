import assert from "node:assert/strict";
import { createSandboxWithRun } from "../support/fixtures.ts";
import { Sandbox } from "../support/sandbox.ts";

const getCheckNames = ({ checks }) => checks.map(({ name }) => name);

Deno.test("a check with paths is required only when a matching file has changed", async () => {
  await using sandbox = await createSandboxWithRun({
    "web/page.txt": "old\n",
    "web.sh": "grep -q fixed web/page.txt\n",
  });
  await sandbox.runJson("check add test -- sh test.sh");
  await sandbox.runJson("check add web --path web/** -- sh web.sh");
  sandbox.write({ "notes.md": "Notes\n" });
  assert.equal((await sandbox.runJson("run validate --task 1")).validations.length, 1);
  assert.deepEqual(getCheckNames((await sandbox.runJson("task done 1 --note Notes")).evidence), ["test"]);

  const { checks } = await sandbox.runJson("task start --title Page");
  assert.deepEqual(checks, ["sh test.sh", "sh web.sh (if you change web/**)"]);
  sandbox.write({ "web/page.txt": "broken\n" });
  sandbox.commit("Change the page");
  await sandbox.runJson("task handoff 2 --note Later --release");
  await sandbox.runJson("task start 2");
  await sandbox.expectError("task done 2 --note Page", "evidence_failed");
  sandbox.write({ "web/page.txt": "fixed\n" });
  assert.deepEqual(getCheckNames((await sandbox.runJson("task done 2 --note Page")).evidence), ["test", "web"]);
});

Deno.test("a task's own check is required for that task alone, and survives export and import", async () => {
  await using sandbox = await createSandboxWithRun({ "own.sh": "test -e feature.txt\n" });
  await sandbox.runJson("task create --title Feature");
  await sandbox.runJson("check add test -- sh test.sh");
  assert.equal((await sandbox.runJson("check add own --task 2 -- sh own.sh")).check.task, 2);
  await sandbox.expectError("check add other --task 9 -- sh own.sh", "not_found");
  sandbox.write({ "notes.md": "Notes\n" });
  assert.deepEqual(getCheckNames((await sandbox.runJson("task done 1 --note Notes")).evidence), ["test"]);
  assert.equal((await sandbox.runJson("ci")).executions.length, 1);
  await sandbox.runJson("task start 2");
  await sandbox.expectError("task done 2 --note Feature", "evidence_failed");

  await sandbox.runJson(`export --output ${sandbox.root}/bundle.json`);
  await using other = Sandbox.createRepository();
  await other.runJson(`import ${sandbox.root}/bundle.json`);
  await other.runJson("project rebind repo");
  assert.deepEqual((await other.runJson("check list")).checks.map(({ task }) => task), [null, 2]);
});

const buildTestFile = (...tests) =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport * as math from "./math.mjs";\n${
    tests.map(([name, actual, expected]) =>
      `test("${name}", () => assert.ok(${actual} === ${expected}, "got " + ${actual}));\n`
    )
      .join("")
  }`;
const BASE_TESTS = [["adds", "math.add(1, 2)", 3], ["halves", "math.half(4)", 2]];
const buildMath = (add, half, more = "") =>
  `export const add = (a, b) => ${add};\nexport const half = (a) => ${half};\n${more}`;

Deno.test("--allow-base-failures allows only the failures that the base has, in task done, ci and merge", async () => {
  await using sandbox = await Sandbox.createProject({
    "math.mjs": buildMath("a + b", "a"),
    "math.test.mjs": buildTestFile(...BASE_TESTS),
  });
  await sandbox.runJson("check add test --allow-base-failures -- node --test");
  sandbox.git(["switch", "-q", "-c", "feature"]);
  await sandbox.runJson("task start --title Double");
  const double = "export const double = (a) => a * 2;\n";
  sandbox.write({ "math.test.mjs": buildTestFile(...BASE_TESTS, ["doubles", "math.double(2)", 4]) });

  sandbox.write({ "math.mjs": buildMath("a - b", "a", double) });
  const { message } = await sandbox.expectError("task done 1 --note Double", "evidence_failed");
  assert.match(message, /1 of the failures did not occur at the base[^]*adds/);
  assert.doesNotMatch(message, /halves/);
  sandbox.write({ "math.mjs": buildMath("a + b", "a * 9", double) });
  assert.match((await sandbox.expectError("task done 1 --note Double", "evidence_failed")).message, /halves/);

  sandbox.write({ "math.mjs": buildMath("a + b", "a", double) });
  const { evidence } = await sandbox.runJson("task done 1 --note Double");
  assert.equal(evidence.checks[0].summary, "2 tests passed; 1 failed as at the base");
  assert.equal(evidence.verification.status, "fail_to_pass");
  assert.equal((await sandbox.runJson("ci --base main")).passed, true);
  assert.equal((await sandbox.runJson("ci", { code: 1 })).passed, false);
  sandbox.commit("Add double");
  assert.equal((await sandbox.runJson("task merge 1 --into main")).tasks[0].outcome, "merged");
});
