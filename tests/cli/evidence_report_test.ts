import assert from "node:assert/strict";
import { createSandboxWithRun, FAILING_EDIT, PASSING_EDIT, SHOP_FILES } from "../support/fixtures.ts";
import { asActor, Sandbox } from "../support/sandbox.ts";

const SUITE = {
  "suite.sh": 'set -- tests/*_test.sh\nfor one; do sh "$one" || exit 1; done\necho "$# passed in 0.01s"\n',
  "tests/price_test.sh": "sh test.sh\n",
  "tests/tax_test.sh": "sh lint.sh\n",
};

Deno.test("evidence reports deleted and changed tests, edited scripts and a lower test count", async () => {
  await using sandbox = await createSandboxWithRun(SUITE);
  await sandbox.runJson("check add test -- sh suite.sh");
  assert.equal((await sandbox.runJson("run validate --task 1")).validations[0].tests.total, 2);
  Deno.removeSync(`${sandbox.repo}/tests/price_test.sh`);
  sandbox.write({
    ...FAILING_EDIT,
    "tests/tax_test.sh": ":\n",
    "suite.sh": `${SUITE["suite.sh"]}\n`,
    "pytest.ini": "",
  });
  const { evidence } = await sandbox.runJson("task done 1 --note Green --justification Obsolete");
  assert.deepEqual(evidence.deleted_tests, ["tests/price_test.sh"]);
  assert.deepEqual(evidence.changed_tests, ["tests/tax_test.sh"]);
  assert.deepEqual(evidence.changed_check_scripts, ["pytest.ini", "suite.sh"]);
  assert.deepEqual(evidence.test_count_drops, [{ command: "sh suite.sh", before: 2, after: 1 }]);
  assert.match(await sandbox.runText("task show 1"), /Deleted tests: tests\/price_test\.sh[^]*Fewer tests: 2 → 1/);
  assert.match(await sandbox.runText("task list"), /required: sh suite\.sh/);
});

Deno.test("a deleted test is not hidden by skipping the claim, by a handoff or by cancelling", async () => {
  await using sandbox = await Sandbox.createProject({ ...SHOP_FILES, ...SUITE });
  await sandbox.runJson("check add test -- sh lint.sh");
  await sandbox.runJson("task create --title Unclaimed");
  Deno.removeSync(`${sandbox.repo}/tests/price_test.sh`);
  sandbox.write({ ...FAILING_EDIT, "new.txt": "" });
  assert.deepEqual(
    (await sandbox.runJson("task done 1 --note Green --justification Obsolete")).evidence.changed_files,
    [
      { path: "new.txt", change: "added" },
      { path: "price.txt", change: "modified" },
      { path: "tests/price_test.sh", change: "deleted" },
    ],
  );

  await sandbox.runJson("task start --title Roundabout");
  Deno.removeSync(`${sandbox.repo}/tests/tax_test.sh`);
  await sandbox.runJson("task cancel 2");
  await sandbox.runJson("task reopen 2");
  await sandbox.runJson("task start 2");
  await sandbox.runJson("task handoff 2 --note Yours --release");
  const { evidence } = await sandbox.runJson("task done 2 --note Green --justification Obsolete", asActor("other"));
  assert.deepEqual(evidence.deleted_tests, ["tests/tax_test.sh"]);
});

Deno.test("evidence reports checks that failed at the claim, and flaky checks", async () => {
  await using sandbox = await createSandboxWithRun({
    ...FAILING_EDIT,
    "flaky.sh": "[ -e ../seen ] || { : > ../seen; exit 1; }\n",
  });
  await sandbox.runJson("run validate --task 1 -- sh test.sh", { code: 1 });
  sandbox.write(PASSING_EDIT);
  await sandbox.runJson("run validate --task 1 -- sh flaky.sh", { code: 1 });
  const { evidence } = await sandbox.runJson("task done 1 --note Fixed");
  assert.deepEqual(
    [evidence.failing_at_claim, evidence.fixed, evidence.flaky],
    [["sh test.sh"], ["sh test.sh"], ["sh flaky.sh"]],
  );
});
