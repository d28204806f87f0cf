import assert from "node:assert/strict";
import { HOUR } from "../../src/base/time.ts";
import { Machine } from "../exchange/machine.ts";
import { CLAIM_FLAGS, DONE_FLAGS, listRunStatuses, Team } from "./support.ts";

/** Declares a test for each transport. `exchange` takes every machine's changes to the others. */
function testBothTransports(name, titles, run) {
  for (const isSynced of [false, true]) {
    Deno.test(`${name}, through ${isSynced ? "git" : "crossed bundles"}`, async () => {
      await using team = await Team.create({ titles, isSynced });
      const exchange = () => isSynced ? team.syncAll() : team.crossBundles().then(() => team.crossBundles());
      await run(...team.machines, exchange);
      await team.assertConverged();
    });
  }
}

const countEvents = ({ db }) => db.value("SELECT count(*) FROM events");

testBothTransports(
  "two edits of one title give one winner and one conflict that does not grow",
  ["Cart"],
  async (ann, bob, exchange) => {
    await ann.updateTask(1, "--title Basket");
    bob.clockOffsetMs = HOUR;
    await bob.updateTask(1, "--title Trolley");
    for (let round = 0; round < 3; round++) await exchange();
    assert.deepEqual([(await ann.getTask(1)).title, countEvents(ann)], ["Trolley", 3]);
    const [conflict, ...others] = await ann.listConflicts();
    assert.deepEqual([conflict.field, conflict.value, conflict.other_value, others], [
      "title",
      "Trolley",
      "Basket",
      [],
    ]);

    await ann.runJson(`sync resolve ${conflict.id} --choose other`);
    await exchange();
    assert.deepEqual([(await bob.getTask(1)).title, await bob.listConflicts()], ["Basket", []]);
    assert.equal((await bob.runJson("task search basket")).total, 1);
  },
);

testBothTransports("a live task of another machine is not handed out", ["Cart", "Pay"], async (ann, bob, exchange) => {
  await ann.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  await exchange();
  assert.equal((await bob.runJson(`task start --next ${CLAIM_FLAGS}`)).task.number, 2);
  await exchange();
});

testBothTransports(
  "numbers agree, and text follows the task that was renumbered",
  ["Cart"],
  async (ann, bob, exchange) => {
    await ann.runJson("task create --title Schema");
    await ann.runJson("task create --title Import --description 'only after #2'");
    await bob.runJson("task create --title Logo");
    await bob.runJson("task comment 1 --body 'needs #2, like owner/repository#2'");
    await exchange();
    for (const machine of [ann, bob]) {
      assert.deepEqual(machine.db.values("SELECT title FROM tasks ORDER BY number"), [
        "Cart",
        "Schema",
        "Import",
        "Logo",
      ]);
      assert.equal((await machine.getTask(3)).description, "only after #2");
      assert.equal((await machine.getTask(1)).events.at(-1).body, "needs #4, like owner/repository#2");
    }
  },
);

testBothTransports(
  "a deletion does not hide work that was done meanwhile",
  ["Cart", "Pay", "Old"],
  async (ann, bob, exchange) => {
    for (const number of [1, 2, 3]) await ann.runJson(`task delete ${number}`);
    await bob.runJson(`task done 1 ${DONE_FLAGS}`);
    await bob.runJson("task comment 2 --body 'Found the cause'");
    await exchange();
    assert.deepEqual(ann.db.values("SELECT state FROM tasks ORDER BY number"), ["done", "ready", "deleted"]);
    const conflicts = await ann.listConflicts();
    assert.deepEqual(conflicts.map(({ task, other_value }) => [task, other_value]), [[1, "deleted"], [2, "deleted"]]);

    await ann.runJson(`sync resolve ${conflicts[1].id} --choose other`);
    await exchange();
    assert.deepEqual(bob.db.values("SELECT state FROM tasks ORDER BY number"), ["done", "deleted", "deleted"]);
  },
);

testBothTransports(
  "a task that was done while its requirements changed goes to review",
  ["Cart", "Pay", "Tax"],
  async (ann, bob, exchange) => {
    await ann.runJson("project config review never");
    for (const number of [1, 2]) await ann.runJson(`task done ${number} ${DONE_FLAGS}`);
    await bob.updateTask(1, "--acceptance-criteria 'Rounds to cents' --blocked-by 3");
    await bob.runJson("task block 2 --reason 'Waits for legal'");
    await exchange();
    assert.deepEqual(
      ann.db.values("SELECT state || ' ' || review FROM tasks WHERE number < 3"),
      Array(2).fill("done pending"),
    );
    const conflicts = await ann.listConflicts();
    assert.match(conflicts[0].reason, /changed its criteria and added a blocker/);
    assert.match(conflicts[1].reason, /blocked it/);

    await bob.runJson(`sync resolve ${conflicts[1].id} --choose other`);
    await exchange();
    const { state, review } = await ann.getTask(2);
    assert.deepEqual([state, review], ["blocked", null]);
  },
);

testBothTransports(
  "concurrent labels, fields and settings all hold without a conflict",
  ["Cart"],
  async (ann, bob, exchange) => {
    await ann.updateTask(1, "--label old --label kept");
    await ann.runJson("project config lease_cli 1h");
    await exchange();
    await ann.updateTask(1, "--label kept --label web --priority 0");
    await bob.updateTask(1, "--label old --label kept --label api --assignee bob");
    await bob.runJson("project config lease_cli 2h");
    await ann.runJson("project config budget_code 2KiB");
    await exchange();
    const { labels, priority, assignee } = await ann.getTask(1);
    assert.deepEqual([labels.sort(), priority, assignee], [["api", "kept", "web"], 0, "bob"]);
    assert.deepEqual(ann.db.objects("SELECT config FROM projects"), [{ lease_cli: 2 * HOUR, budget_code: 2048 }]);
    assert.deepEqual(await ann.listConflicts(), []);
  },
);

testBothTransports(
  "colliding offline claims keep both runs and list the collision",
  ["Cart"],
  async (ann, bob, exchange) => {
    for (const machine of [ann, bob]) {
      await machine.runJson(`task claim 1 --offline ${CLAIM_FLAGS}`);
      await machine.runJson(`task progress 1 --body 'Notes of ${machine.actor.name}'`);
    }
    await exchange();
    assert.deepEqual(listRunStatuses(bob), ["ann running", "bob abandoned"]);
    const { events, runs } = await ann.getTask(1);
    assert.deepEqual(events.filter(({ kind }) => kind === "progress").map(({ body }) => body), [
      "Notes of ann",
      "Notes of bob",
    ]);
    assert.equal(runs.length, 2);
    const [conflict] = await bob.listConflicts();
    assert.match(conflict.reason, /^ann claimed the task on .+ too/);

    await bob.runJson(`sync resolve ${conflict.id} --choose other`);
    await bob.runJson(`task start 1 ${CLAIM_FLAGS}`);
    await exchange();
    assert.deepEqual(listRunStatuses(ann), ["ann abandoned", "bob abandoned", "bob running"]);
  },
);

testBothTransports(
  "a check from another machine runs only once it is approved",
  ["Cart", "Pay"],
  async (ann, bob, exchange) => {
    await ann.runJson("check add test -- sh -c 'touch ran; test -d .'");
    await exchange();
    const { message, details } = await bob.expectError(
      "task done 1 --note Done --justification none",
      "approval_required",
    );
    assert.deepEqual([message.includes("touch ran"), details.name], [true, "test"]);
    await bob.expectError("run validate --task 1", "approval_required");
    await bob.expectError("check approve test --expected-command 'make test'", "revision_conflict");
    assert.equal(bob.db.value("SELECT count(*) FROM executions"), 0);
    await bob.runJson("check approve test");
    assert.equal((await bob.runJson("task done 1 --note Done --justification none")).task.state, "done");

    await ann.runJson("check add test -- make other");
    await exchange();
    assert.deepEqual((await bob.runJson("sync status")).status.unapproved, [{ name: "test", command: "make other" }]);
    assert.deepEqual((await ann.runJson("sync status")).status.unapproved, []);
  },
);

Deno.test("importing a teammate's bundle after init gives one project", async () => {
  await using ann = await Machine.createWithProject();
  await using bob = await Machine.createWithProject("bob");
  await ann.runJson("task create --title Cart");
  const { projects } = await bob.importFrom(ann);
  assert.deepEqual(projects.map(({ name, root }) => [name, root]), [["shop", bob.repo]]);
  assert.deepEqual([(await bob.runJson("project list")).total, (await bob.getTask(1)).title], [1, "Cart"]);
});

Deno.test("the example bundle of the manual is imported", async () => {
  await using ann = await Machine.createEmpty();
  const page = Deno.readTextFileSync(new URL("../../docs/moving-data.md", import.meta.url));
  ann.write({ "example.json": /```json\n(.*?)```/s.exec(page)[1] });
  assert.equal((await ann.runJson("import example.json")).added.tasks, 1);
});

Deno.test("copies of a task that have no log in common are ordered by their histories", async () => {
  await using team = await Team.create({ titles: ["Cart"], isSynced: false });
  const [ann, bob] = team.machines;
  await ann.updateTask(1, "--title Basket --label web");
  bob.clockOffsetMs = HOUR;
  await bob.updateTask(1, "--priority 0");
  // Stores that exchanged format 1 bundles are in this state after the migration.
  for (const { db } of team.machines) db.exec("DELETE FROM sync_changes");
  for (const machine of team.machines) await machine.joinRemote(team.remote);
  await team.syncAll();
  const { title, labels, priority } = await ann.getTask(1);
  assert.deepEqual([title, labels, priority, await ann.listConflicts()], ["Basket", ["web"], 0, []]);
  await team.assertConverged();
});
