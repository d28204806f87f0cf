import assert from "node:assert/strict";
import { createSandboxWithRun, FAILING_EDIT, getTaskNumbers } from "../support/fixtures.ts";
import { asActor, Sandbox } from "../support/sandbox.ts";

Deno.test("a resumed run and the next agent both get the handoff summary", async () => {
  await using sandbox = await createSandboxWithRun();
  sandbox.write(FAILING_EDIT);
  await sandbox.runJson("run validate --task 1 -- sh test.sh", { code: 1 });
  await sandbox.runJson('task progress 1 --body "Nine is wrong"');
  const resumed = await sandbox.runJson("task start");
  assert.deepEqual([resumed.resumed, resumed.run.id], [true, sandbox.initialRun.id]);
  assert.match(await sandbox.runText("resume"), /Reprice[^]*Nine is wrong[^]*price\.txt[^]*expected 10, got 9/);

  await sandbox.expectError("task handoff 1 --note Mine --release", "active_run_exists", asActor("next"));
  assert.equal((await sandbox.runJson("task handoff 1 --note Pausing")).task.state, "in_progress");
  assert.equal((await sandbox.runJson('task handoff 1 --note "Try ten" --release')).run.status, "cancelled");
  assert.deepEqual(getTaskNumbers((await sandbox.runJson("task start", asActor("next"))).ready), [1]);
  const claim = await sandbox.runText("task start 1", asActor("next"));
  assert.match(claim, /Handoff from tester[^]*Try ten[^]*Nine is wrong[^]*price\.txt[^]*expected 10, got 9/);
});

Deno.test("a run's snapshot keeps the record revisions from its claim", async () => {
  await using sandbox = await Sandbox.createProject();
  const { record } = await sandbox.runJson("context add Money --kind instruction --body Cents");
  const { run, snapshot } = await sandbox.runJson("task start --title Reprice");
  await sandbox.runJson(`context update ${record.id} --expected-revision 1 --body Decimals`);
  await sandbox.runJson("task handoff 1 --note Yours --release");
  const [deliveredRecord] = (await sandbox.runJson("task claim 1")).snapshot.records;
  assert.deepEqual([snapshot.records[0].revision, deliveredRecord.revision, deliveredRecord.body], [1, 2, "Decimals"]);
  assert.deepEqual((await sandbox.runJson(`run show ${run.id}`)).snapshot, snapshot);
});

Deno.test("a claim that fails on its context budget leaves no run and no new task", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson("task create --title Reprice");
  await sandbox.runJson("context add Enormous --kind instruction --body-file -", { stdin: "rule ".repeat(2000) });
  assert.match((await sandbox.expectError("task claim 1", "context_budget")).message, /Enormous/);
  await sandbox.expectError("task start --title Another", "context_budget");
  assert.deepEqual([
    (await sandbox.runJson("run list")).total,
    getTaskNumbers((await sandbox.runJson("task ready")).tasks),
  ], [0, [1]]);
  await sandbox.runJson("project config budget_records 16KiB");
  await sandbox.expectError("task claim 1 --without-retrieval", "invalid_argument");
  assert.deepEqual(
    (await sandbox.runJson("task claim 1 --without-retrieval --override-reason Prose")).snapshot.retrieval,
    [],
  );
});
