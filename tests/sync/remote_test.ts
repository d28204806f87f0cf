import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { syncInBackground } from "../../src/services/sync/background.ts";
import { repairRemote } from "../../src/services/sync/repair.ts";
import { syncProject } from "../../src/services/sync/synchronize.ts";
import { eraseFromLog } from "../../src/sync/log/erasure.ts";
import { listObjectFiles } from "../../src/sync/remote/object_files.ts";
import { listDirectory } from "../../src/system/fs/files.ts";
import { readSharedState } from "../../tasks/stress/machines/shared_state.ts";
import { Machine } from "../exchange/machine.ts";
import { CLAIM_FLAGS, Team } from "./support.ts";

const HEADER = '{"format":"istok-sync","version":1}\n';
const listTitles = ({ db }) => db.values("SELECT title FROM tasks ORDER BY number");
const formatChange = (change) =>
  `${HEADER}${JSON.stringify({ id: "0".repeat(16), at: "2999-01-01T00:00:00.000Z", ...change })}\n`;

async function expectSyncFailure(machine, cause, pattern, command = "sync") {
  const { details, message } = await machine.expectError(command, "sync_failed");
  assert.equal(details.cause, cause, message);
  assert.match(message, pattern);
}

Deno.test("enabling needs confirmation, and a second clone joins with the tasks that it had", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const bob = await team.addMachine("bob");
  await bob.runJson("task create --title Logo");
  const { message } = await bob.expectError(`sync enable ${team.remote}`, "invalid_argument");
  assert.ok(message.includes(`refs/istok/sync at ${team.remote}`) && !team.readPublishedText().includes("Logo"));
  const { renumbered, status } = await bob.joinRemote(team.remote);
  assert.deepEqual([renumbered[0].to, status.enabled, listTitles(bob)], [2, true, ["Cart", "Logo"]]);
  assert.deepEqual(bob.db.values("SELECT has_external_text FROM tasks ORDER BY number"), [1, 0]);
});

Deno.test("a store has no sync trigger and no log unless it is synced, and enabling again merges the gap", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann, bob] = [team.machines[0], await team.addMachine("bob")];
  const countTriggers = ({ db }) => db.value("SELECT count(*) FROM sqlite_schema WHERE name GLOB 'sync_track*'");
  await bob.runJson("task create --title Logo");
  assert.deepEqual([countTriggers(bob), bob.db.value("SELECT count(*) FROM sync_changes")], [0, 0]);
  await ann.runJson("sync disable");
  assert.equal(countTriggers(ann), 0);
  await expectSyncFailure(ann, "disabled", /not enabled/);
  await ann.updateTask(1, "--title Basket");
  await ann.joinRemote(team.remote);
  await bob.joinRemote(team.remote);
  assert.deepEqual([listTitles(bob), await bob.listConflicts()], [["Basket", "Logo"], []]);
});

Deno.test("private items, secrets, output and local paths are not published", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  const token = `ghp_${"a1B2".repeat(9)}`;
  await ann.runJson("context add HIDDEN-title --body HIDDEN-body --private");
  const { record } = await ann.runJson("context add Rule --body HIDDEN-later");
  await team.withOutage(() => ann.expectError("sync", "sync_failed"));
  await ann.runJson(`context update ${record.id} --private --expected-revision 1`);
  await ann.runJson("check add deploy --env API_TOKEN=HIDDEN-check-secret -- make deploy");
  await ann.runJson(`task comment 1 --body 'Use ${token}'`);
  ann.write({ "check.sh": "echo HIDDEN-output; exit 0", "shot.png": "HIDDEN-artifact" });
  const { run } = await ann.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  await ann.runJson(`run validate --task 1 -- sh ${ann.repo}/check.sh`);
  await ann.runJson(`run artifact add ${run.id} shot.png --lease ${run.lease_id}`);
  await ann.runJson("task done 1 --note Done --allow-unvalidated --override-reason none --justification none");
  await team.syncAll();
  const text = team.readPublishedText();
  for (const secret of ["HIDDEN", token, ann.root, run.lease_id]) assert.ok(!text.includes(secret), secret);
  const { run: received, validations } = await bob.runJson(`run show ${run.id}`);
  assert.deepEqual([received.actor_name, !!received.machine, validations[0].command], ["ann", true, "sh ./check.sh"]);

  await ann.runJson(`context update ${record.id} --body Published --private=false --expected-revision 2`);
  await team.syncAll();
  assert.equal((await bob.runJson(`context show ${record.id}`)).record.body, "Published");
  assert.ok(!team.readPublishedText().includes("HIDDEN"));
});

Deno.test("supplying the secret of a shared check changes nothing for the other machines", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  await ann.runJson("check add deploy --env API_TOKEN=0123456789abcdef -- make deploy");
  await team.syncAll();
  await bob.runJson("check add deploy --env API_TOKEN=fedcba9876543210 -- make deploy");
  const { sent, status } = await bob.runJson("sync");
  assert.deepEqual([sent, status.unapproved], [0, []]);
});

Deno.test("a rewound remote is named, and each machine sends again what it lacks", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  const earlierTip = team.git("rev-parse", "refs/istok/sync");
  await ann.runJson("task create --title Schema");
  await ann.runJson("sync");
  team.git("update-ref", "refs/istok/sync", earlierTip);
  await bob.runJson("task create --title Logo");
  await bob.runJson("sync");
  assert.match((await ann.runJson("sync")).warnings[0], /was rewound/);
  await bob.runJson("sync");
  assert.deepEqual(listTitles(bob), ["Cart", "Logo", "Schema"]);
  await team.assertConverged();
});

Deno.test("a deleted ref is not published again until sync repair", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  await bob.runJson("task create --title Logo");
  await bob.runJson("sync");
  team.git("update-ref", "-d", "refs/istok/sync");
  await ann.runJson("task comment 1 --body Note");
  await expectSyncFailure(ann, "deleted", /has been deleted/);
  assert.equal(team.git("for-each-ref"), "");
  await ann.runJson("sync repair --yes");
  await team.syncAll();
  assert.deepEqual(listTitles(ann), ["Cart", "Logo"]);
  await team.assertConverged();
});

Deno.test("data of a newer Istok stops sync and repair, and is left as it is", async () => {
  await using team = await Team.create({ names: ["ann"] });
  team.appendBatch('{"format":"istok-sync","version":2}\nanything\n');
  const tip = team.git("rev-parse", "refs/istok/sync");
  await team.machines[0].runJson("task create --title Logo");
  for (const command of ["sync", "sync repair --yes"]) {
    await expectSyncFailure(team.machines[0], "newer_format", /A newer Istok.*format 2/, command);
  }
  assert.equal(team.git("rev-parse", "refs/istok/sync"), tip);
});

Deno.test("damaged data is named and changes nothing, and sync repair replaces it", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  const [row, unknownId] = [(await ann.getTask(1)).id, crypto.randomUUID()];
  const update = { table: "tasks", row, parents: ["1".repeat(16)], depth: 1 };
  await bob.runJson("task create --title Logo");
  await bob.runJson("sync");
  const intactTip = team.git("rev-parse", "refs/istok/sync");
  const cases = [
    [/has no changes\.jsonl/, "text", "README.md"],
    [/line 2/, `${HEADER}{"table":`],
    [/line 1/, Uint8Array.of(0xff, 0xfe)],
    [/table must be/, formatChange({ table: "sync_remotes", row, values: {} })],
    [/root is not a field/, formatChange({ ...update, table: "projects", row: "project", values: { root: "/" } })],
    [/approved is not a field/, formatChange({ ...update, table: "checks", row: "a", values: { approved: true } })],
    [/title is over the limit/, formatChange({ ...update, values: { title: "x".repeat(1001) } })],
    [/never created/, formatChange({ ...update, row: unknownId, values: { title: "New" } })],
    [/is not in the project/, formatChange({ ...update, values: { parent_id: unknownId } })],
  ];
  for (const [pattern, ...batch] of cases) {
    team.git("update-ref", "refs/istok/sync", intactTip);
    team.appendBatch(...batch);
    await expectSyncFailure(ann, "damaged", pattern);
    assert.deepEqual(listTitles(ann), ["Cart"]);
  }
  assert.match((await ann.runJson("sync repair --yes")).warnings[0], /^Skipped/);
  assert.deepEqual(listTitles(ann), ["Cart", "Logo"]);
  assert.deepEqual((await bob.runJson("sync")).warnings, []);
  await team.assertConverged();
});

Deno.test("a result or command that another machine alters is neither evidence nor run again here", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  await ann.runJson(`task claim 1 ${CLAIM_FLAGS}`);
  const { executions: [{ id: row }] } = await ann.runJson("run validate --task 1 -- test -f missing");
  await ann.runJson("sync");
  const spec = { argv: ["touch", "ran"], shell: false, cwd: ".", env: {}, timeout_ms: 1000, masked: false };
  const parents = ann.db.values("SELECT id FROM sync_changes WHERE row_id = ?", row);
  team.appendBatch(formatChange({ table: "executions", row, parents, depth: 1, values: { spec } }));
  await ann.runJson("sync");
  await ann.expectError("task done 1 --note Done", "evidence_failed");
  assert.equal(ann.db.value("SELECT count(*) FROM executions"), 1);
});

Deno.test("a push that the remote acknowledges and drops is reported and stays unsent", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  team.setHook("post-receive", 'read old new ref; git update-ref "$ref" "$old"');
  await ann.runJson("task create --title Logo");
  await expectSyncFailure(ann, "unverified", /does not have it/);
  assert.equal((await ann.runJson("sync status")).status.unsent, 2);
});

Deno.test("a host that accepts only branches is named, and --branch works there without touching others", async () => {
  await using team = await Team.create({ names: ["ann"], isSynced: false });
  const [ann] = team.machines;
  team.setHook("update", 'case "$1" in refs/heads/*) ;; *) echo "only branches" >&2; exit 1 ;; esac');
  await expectSyncFailure(ann, "rejected", /only branches/, `sync enable ${team.remote} --yes`);
  const main = team.git("commit-tree", team.git("mktree"), "-m", "Source");
  team.git("update-ref", "refs/heads/main", main);
  await expectSyncFailure(ann, "damaged", /not Istok's data/, `sync enable ${team.remote} --branch main --yes`);
  assert.deepEqual([(await ann.runJson("sync status")).status.enabled, team.git("rev-parse", "main")], [false, main]);
  await ann.joinRemote(team.remote, "--branch istok-sync");
  assert.match(team.git("log", "--format=%s", "istok-sync"), /\[skip ci\]/);
});

Deno.test("a mirror that is deleted or corrupt is rebuilt", async () => {
  await using team = await Team.create();
  const [ann, bob] = team.machines;
  const mirror = ann.connection.paths.getMirrorPath(ann.db.value("SELECT id FROM projects"));
  const emptyObjects = () => {
    Deno.removeSync(`${mirror}/objects`, { recursive: true });
    Deno.mkdirSync(`${mirror}/objects`);
  };
  for (const damage of [() => Deno.removeSync(mirror, { recursive: true }), emptyObjects]) {
    damage();
    await ann.runJson("task create --title More");
    assert.deepEqual((await ann.runJson("sync")).warnings, []);
  }
  assert.equal((await bob.runJson("sync")).received, 4);
});

for (const allowsForcedPush of [true, false]) {
  Deno.test(`an erased secret leaves the other machines, and the remote ${allowsForcedPush ? "too" : "names why it keeps it"}`, async () => {
    await using team = await Team.create();
    const [ann, bob] = team.machines;
    team.git("config", "receive.denyNonFastForwards", String(!allowsForcedPush));
    if (!allowsForcedPush) team.setHook("update", 'git merge-base --is-ancestor "$2" "$3"');
    await ann.updateTask(1, "--description 'Log in with hunter2'");
    await team.syncAll();
    await bob.runJson("task create --title Logo");
    await bob.runJson("sync");
    await ann.createContext().write((tx) => {
      tx.db.run("UPDATE tasks SET description = replace(description, 'hunter2', '[REDACTED]')");
      eraseFromLog(tx, (text) => text.replaceAll("hunter2", "[REDACTED]"));
    });
    assert.notEqual((await ann.runJson("sync status")).status.unsent, 0);
    const { warnings } = await ann.runJson("sync");
    assert.deepEqual([team.readPublishedText().includes("hunter2"), warnings.length], [
      !allowsForcedPush,
      Number(!allowsForcedPush),
    ]);
    await bob.runJson("sync");
    const stored = ["tasks", "events", "sync_changes"].map((table) => bob.db.all(`SELECT * FROM ${table}`));
    assert.doesNotMatch(JSON.stringify(stored), /hunter2/);
    assert.deepEqual([(await bob.runJson("task search hunter2")).total, listTitles(ann)], [0, ["Cart", "Logo"]]);
  });
}

Deno.test("a remote that never responds fails at the timeout", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  ann.db.run("UPDATE sync_remotes SET url = ?", `git://127.0.0.1:${listener.addr.port}/shop.git`);
  const sync = syncProject(ann.createContext(), ann.db.value("SELECT id FROM projects"), {
    isInteractive: false,
    timeoutMs: 300,
  });
  await assert.rejects(sync, { failureCause: "timeout" });
});

Deno.test("a format 1 store is published whole, and another machine gets the same state", async () => {
  await using team = await Team.create({ names: [] });
  const ann = new Machine("ann");
  team.machines.push(ann);
  cpSync(new URL("../fixtures/format_1/data", import.meta.url), `${ann.root}/data`, { recursive: true });
  ann.db = (await ann.connection.open()).database;
  await ann.runJson(`project rebind shop ${ann.repo}`);
  await ann.joinRemote(team.remote);
  const bob = await team.addMachine("bob");
  await bob.joinRemote(team.remote);
  const projectId = (await ann.runJson("project show")).project.id;
  const bobState = await bob.createContext().read((tx) => readSharedState(tx));
  assert.deepEqual(bobState, await ann.createContext().read((tx) => readSharedState(tx, undefined, projectId)));
  assert.ok(bobState.tasks.length >= 9 && bobState.validations.length > 0 && bobState.knowledge.length > 0);
});

Deno.test("a download stops at the size limit, is not repeated, and sync repair replaces its data", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  const projectId = ann.db.value("SELECT id FROM projects");
  // A transport that never ends a download, and notes each one. Only a fetch sets GIT_PROTOCOL.
  ann.write({
    "ssh.sh": 'for last; do :; done\nsh -c "$last"\n[ -z "$GIT_PROTOCOL" ] || { echo >> downloads; sleep 60; }',
  });
  const git = (...args) => execFileSync("git", args, { cwd: ann.repo });
  git("init", "--quiet", "--template=");
  git("config", "core.sshCommand", "sh ssh.sh");
  git("config", "ssh.variant", "ssh");
  ann.db.run("UPDATE sync_remotes SET url = ?", `host:${team.remote}`);
  team.appendBatch(crypto.getRandomValues(new Uint8Array(60_000)));
  const options = { isInteractive: false, timeoutMs: 60_000, maxFetchBytes: 30_000 };
  for (const _attempt of [1, 2]) {
    await assert.rejects(syncProject(ann.createContext(), projectId, options), { failureCause: "too_large" });
  }
  assert.equal(Deno.readTextFileSync(`${ann.repo}/downloads`), "\n");
  assert.deepEqual(listObjectFiles(ann.connection.paths.getMirrorPath(projectId)), []);
  assert.match((await repairRemote(ann.createContext(), projectId, options)).warnings[0], /^Skipped.*over 29/);
  const bob = await team.addMachine("bob");
  await bob.joinRemote(team.remote);
  assert.deepEqual(listTitles(bob), ["Cart"]);
});

Deno.test("a failed move to another remote leaves the status as it was", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  await ann.runJson("task comment 1 --body Note");
  const before = await ann.runJson("sync status");
  await expectSyncFailure(ann, "unreachable", /Cannot reach/, `sync enable ${ann.repo} --yes`);
  assert.deepEqual(await ann.runJson("sync status"), before);
  assert.equal((await ann.runJson("sync")).sent, 1);
});

Deno.test("gc removes incomplete downloads, and the mirror and locks of a project that is not synced", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  const { paths } = ann.connection;
  Deno.writeTextFileSync(`${paths.getMirrorPath(ann.db.value("SELECT id FROM projects"))}/objects/tmp_pack_a1`, "PACK");
  assert.deepEqual((await ann.runJson("gc")).mirrors, { bytes: 4 });
  await syncInBackground(ann.createContext(), false);
  await ann.runJson("sync disable");
  await ann.runJson("gc --dry-run");
  assert.equal(listDirectory(paths.mirrors).length, 2);
  await ann.runJson("gc");
  assert.deepEqual(listDirectory(paths.mirrors), []);
});

Deno.test("a pull for a claim clears an outage from the status, even if nothing is claimed", async () => {
  await using team = await Team.create({ names: ["ann"], titles: [] });
  const [ann] = team.machines;
  await team.withOutage(() => ann.expectError("sync", "sync_failed"));
  await ann.expectError("task start --next", "task_not_ready");
  assert.equal((await ann.runJson("sync status")).status.error, null);
});

Deno.test("a background push that loses several races in a row still sends its changes", async () => {
  await using team = await Team.create({ names: ["ann"] });
  const [ann] = team.machines;
  // Another push lands between the advertisement and the update of each of the first three.
  team.setHook(
    "update",
    `echo >> races; [ $(wc -l < races) -gt 3 ] ||
      git update-ref "$1" $(git -c user.name=A -c user.email=a@example.com commit-tree "$2^{tree}" -p "$2" -m Race)`,
  );
  await ann.runJson("task create --title Logo");
  await syncInBackground(ann.createContext(), true);
  const { unsent, error } = (await ann.runJson("sync status")).status;
  assert.deepEqual([unsent, error, Deno.readTextFileSync(`${team.remote}/races`).length], [0, null, 4]);
});
