import assert from "node:assert/strict";
import * as fc from "fast-check";
import { IstokError } from "../../src/base/errors.ts";
import { DAY } from "../../src/base/time.ts";
import { iteratePendingChanges } from "../../src/sync/log/capture.ts";
import { ProjectLog } from "../../src/sync/log/project_log.ts";
import { CLAIM_FLAGS, DONE_FLAGS, Team } from "./support.ts";

const NAMES = ["ann", "bob", "cat", "dan"];
/** For a longer search: CONVERGENCE_RUNS=500 CONVERGENCE_SEED=1. */
const RUN_COUNT = Number(Deno.env.get("CONVERGENCE_RUNS") ?? 0);
const SEED = Number(Deno.env.get("CONVERGENCE_SEED") ?? 15);

// TEXT becomes a unique word, N and M task numbers, and ENTRY the ID of a record.
const COMMANDS = [
  "task create --title TEXT --description 'after #N'",
  "task create --title TEXT --blocked-by N --parent M",
  ...["title", "description", "acceptance-criteria", "notes", "label", "assignee"]
    .map((field) => `task update N --${field} TEXT`),
  "task update N --label a --label b",
  "task update N --clear labels",
  "task update N --parent M",
  "task dependency add N --blocker M",
  "task dependency remove N --blocker M",
  "task comment N --body 'TEXT about #M'",
  ...["block", "unblock", "cancel", "reopen", "delete", "restore"].map((verb) => `task ${verb} N --reason TEXT`),
  `task claim N --offline ${CLAIM_FLAGS}`,
  `task start N ${CLAIM_FLAGS}`,
  `task done N ${DONE_FLAGS}`,
  "context add Rule --body TEXT",
  "context update ENTRY --body TEXT",
  "context update ENTRY --tag TEXT",
  "context delete ENTRY",
  "knowledge add Lesson --body TEXT",
  "check add test -- make testN",
  "check remove test",
  "project config lease_cli Nh",
  "project config lease_cli default",
  "project config budget_code NKiB",
];

const number = fc.integer({ min: 1, max: 4 });
const step = fc.record({
  machine: fc.nat(11),
  action: fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom(...COMMANDS) },
    { weight: 3, arbitrary: fc.constantFrom("send", "receive", "receive") },
    { weight: 1, arbitrary: fc.constant("resolve") },
  ),
  numbers: fc.tuple(number, number),
  choice: fc.nat(100),
});
const clockOffsets = fc.array(fc.integer({ min: -400 * DAY, max: 400 * DAY }), { minLength: 3, maxLength: 4 });
const steps = fc.array(step, { minLength: 30, maxLength: 60, size: "max" });

/** Runs a command that the state may not allow. Returns its unique word if it succeeded. */
async function runCommand(machine, { action, numbers: [n, m], choice }, word) {
  const entryIds = machine.db.values("SELECT id FROM records ORDER BY id");
  const entryId = entryIds[choice % entryIds.length] ?? "none";
  const revision = action.startsWith("task update")
    ? machine.db.value("SELECT revision FROM tasks WHERE number = ?", n)
    : action.includes("ENTRY") && machine.db.value("SELECT revision FROM records WHERE id = ?", entryId);
  const command = action.replace(/TEXT|ENTRY|N(?!TRY)|M/g, (key) => ({ TEXT: word, ENTRY: entryId, N: n, M: m })[key]);
  try {
    await machine.runJson(revision ? `${command} --expected-revision ${revision}` : command);
    return action.includes("TEXT") ? word : undefined;
  } catch (error) {
    assert.ok(error instanceof IstokError && !["sync_failed", "internal_error"].includes(error.code), error);
  }
}

async function resolveConflict(machine, choice) {
  const conflicts = await machine.listConflicts();
  if (conflicts.length === 0) return;
  const { id } = conflicts[choice % conflicts.length];
  await machine.runJson(`sync resolve ${id} --choose ${choice % 3 ? "other" : "current"}`)
    .catch((error) => assert.equal(error.code, "invalid_transition", error));
}

/** Runs `steps`, with `exchange` for those that send or receive, then `settle`, and checks the outcome. */
async function checkConvergence({ offsets, steps, isSynced, exchange, settle }) {
  await using team = await Team.create({ names: NAMES.slice(0, offsets.length), titles: ["A", "B"], isSynced });
  const { machines } = team;
  for (const [index, machine] of machines.entries()) machine.clockOffsetMs = offsets[index];
  const words = [];
  for (const [index, step] of steps.entries()) {
    const machine = machines[step.machine % machines.length];
    if (step.action === "resolve") await resolveConflict(machine, step.choice);
    else if (step.action === "send" || step.action === "receive") await exchange(machine, step);
    else words.push(await runCommand(machine, step, `word${index}x`));
  }
  await settle(team);
  await team.assertConverged();
  for (const machine of machines) await assertInvariants(machine, words.filter(Boolean));
}

async function assertInvariants(machine, words) {
  const { db } = machine;
  const tables = ["tasks", "events", "records", "records_history", "knowledge"];
  const text = JSON.stringify(tables.map((table) => db.all(`SELECT * FROM ${table}`)));
  assert.deepEqual(words.filter((word) => !text.includes(word)), [], "text was lost");
  const closedTaskSql = "SELECT 1 FROM runs JOIN tasks t ON t.id = task_id WHERE coalesce(outcome, deleted_at) NOTNULL";
  assert.equal(db.get(`${closedTaskSql} AND status = 'running'`), undefined);
  for (const links of ["SELECT task_id, blocker_id FROM dependencies", "SELECT id, parent_id FROM tasks"]) {
    const sql = `WITH RECURSIVE links (a, b) AS (${links}), paths (a, b) AS (
      SELECT * FROM links UNION SELECT paths.a, links.b FROM paths JOIN links ON links.a = paths.b)
      SELECT 1 FROM paths WHERE a = b`;
    assert.equal(db.get(sql), undefined, "there is a cycle");
  }
  const pendingChanges = await machine.createContext()
    .read((
      tx,
    ) => [...iteratePendingChanges(new ProjectLog(tx, db.value("SELECT id FROM projects")), { isFull: true })]);
  assert.deepEqual(pendingChanges, [], "the rows differ from the log");
}

Deno.test("replicas with skewed clocks converge without losing text when bundles are crossed, repeated and dropped", async () => {
  const property = fc.asyncProperty(clockOffsets, steps, (offsets, steps) => {
    // Any bundle that was ever sent may arrive anywhere, any number of times, or never.
    const bundles = [];
    const exchange = async (machine, { action, choice }) => {
      if (action === "send") return bundles.push(await machine.exportBundle());
      if (bundles.length === 0) return;
      Deno.writeTextFileSync(`${machine.root}/received.json`, bundles.at(-1 - choice % Math.min(bundles.length, 4)));
      await machine.runJson(`import ${machine.root}/received.json`);
    };
    const settle = async (team) => {
      const countChanges = () =>
        team.machines.map(({ db }) => db.value("SELECT count(*) + (SELECT count(*) FROM events) FROM sync_changes"))
          .join();
      for (let round = 0, counts; counts !== (counts = countChanges()); round++) {
        assert.ok(round < 8, "the exchanges keep producing changes");
        await team.crossBundles();
      }
    };
    return checkConvergence({ offsets, steps, isSynced: false, exchange, settle });
  });
  await fc.assert(property, { seed: SEED, numRuns: RUN_COUNT || 6, endOnFailure: true });
});

Deno.test("replicas with skewed clocks converge through git, and a published number never changes", async () => {
  const property = fc.asyncProperty(clockOffsets, steps, (offsets, steps) => {
    const publishedNumbers = new Map();
    const exchange = async (machine) => {
      await machine.runJson("sync");
      for (const { id, number } of machine.db.all("SELECT id, number FROM tasks")) {
        assert.equal(number, publishedNumbers.getOrInsert(id, number));
      }
    };
    const settle = async ({ machines }) => {
      for (const machine of [...machines, ...machines]) await exchange(machine);
    };
    return checkConvergence({ offsets, steps, isSynced: true, exchange, settle });
  });
  await fc.assert(property, { seed: SEED, numRuns: RUN_COUNT || 2, endOnFailure: true });
});
