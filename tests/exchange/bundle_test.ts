import assert from "node:assert/strict";
import * as fc from "fast-check";
import { IstokError } from "../../src/base/errors.ts";
import { listAllProjects } from "../../src/domain/project/projects.ts";
import { exportProjects } from "../../src/services/data/export.ts";
import { eraseSecret } from "../../src/services/secrets/erase.ts";
import { eraseFromRows } from "../../src/services/secrets/erase_rows.ts";
import { SecretEraser } from "../../src/services/secrets/eraser.ts";
import { eraseFromLog } from "../../src/sync/log/erasure.ts";
import { SHARED_TABLES } from "../../src/sync/rows/shared_tables.ts";
import { Machine } from "./machine.ts";

const CLAIM_FLAGS = ["--without-retrieval", "--override-reason", "none"];

/** Columns that are derived or specific to one machine. All others must be preserved by export and import. */
const LOCAL_COLUMNS = {
  ...Object.fromEntries(
    SHARED_TABLES.values().map(({ name, declaration: { localColumns, computed = {} } }) => [
      name,
      [...localColumns, ...Object.keys(computed)],
    ]),
  ),
  snapshots: [],
};

function readExportedRows({ db }) {
  return Object.entries(LOCAL_COLUMNS).map(([table, localColumns]) => {
    const columns = db.values("SELECT name FROM pragma_table_info(?)", table).filter((name) =>
      !localColumns.includes(name)
    );
    return db.all(`SELECT ${columns} FROM ${table} ORDER BY ${columns}`);
  });
}

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("a", "b", '"}\n\x9b\u2028')).map((text) =>
  `=x${text}`
);
const task = fc.integer({ min: 1, max: 4 });
const step = fc.oneof(
  ...[
    [["task", "create"], fc.tuple(text, text).map(([title, label]) => [`--title${title}`, `--label${label}`])],
    ...["title", "description", "notes", "label"].map((field) => [
      ["task", "update"],
      fc.tuple(task, text).map(([number, value]) => [number, `--${field}${value}`]),
    ]),
    [["task", "update"], fc.tuple(task, fc.constant("--parent"), task)],
    [["task", "comment"], fc.tuple(task, text.map((body) => `--body${body}`))],
    ...["add", "add", "remove"].map((
      verb,
    ) => [["task", "dependency", verb], fc.tuple(task, fc.constant("--blocker"), task)]),
    ...["block", "unblock", "cancel", "reopen", "delete", "restore"].map((verb) => [
      ["task", verb],
      fc.tuple(task, text.map((reason) => `--reason${reason}`)),
    ]),
    [["task", "claim", ...CLAIM_FLAGS], fc.tuple(task)],
    [["task", "done", "--note", "Done", "--allow-unvalidated", "--override-reason", "none"], fc.tuple(task)],
    [["context", "add", "Rule"], fc.tuple(text.map((body) => `--body${body}`))],
    [["knowledge", "add", "Lesson"], fc.tuple(text.map((body) => `--body${body}`))],
  ].map(([command, args]) => args.map((args) => [...command, ...args])),
);
const steps = fc.array(step, { minLength: 8, maxLength: 25 });

async function createMachineWithTasks() {
  const ann = await Machine.createWithProject();
  for (const title of "ABC") await ann.runJson(`task create --title ${title}`);
  return ann;
}

async function runSteps(machine, steps) {
  for (const args of steps) {
    const revision = args[1] === "update" && machine.db.value("SELECT revision FROM tasks WHERE number = ?", args[2]);
    await machine.runJson(revision ? [...args, "--expected-revision", revision] : args)
      .catch((error) => assert.ok(error instanceof IstokError, error));
  }
}

async function assertRoundTrip(ann) {
  await using bob = await Machine.createEmpty();
  await bob.importFrom(ann);
  assert.deepEqual(readExportedRows(bob), readExportedRows(ann));
  assert.equal(await bob.exportBundle(), await ann.exportBundle());
  for (const machine of [ann, bob]) {
    const { added, updated, conflicts } = await machine.importFrom(ann);
    assert.deepEqual([added, updated, conflicts], [{ tasks: 0 }, {}, []]);
  }
  assert.deepEqual(readExportedRows(bob), readExportedRows(ann));
}

Deno.test("an export and import round trip is lossless and idempotent", async () => {
  const property = fc.asyncProperty(steps, async (steps) => {
    await using ann = await createMachineWithTasks();
    await runSteps(ann, steps);
    await assertRoundTrip(ann);
  });
  await fc.assert(property, { seed: 7, numRuns: 15 });
});

Deno.test("two machines that exchange bundles converge on the same tasks without losing history", async () => {
  const listTasks = ({ db }) => [
    db.all(`SELECT id, title, description, notes, labels, parent_id, outcome, blocked_reason, deleted_at IS NULL
      FROM tasks ORDER BY id`),
    db.all("SELECT * FROM dependencies ORDER BY 1, 2"),
  ];
  const listEventIds = ({ db }) => new Set(db.values("SELECT id FROM events"));
  const property = fc.asyncProperty(steps, steps, async (annSteps, bobSteps) => {
    await using ann = await createMachineWithTasks();
    await using bob = await ann.createReplica();
    await runSteps(ann, annSteps);
    await runSteps(bob, bobSteps);
    const history = listEventIds(ann).union(listEventIds(bob));
    await ann.importFrom(bob);
    await bob.importFrom(ann);
    assert.deepEqual(listTasks(bob), listTasks(ann));
    for (const machine of [ann, bob]) {
      assert.ok(listEventIds(machine).isSupersetOf(history));
      assert.ok(
        !machine.db.get(
          "SELECT 1 FROM runs JOIN tasks t ON t.id = task_id WHERE status = 'running' AND outcome NOTNULL",
        ),
      );
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 20 });
});

async function createMachineWithFinishedRun() {
  const ann = await createMachineWithTasks();
  ann.write({ "cart.js": "export function cart() {}\n", "shot.png": Uint8Array.of(0, 255, 128) });
  await ann.runJson("check add test --ignore docs -- grep cart cart.js");
  await ann.runJson("project config budget_code 4KiB");
  await ann.runJson("context add Style --kind instruction --body Tabs --path src --tag style");
  const { item } = await ann.runJson("knowledge add Cart --summary 'The cart' --source cart.js --source 1");
  await ann.runJson(`knowledge promote ${item.id}`);
  await ann.runJson("task update 1 --title 'Fix the cart function' --expected-revision 1");
  const { run } = await ann.runJson("task claim 1");
  const { validations } = await ann.runJson("run validate --task 1 -- test -f missing");
  await ann.runJson(`run validation dismiss ${validations[0].id} --reason Mistake`);
  await ann.runJson(`run artifact add ${run.id} shot.png --lease ${run.lease_id}`);
  await ann.runJson("task done 1 --note Done --justification Unchanged");
  return [ann, run];
}

Deno.test("runs are exported with their snapshots, evidence, logs and artifacts", async () => {
  const [machine, run] = await createMachineWithFinishedRun();
  await using ann = machine;
  await assertRoundTrip(ann);
  await using bob = await ann.createReplica();
  const runDetails = await bob.runJson(`run show ${run.id}`);
  assert.deepEqual([runDetails.evidence.level, runDetails.snapshot.files], ["required", ["cart.js"]]);
  assert.match((await bob.runJson(`run log ${run.id}`)).text, /function cart/);
  assert.equal((await bob.runJson(`run artifact verify ${runDetails.artifacts[0].id}`)).verified, true);
  assert.equal((await ann.runJson("export --without-files --output small.json")).counts.files, undefined);
});

Deno.test("a bundle contains no private entry text or check secret, including in snapshots and history", async () => {
  await using ann = await createMachineWithTasks();
  const addRecord = async (flags) => (await ann.runJson(`context add ${flags}`)).record.id;
  const alwaysPrivateId = await addRecord("SECRET-title --body SECRET-body --private");
  const madePrivateId = await addRecord("SECRET-rule --body SECRET-since --kind instruction");
  const madePublicId = await addRecord("Draft --body SECRET-once --private");
  await ann.runJson("knowledge add SECRET-lesson --body SECRET-text --private");
  await ann.runJson([
    "task",
    "claim",
    1,
    "--context-id",
    alwaysPrivateId,
    "--context-id",
    madePublicId,
    ...CLAIM_FLAGS,
  ]);
  await ann.runJson(`context update ${madePrivateId} --private --expected-revision 1`);
  await ann.runJson(`context update ${madePublicId} --body Published --private=false --expected-revision 1`);
  await ann.runJson("check add deploy --env API_TOKEN=SECRET-of-the-check -- make deploy");
  const bundle = await ann.exportBundle();
  assert.doesNotMatch(bundle, /SECRET/);
  assert.match(bundle, /Published/);
  await using bob = await ann.createReplica();
  assert.equal(await bob.exportBundle(), bundle);
});

Deno.test("an invalid bundle is rejected with the line number and changes nothing", async () => {
  const [machine] = await createMachineWithFinishedRun();
  await using ann = machine;
  await using bob = await Machine.createEmpty();
  const bundle = await ann.exportBundle();
  const unknownId = crypto.randomUUID();
  const invalidCases = [
    ["id must be a UUID", ({ tasks }) => tasks[0].runs[0].id = "../outside"],
    ["title is missing", ({ tasks }) => delete tasks[2].title],
    ["priority must be an integer", ({ tasks }) => tasks[2].priority = 9],
    ["number 1 is used twice", ({ tasks }) => tasks[2].number = 1],
    ["is not in the project", ({ tasks }) => tasks[2].blockers = [unknownId]],
    ["color is not a field", ({ tasks }) => tasks[2].color = "red"],
    ["lease_id is not a field", ({ tasks }) => tasks[0].runs[0].lease_id = unknownId],
    ["kind must be", ({ tasks }) => tasks[2].events[0].kind = "danced"],
    [
      "evidence at $.commits[0].hash must be a hash",
      ({ tasks }) => tasks[0].runs[0].evidence.commits = [{ hash: "--all", subject: "" }],
    ],
    ["has a duplicate ID", ({ tasks }) => tasks[2].events[0].id = tasks[0].events[0].id],
    ["a command that can fail", ({ checks }) => checks[0].spec.argv = ["true"]],
    ["belongs to no execution", (_, { files }) => files[0].id = unknownId],
  ];
  for (const [expectedMessage, corruptBundle] of invalidCases) {
    const document = JSON.parse(bundle);
    corruptBundle(document.projects[0], document);
    bob.write({ "bad.json": JSON.stringify(document, null, 1) });
    const { message, details } = await bob.expectError("import bad.json", "invalid_argument");
    assert.ok(message.includes(expectedMessage) && details.line > 5, message);
  }
  bob.write({
    "cut.json": bundle.slice(0, bundle.indexOf('"records":[\n')),
    "new.json": bundle.replace('"version":2', '"version":3'),
  });
  assert.match(
    (await bob.expectError("import cut.json", "invalid_argument")).message,
    /cut\.json:\d+: it is not valid JSON/,
  );
  assert.match((await bob.expectError("import new.json", "invalid_argument")).hint, /Upgrade/);
  assert.equal((await bob.importFrom(ann, "--dry-run")).added.files, 3);
  assert.deepEqual(readExportedRows(bob).flat(), []);
  assert.deepEqual(
    Array.from(Deno.readDirSync(`${bob.root}/data`), ({ name }) => name).filter((name) => !name.includes(".db")),
    [],
  );
});

/** Exports while `interfere` runs between the export's snapshot and the saving of its changes. */
async function exportWithInterference(machine, interfere) {
  const context = machine.createContext();
  const projects = await context.read(listAllProjects);
  let readCount = 0;
  const read = async (callback) => {
    const result = await context.read(callback);
    if (readCount++ === 0) await interfere();
    return result;
  };
  const file = `${machine.root}/interrupted.json`;
  await exportProjects({ paths: context.paths, write: context.write, read }, { projects, file, includesFiles: false });
  return { file, readCount };
}

Deno.test("an edit made during an export follows from its bundle", async () => {
  await using ann = await createMachineWithTasks();
  await using bob = await ann.createReplica();
  await ann.updateTask(1, "--title Exported");
  const { file, readCount } = await exportWithInterference(ann, () => ann.updateTask(1, "--title A"));
  await bob.runJson(`import ${file}`);
  assert.deepEqual([readCount, (await bob.getTask(1)).title], [1, "Exported"]);
  assert.deepEqual([(await bob.importFrom(ann)).conflicts, (await bob.getTask(1)).title], [[], "A"]);
});

Deno.test("an export starts again if another process logs one of its rows meanwhile", async () => {
  await using ann = await createMachineWithTasks();
  await using bob = await ann.createReplica();
  await ann.updateTask(1, "--title First");
  const { file } = await exportWithInterference(ann, async () => {
    await ann.updateTask(1, "--title Second");
    await ann.exportBundle();
  });
  await bob.runJson(`import ${file}`);
  assert.deepEqual((await bob.importFrom(ann)).conflicts, []);
  const { title, revision } = await bob.getTask(1);
  assert.deepEqual([title, revision], ["Second", 3]);
});

Deno.test("an export does not save a secret that is erased meanwhile", async () => {
  await using ann = await createMachineWithTasks();
  await ann.updateTask(1, "--description 'Log in with tangerine-walrus'");
  const erase = () => eraseSecret(ann.createContext(), "tangerine-walrus", false);
  const { file } = await exportWithInterference(ann, erase);
  assert.doesNotMatch(Deno.readTextFileSync(file) + ann.db.values("SELECT content FROM sync_changes"), /tangerine/);
});

Deno.test("events need no log until a task that they mention is renumbered", async () => {
  await using ann = await createMachineWithTasks();
  await using bob = await ann.createReplica();
  await using cat = await ann.createReplica("cat");
  await ann.runJson("task create --title Older");
  await bob.runJson("task create --title Newer");
  await bob.runJson("task comment 1 --body 'See #4'");
  await cat.importFrom(bob);
  const countLoggedEvents = ({ db }) => db.value("SELECT count(*) FROM sync_changes WHERE table_name = 'events'");
  assert.deepEqual([ann, bob, cat].map(countLoggedEvents), [0, 0, 0]);
  await cat.importFrom(ann);
  await ann.importFrom(bob);
  for (const machine of [ann, cat]) assert.equal((await machine.getTask(1)).events.at(-1).body, "See #5");
});

Deno.test("a bundle erases a secret from the events that it had brought earlier", async () => {
  await using ann = await createMachineWithTasks();
  for (const number of [1, 2, 3]) await ann.runJson(`task comment ${number} --body 'Use mandarin-otter'`);
  await using bob = await ann.createReplica();
  // `secret erase` would also make this process, and so Bob, mask it.
  await ann.createContext().write((tx) => {
    const eraser = new SecretEraser("mandarin-otter");
    eraseFromLog(tx, (text) => eraser.eraseText(text));
    eraseFromRows(tx.db, eraser);
  });
  await bob.importFrom(ann);
  assert.doesNotMatch(await bob.exportBundle(), /mandarin/);
});
