import assert from "node:assert/strict";
import { DAY, HOUR } from "../../src/base/time.ts";
import { CLAIM_FLAGS, DONE_FLAGS, listRunStatuses, Team } from "./support.ts";

Deno.test("of machines that claim one task at once, one wins and the others leave no run", async () => {
  await using team = await Team.create({ names: ["ann", "bob", "cat"] });
  team.machines[1].clockOffsetMs = 300 * DAY;
  team.machines[2].clockOffsetMs = -300 * DAY;
  const outcomes = await Promise.allSettled(
    team.machines.map((machine) => machine.runJson(`task claim 1 ${CLAIM_FLAGS}`)),
  );
  assert.deepEqual(outcomes.map(({ reason }) => reason?.code).sort(), [
    "active_run_exists",
    "active_run_exists",
    undefined,
  ]);
  await team.syncAll();
  for (const machine of team.machines) assert.match(listRunStatuses(machine).join(), /^\w+ running$/);
});

Deno.test("machines that ask for the next task at once get different ones", async () => {
  await using team = await Team.create({ names: ["ann", "bob", "cat"], titles: ["A", "B", "C"] });
  const claims = await Promise.all(team.machines.map((machine) => machine.runJson(`task start --next ${CLAIM_FLAGS}`)));
  assert.deepEqual(claims.map(({ task }) => task.number).sort(), [1, 2, 3]);
});

Deno.test("a claim is one commit, and leaves nothing unsent", async () => {
  await using team = await Team.create();
  await team.machines[0].runJson(`task claim 1 ${CLAIM_FLAGS}`);
  assert.equal(team.git("rev-list", "--count", "refs/istok/sync"), "2");
  assert.equal((await team.machines[0].runJson("sync status")).status.unsent, 0);
});

Deno.test("a lease is timed by the observer's clock, and a renewal extends it", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  ann.clockOffsetMs = -300 * DAY;
  await ann.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  const { message, details } = await bob.expectError(`task claim 1 ${CLAIM_FLAGS}`, "active_run_exists");
  assert.ok(details.machine && message.endsWith(`on ${details.machine}.`), message);

  ann.clockOffsetMs += 7 * HOUR;
  await ann.runJson("run heartbeat --task 1");
  await ann.runJson("sync");
  bob.clockOffsetMs += 11 * HOUR;
  await bob.expectError(`task claim 1 ${CLAIM_FLAGS}`, "active_run_exists");

  bob.clockOffsetMs += 11 * HOUR;
  await bob.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  ann.clockOffsetMs += 11 * HOUR;
  await ann.expectError(`task start 1 ${CLAIM_FLAGS}`, "active_run_exists");
  assert.deepEqual(listRunStatuses(ann), ["ann abandoned", "bob running"]);
});

Deno.test("without the remote a claim fails and names --offline, and other writes succeed", async () => {
  await using team = await Team.create({ names: ["ann"], titles: ["Cart", "Pay"] });
  const [ann] = team.machines;
  await ann.runJson(`task start 2 ${CLAIM_FLAGS}`);
  await team.withOutage(async () => {
    for (const target of ["1", "--next", "--title New"]) {
      const { hint, details } = await ann.expectError(`task start ${target} ${CLAIM_FLAGS}`, "sync_failed");
      assert.deepEqual([hint.includes("--offline"), details.cause], [true, "unreachable"]);
    }
    assert.deepEqual([listRunStatuses(ann), (await ann.runJson("task list")).total], [["ann running"], 2]);
    assert.equal((await ann.runJson(`task start 2 ${CLAIM_FLAGS}`)).resumed, true);
    await ann.runJson(`task done 2 ${DONE_FLAGS}`);
    await ann.runJson(`task start 1 --offline ${CLAIM_FLAGS}`);
    const { unsent, error } = (await ann.runJson("sync status")).status;
    assert.ok(unsent > 0 && error.details.cause === "unreachable");
  });
  const { status } = await ann.runJson("sync");
  assert.deepEqual([status.unsent, status.error], [0, null]);
});

Deno.test("a claim that the remote accepted prevails over an earlier offline claim", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  await ann.runJson(`task claim 1 --offline ${CLAIM_FLAGS}`);
  await bob.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  await team.syncAll();
  for (const machine of team.machines) assert.deepEqual(listRunStatuses(machine), ["ann abandoned", "bob running"]);
});

Deno.test("a claim that reached the remote but failed here frees its task at the next sync", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  // The push arrives, and its verification finds no remote.
  team.setHook("post-receive", `mv ${team.remote} ${team.remote}.down`);
  await ann.expectError(`task claim 1 ${CLAIM_FLAGS}`, "sync_failed");
  Deno.renameSync(`${team.remote}.down`, team.remote);
  team.setHook("post-receive", "");
  await ann.runJson("sync");
  await bob.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  assert.deepEqual(listRunStatuses(bob), ["ann cancelled", "bob running"]);
});

Deno.test("an open run follows its renumbered task, and the old number does not finish another task", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  await bob.runJson(`task start --title Logo --offline ${CLAIM_FLAGS}`);
  await ann.runJson("task create --title Schema");
  await team.syncAll();
  assert.deepEqual((await bob.expectError(`task done 2 ${DONE_FLAGS}`, "invalid_argument")).details, { task: 3 });
  assert.equal((await bob.runJson(`task done 3 ${DONE_FLAGS}`)).task.title, "Logo");
});

Deno.test("a claim takes the task that its number named before the pull, and reports the final number", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  for (const title of ["Schema", "Import"]) await ann.runJson(`task create --title ${title}`);
  await ann.runJson("sync");
  await bob.runJson("task create --title Logo");
  const { task } = await bob.runJson(`task start 2 ${CLAIM_FLAGS}`);
  assert.deepEqual([task.number, task.title], [4, "Logo"]);
  assert.equal((await ann.runJson(`task start --title New ${CLAIM_FLAGS}`)).run.task_number, 5);
});

Deno.test("the next task is never one that is assigned to someone else", async () => {
  await using team = await Team.create({ titles: [] });
  const [ann, bob] = team.machines;
  for (const assignee of ["cat", "cat", "cat", "Bob"]) {
    await ann.runJson(`task create --title Work --assignee ${assignee}`);
  }
  await ann.expectError(`task start --next ${CLAIM_FLAGS}`, "task_not_ready");
  await ann.runJson("sync");
  assert.equal((await bob.runJson(`task start --next ${CLAIM_FLAGS}`)).task.number, 4);
  await bob.runJson("task update 1 --clear assignee");
  assert.deepEqual((await bob.runJson("task list --assignee CAT")).tasks.map(({ number }) => number), [2, 3]);
});
