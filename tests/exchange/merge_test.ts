import assert from "node:assert/strict";
import { HOUR } from "../../src/base/time.ts";
import { CLAIM_FLAGS, listRunStatuses } from "../sync/support.ts";
import { Machine } from "./machine.ts";

const UNVALIDATED_FLAGS = "--note Done --allow-unvalidated --override-reason none";

async function createMachineWithTasks(...titles) {
  const ann = await Machine.createWithProject();
  for (const title of titles) await ann.runJson(`task create --title ${title}`);
  return ann;
}

Deno.test("a one-sided edit is merged and is not reverted by an older bundle", async () => {
  await using ann = await createMachineWithTasks("Cart", "Pay");
  await using bob = await ann.createReplica();
  await using outdatedMachine = await ann.createReplica("old");
  await bob.updateTask(1, "--title Basket --label web --parent 2");
  await ann.updateTask(1, "--priority 0");
  assert.deepEqual((await ann.importFrom(bob)).conflicts, []);
  const { conflicts, updated } = await ann.importFrom(outdatedMachine);
  assert.deepEqual([conflicts, updated], [[], {}]);
  const { title, priority, parent, revision } = await ann.getTask(1);
  assert.deepEqual([title, priority, parent, revision], ["Basket", 0, 2, 3]);
  for (const query of ["basket", "ASKE"]) assert.equal((await ann.runJson(`task search ${query}`)).total, 1);
  assert.equal((await ann.runJson("task list --label web")).total, 1);
});

Deno.test("edits to one field on both sides conflict and preserve both values, regardless of revision counts", async () => {
  await using ann = await createMachineWithTasks("Cart");
  await using bob = await ann.createReplica();
  for (const text of ["First", "Second", "Theirs"]) await bob.updateTask(1, `--description ${text}`);
  ann.clockOffsetMs = HOUR;
  await ann.updateTask(1, "--description Ours");
  const { conflicts } = await ann.importFrom(bob);
  const [{ id }] = conflicts;
  assert.deepEqual(conflicts, [{ id, subject: "Task 1", field: "description", local: "Ours", incoming: "Theirs" }]);
  const { description, events } = await ann.getTask(1);
  assert.equal(description, "Ours");
  assert.deepEqual(events.slice(-2).map(({ data }) => data.changes.description.to), ["Theirs", "Ours"]);

  const mergedBundle = await ann.exportBundle();
  assert.deepEqual((await ann.importFrom(bob)).conflicts, []);
  assert.equal(await ann.exportBundle(), mergedBundle);
  assert.deepEqual((await bob.importFrom(ann)).conflicts, conflicts);
  assert.equal((await bob.getTask(1)).description, "Ours");
});

Deno.test("an incoming task with a duplicate number is renumbered once and keeps its links", async () => {
  await using ann = await createMachineWithTasks("Cart");
  await using bob = await ann.createReplica();
  await ann.runJson("task create --title Ours");
  await bob.runJson("task create --title Theirs");
  await bob.runJson("task create --title Later --blocked-by 2");
  const { renumbered } = await ann.importFrom(bob);
  assert.deepEqual(renumbered.map(({ title, from, to }) => [title, from, to]), [["Theirs", 2, 4]]);
  const dependentTask = await ann.getTask(3);
  assert.deepEqual([dependentTask.blockers, dependentTask.events.at(-1).data.blocker], [[4], 4]);

  await bob.runJson("task dependency remove 3 --blocker 2");
  await bob.updateTask(2, "--title Renamed");
  assert.deepEqual((await ann.importFrom(bob)).renumbered, []);
  assert.deepEqual([(await ann.getTask(4)).title, (await ann.getTask(3)).state], ["Renamed", "ready"]);
});

Deno.test("merging two acyclic sets of links never creates a cycle", async () => {
  await using ann = await createMachineWithTasks("Cart", "Pay");
  await using bob = await ann.createReplica();
  await ann.updateTask(1, "--blocked-by 2 --parent 2");
  await bob.updateTask(2, "--blocked-by 1 --parent 1");
  assert.deepEqual((await ann.importFrom(bob)).conflicts.map(({ field }) => field), ["blocker", "parent"]);
  assert.deepEqual((await ann.importFrom(bob)).conflicts, []);
  await bob.importFrom(ann);
  for (const machine of [ann, bob]) {
    const [cart, pay] = [await machine.getTask(1), await machine.getTask(2)];
    assert.deepEqual([cart.blockers, cart.parent, pay.blockers, pay.parent], [[2], 2, [], null]);
  }
});

Deno.test("an imported open run holds no lease and gets its final status from a later import", async () => {
  await using ann = await createMachineWithTasks("Cart");
  const { run } = await ann.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  await using bob = await ann.createReplica();
  assert.ok(!(await ann.exportBundle()).includes(run.lease_id));
  assert.equal((await bob.getTask(1)).state, "in_progress");
  bob.clockOffsetMs = 11 * HOUR;
  assert.deepEqual([(await bob.getTask(1)).state, (await bob.getTask(1)).stale], ["ready", true]);

  await bob.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  await bob.importFrom(ann);
  assert.deepEqual(listRunStatuses(bob), ["ann abandoned", "bob running"]);

  await ann.runJson(`task done 1 ${UNVALIDATED_FLAGS}`);
  assert.match((await bob.importFrom(ann)).warnings[0], /closed on the other machine/);
  assert.deepEqual([listRunStatuses(bob), (await bob.getTask(1)).state], [["ann succeeded", "bob cancelled"], "done"]);
  assert.equal((await ann.importFrom(bob)).conflicts[0].field, "run");
  assert.deepEqual(listRunStatuses(ann), ["ann succeeded", "bob cancelled"]);
});

Deno.test("a command from another machine's run is never rerun locally", async () => {
  await using ann = await createMachineWithTasks("Cart");
  await ann.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  await ann.runJson("run validate --task 1 -- test -f missing");
  await using sameActorMachine = await ann.createReplica("ann");
  sameActorMachine.clockOffsetMs = 11 * HOUR;
  sameActorMachine.db.run("UPDATE runs SET checkout = ?", sameActorMachine.repo);
  await sameActorMachine.expectError("task done 1 --note Done", "evidence_required");
  assert.equal(sameActorMachine.db.value("SELECT count(*) FROM executions"), 1);
});

Deno.test("merging records, settings and checks lists their conflicts and keeps a private entry private", async () => {
  await using ann = await createMachineWithTasks();
  const { record } = await ann.runJson("context add Money --body Cents");
  await ann.runJson("check add test -- make test");
  await using bob = await ann.createReplica();
  await ann.runJson(`context update ${record.id} --body Pence --private --expected-revision 1`);
  await bob.runJson(`context update ${record.id} --body Euros --tag price --expected-revision 1`);
  ann.clockOffsetMs = HOUR;
  await ann.runJson("project config lease_cli 1h");
  await bob.runJson("project config lease 2h");
  await ann.runJson("check add test -- make all");
  await bob.runJson("check add test -- make check");
  await bob.runJson("check add lint --cwd . --env FIX=0 -- make lint");
  const { conflicts, checks } = await ann.importFrom(bob);
  assert.deepEqual(conflicts.map(({ field }) => field), ["body", "lease_cli", "command"]);
  assert.deepEqual(checks, [{ project: "shop", name: "lint", command: "FIX=0 make lint" }]);
  const merged = (await ann.runJson(`context show ${record.id}`)).record;
  assert.deepEqual([merged.body, merged.tags, merged.private], ["Pence", ["price"], true]);
});

Deno.test("removing or replacing a check propagates to the other machine", async () => {
  await using ann = await createMachineWithTasks();
  for (const name of ["test", "lint"]) await ann.runJson(`check add ${name} -- make ${name}`);
  await ann.runJson("check add deploy --env API_TOKEN=0123456789abcdef -- make deploy");
  await using bob = await ann.createReplica();
  for (const command of ["remove lint", "remove deploy", "add test -- make check"]) {
    await bob.runJson(`check ${command}`);
  }
  const listCheckCommands = async (machine) =>
    (await machine.runJson("check list")).checks.map(({ argv }) => argv.join(" "));
  assert.deepEqual((await bob.importFrom(ann)).conflicts, []);
  assert.deepEqual(await listCheckCommands(bob), ["make check"]);
  const { warnings, conflicts } = await ann.importFrom(bob);
  assert.deepEqual([conflicts, await listCheckCommands(ann)], [[], ["make deploy", "make check"]]);
  assert.match(warnings.join("\n"), /`istok check remove deploy`\n.*no longer required: make lint/);
});

Deno.test("a project that was registered twice stays separate unless --project merges it", async () => {
  await using ann = await createMachineWithTasks("Ours");
  await using bob = await createMachineWithTasks("Theirs");
  const dryRunReport = await ann.importFrom(bob, "--dry-run");
  assert.deepEqual(dryRunReport.projects.map(({ name, root }) => [name, root]), [["shop-2", null]]);
  await ann.importFrom(bob, "--project shop");
  await bob.runJson("task create --title More");
  await ann.importFrom(bob);
  assert.deepEqual([(await ann.runJson("task list")).total, (await ann.runJson("project list")).total], [3, 1]);
});
