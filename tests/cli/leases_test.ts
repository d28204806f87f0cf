import assert from "node:assert/strict";
import {
  buildFinishCommand,
  createBlockingScript,
  createSandboxWithRun,
  getStatuses,
  getTaskNumbers,
  SHOP_FILES,
} from "../support/fixtures.ts";
import { asActor, Sandbox, waitUntil } from "../support/sandbox.ts";

Deno.test("one of ten concurrent claims by the same actor succeeds, and the errors give the holder and expiry", async () => {
  await using sandbox = await Sandbox.createProject();
  await sandbox.runJson("task create --title Contested");
  const claims = await Promise.all(Array.from({ length: 10 }, () => sandbox.run("task claim 1 --json")));
  const [winner, ...losers] = claims.sort((a, b) => a.code - b.code);
  const { run } = JSON.parse(winner.stdout).result;
  assert.equal(Date.parse(run.expires_at) - Date.parse(run.started_at), 8 * 3600_000);
  for (const { stderr } of losers) {
    const { code, message } = JSON.parse(stderr).error;
    assert.equal(code, "active_run_exists");
    assert.ok(message.includes(`tester holds it until ${run.expires_at}`), message);
  }
});

Deno.test("concurrent task start --next calls each claim a different task", async () => {
  await using sandbox = await Sandbox.createProject();
  const agents = ["ana", "bo", "cy", "di"];
  for (const agent of agents) await sandbox.runJson(`task create --title For-${agent}`);
  const claims = await Promise.all(agents.map((agent) => sandbox.runJson("task start --next", asActor(agent))));
  assert.deepEqual(getTaskNumbers(claims.map(({ task }) => task)).sort(), [1, 2, 3, 4]);
  await sandbox.expectError("task start --next", "task_not_ready");
});

Deno.test("a run's commands need its current lease, which recovery replaces", async () => {
  await using sandbox = await createSandboxWithRun();
  const { id, lease_id: oldLeaseId } = sandbox.initialRun;
  await sandbox.expectError(`run heartbeat ${id}`, "lease_invalid");
  await sandbox.expectError("run exec --task 1 -- pwd", "lease_invalid", asActor("other"));
  const { run: renewed } = await sandbox.runJson(`run heartbeat ${id}`, { env: { ISTOK_LEASE: oldLeaseId } });
  assert.deepEqual([renewed.revision, renewed.expires_at > sandbox.initialRun.expires_at], [1, true]);

  const recoverCommand = `run recover ${id} --reason "Lost local lease token"`;
  await sandbox.expectError(`${recoverCommand} --force`, "forbidden", asActor("other"));
  assert.match((await sandbox.expectError(recoverCommand, "active_run_exists")).hint, /--force/);
  const { run } = await sandbox.runJson(`${recoverCommand} --force`);
  assert.ok((await sandbox.runText(`run show ${id}`)).includes(run.lease_id));
  await sandbox.expectError(`run validate ${id} --lease ${oldLeaseId} -- sh test.sh`, "lease_invalid");
  await sandbox.expectError(buildFinishCommand(sandbox.initialRun, "failed"), "lease_invalid");
  await sandbox.expectError(buildFinishCommand({ ...run, revision: 1 }, "failed"), "revision_conflict");
  await sandbox.runJson(buildFinishCommand(run, "failed"));
  await sandbox.expectError(buildFinishCommand(run, "failed"), "invalid_transition");
});

Deno.test("an expired lease leaves its task ready and stale, until its owner calls or another claims", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await sandbox.runJson("project config lease 1ms");
  const { run } = await sandbox.runJson("task start --title Reprice");
  const { tasks: [task] } = await sandbox.runJson("task ready");
  assert.deepEqual([task.state, task.stale], ["ready", true]);
  assert.equal((await sandbox.runJson("run list --status stale")).total, 1);
  assert.equal((await sandbox.runJson("project list")).projects[0].stale_runs, 1);
  assert.equal((await sandbox.runJson("task comment 1 --body Anyone", asActor("other"))).task.state, "ready");
  assert.equal((await sandbox.runJson("task comment 1 --body Here")).task.state, "in_progress");

  await sandbox.runJson("project config lease default");
  await sandbox.runJson("task claim 1", asActor("other"));
  assert.deepEqual(getStatuses((await sandbox.runJson("run list --task 1")).runs), ["running", "abandoned"]);
  await sandbox.expectError(`run heartbeat ${run.id} --lease ${run.lease_id}`, "lease_invalid");
  await sandbox.expectError("task done 1 --note Mine --allow-unvalidated --override-reason Mine", "active_run_exists");
});

Deno.test("a running command renews the lease, and abandoning the run stops it", async () => {
  await using sandbox = await Sandbox.createProject(SHOP_FILES);
  await sandbox.runJson("project config lease_cli 2s");
  const { run } = await sandbox.runJson("task start --title Reprice");
  const blockingScript = createBlockingScript(sandbox);
  const execution = sandbox.run(`run exec --task 1 --json -- ${blockingScript.command}`);
  await blockingScript.waitUntilStarted();
  const getExpiry = async () => (await sandbox.runJson("run list")).runs[0].expires_at;
  const initialExpiry = await getExpiry();
  await waitUntil(async () => await getExpiry() > initialExpiry, "a renewal");

  assert.equal((await sandbox.expectError(`run abandon ${run.id} --reason Stuck`, "invalid_argument")).exitCode, 2);
  await sandbox.expectError(`run abandon ${run.id} --expected-revision 2 --reason Stuck`, "revision_conflict");
  await sandbox.runJson(`run abandon ${run.id} --expected-revision 1 --reason Stuck`, asActor("other"));
  assert.deepEqual(getStatuses(JSON.parse((await execution).stdout).result.executions), ["cancelled"]);
  assert.deepEqual(getTaskNumbers((await sandbox.runJson("task ready")).tasks), [1]);
});

Deno.test("only task done closes a task, and a blocked task cannot be completed", async () => {
  await using sandbox = await createSandboxWithRun();
  let run = sandbox.initialRun;
  for (const status of ["failed", "blocked", "cancelled"]) {
    assert.equal((await sandbox.runJson(buildFinishCommand(run, status))).run.status, status);
    ({ run } = await sandbox.runJson("task claim 1"));
  }
  await sandbox.runJson("run validate --task 1 -- sh test.sh");
  await sandbox.runJson("task block 1 --reason Legal");
  assert.match((await sandbox.expectError("task done 1 --note Done", "task_not_ready")).message, /Legal/);
  await sandbox.runJson("task unblock 1");
  assert.equal((await sandbox.runJson("task done 1 --note Done --justification Unchanged")).run.id, run.id);
  await sandbox.expectError("task done 1 --note Twice", "invalid_transition");
  await sandbox.expectError("task claim 1", "task_not_ready");
});
