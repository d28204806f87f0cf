import assert from "node:assert/strict";
import { evaluateCriteria } from "../../src/domain/verification/criteria.ts";
import { parseListItems } from "../../src/text/list_items.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("each list item is a criterion, whatever its marker, nesting and line ending", () => {
  const text = "Intro\n\n- [ ] One\n  continued\n  * **Nested**\n\n1) [x] Two\n\n```\n- code\n```\n";
  for (const variant of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    assert.deepEqual(parseListItems(variant), ["One continued", "**Nested**", "Two"]);
  }
  assert.deepEqual(parseListItems("Only prose."), []);
});

Deno.test("a criterion is verified only by a whole name of something that passed", () => {
  const tests = [
    { file: "a.test.js", name: "cart > rounds once", status: "passed" },
    { file: "a.test.js", name: "cart > taxes", status: "skipped" },
    { file: "test_b.py", name: "TestB::test_case[1]", status: "passed" },
    { file: "test_b.py", name: "TestB::test_case[2]", status: "failed" },
  ];
  const getStatus = (name) =>
    evaluateCriteria(["One"], [{ index: 1, name }], { checks: [{ name: "Lint", command: "sh lint.sh" }], tests })[0]
      .status;
  for (
    const name of [
      "lint",
      "sh lint.sh",
      "rounds once",
      "cart > rounds once",
      "a.test.js::cart::rounds once",
      "test_case[1]",
    ]
  ) {
    assert.equal(getStatus(name), "verified", name);
  }
  for (const name of ["rounds", "taxes", "test_case", "test_b.py", "build"]) {
    assert.equal(getStatus(name), "unverified", name);
  }
});

Deno.test("task done ties criteria to tests and checks, and an unverified one sends the task to review", async () => {
  await using sandbox = await Sandbox.createProject({ "price.mjs": "export const price = 9;\n" });
  await sandbox.runJson("check add test -- node --test");
  const criteria = "- The price is 10\n- The suite passes\n- It is fast\n- It is documented";
  const claim = await sandbox.runText(["task", "start", "--title", "Reprice", `--acceptance-criteria=${criteria}`]);
  assert.match(claim, /^ *- The price is 10/m);
  sandbox.write({
    "price.mjs": "export const price = 10;\n",
    "price.test.mjs":
      'import assert from "node:assert";\nimport test from "node:test";\nimport { price } from "./price.mjs";\n' +
      'test("costs ten", () => assert.equal(price, 10));\n',
  });
  for (const entry of ["5=test", "0=test", "test"]) {
    await sandbox.expectError(`task done 1 --note Done --criterion ${entry}`, "invalid_argument");
  }
  const { task, evidence } = await sandbox.runJson(
    'task done 1 --note Done --criterion "1=costs ten" --criterion 2=test --criterion 3=benchmark',
  );
  assert.deepEqual(evidence.criteria.map(({ text, status, by }) => [text, status, by]), [
    ["The price is 10", "verified", "costs ten"],
    ["The suite passes", "verified", "test"],
    ["It is fast", "unverified", null],
    ["It is documented", "unverified", null],
  ]);
  assert.equal(task.review, "pending");
  assert.match(
    await sandbox.runText("task show 1"),
    /Criteria: 2 of 4[^]*\[ \] 3\. It is fast \(no test or check named "benchmark"/,
  );
});
