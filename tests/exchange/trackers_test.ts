import assert from "node:assert/strict";
import { Machine } from "./machine.ts";
import { BACKLOG, createLink, formatMarkdown, ISSUES, TAGGED_TASKS, toJsonLines } from "./samples.ts";

const BEADS = ".beads/issues.jsonl";
const TASK_MASTER = ".taskmaster/tasks/tasks.json";

async function createMachineWithImport(files) {
  const machine = await Machine.createWithProject();
  machine.write(files);
  machine.report = await machine.runJson("import");
  return machine;
}

async function listTaskSummaries(machine) {
  const rows = [];
  for (const number of machine.db.values("SELECT number FROM tasks ORDER BY number")) {
    const { title, state, priority, parent, blockers } = await machine.getTask(number);
    rows.push([title, state, priority, parent, blockers]);
  }
  return rows;
}

Deno.test("Beads: states, links, comments and memories are imported, with evidence level imported for closed tasks", async () => {
  await using ann = await createMachineWithImport({ [BEADS]: toJsonLines(ISSUES) });
  assert.deepEqual(await listTaskSummaries(ann), [
    ["Checkout", "ready", 0, null, []],
    ["Cart", "done", 2, 1, []],
    ["Pay", "blocked", 2, null, [2, 4]],
    ["Tax", "blocked", 2, null, []],
  ]);
  assert.deepEqual(ann.report.added, { tasks: 4, dependencies: 2, parents: 1, comments: 1, records: 1 });
  assert.deepEqual(ann.report.skipped, { tombstones: 1 });
  assert.equal((await ann.getTask(1)).created_at, "2026-03-01T08:00:00.000Z");
  assert.deepEqual((await ann.getTask(2)).evidence, { level: "imported", commands: [] });
  for (const [query, number] of [["refunds", 3], ["shipped", 2], ["sh-4", 4]]) {
    assert.equal((await ann.runJson(`task search ${query}`)).tasks[0].number, number);
  }
  assert.equal((await ann.runJson("context search cents")).records[0].title, "money");
});

Deno.test("unmapped fields and link types are kept in the notes and counted", async () => {
  await using ann = await createMachineWithImport({ [BEADS]: toJsonLines(ISSUES) });
  assert.equal(
    (await ann.getTask(3)).notes,
    "## Design\n\nOne form\n\n## From Beads\n\n- estimated_minutes: 45\n- status: in_progress\n- discovered-from: sh-1",
  );
  assert.deepEqual(ann.report.kept_in_notes, {
    fields: { issue_type: 1, estimated_minutes: 1, status: 1 },
    links: { "discovered-from": 1 },
  });
});

Deno.test("cycles, dangling links and repeated IDs are reported, and the rest is imported", async () => {
  await using ann = await createMachineWithImport({
    [BEADS]: toJsonLines([
      {
        id: "a",
        title: "A",
        dependencies: [
          createLink("b"),
          createLink("a"),
          createLink("b", "parent-child"),
          createLink("c", "parent-child"),
        ],
      },
      { id: "b", title: "B", dependencies: [createLink("a"), createLink("nowhere")] },
      { id: "c", title: "C", updated_at: "2026-02-01T00:00:00Z", priority: 1 },
      { id: "c", title: "C", updated_at: "2026-01-01T00:00:00Z", priority: 3 },
      { id: "b", title: "Another B" },
    ]),
  });
  assert.deepEqual(ann.report.added, { tasks: 4, dependencies: 1, parents: 1 });
  assert.deepEqual(ann.report.kept_in_notes.links, { cyclic: 2, dangling: 1, "second parent": 1 });
  assert.equal(ann.report.warnings.length, 6);
  assert.match((await ann.getTask(2)).notes, /waits for nowhere, which is not in the source/);
  assert.equal((await ann.getTask(3)).priority, 1);
  assert.deepEqual((await ann.runJson("import")).added, { tasks: 0 });
});

Deno.test("a repeated import adds only new items and reverts no local change", async () => {
  await using ann = await createMachineWithImport({ [BEADS]: toJsonLines(ISSUES) });
  await ann.runJson("task update 3 --title 'Pay by card' --expected-revision 1");
  await ann.runJson("task dependency remove 3 --blocker 4");
  await ann.runJson("task reopen 2");
  const before = await ann.exportBundle();
  assert.deepEqual((await ann.runJson("import")).warnings, []);
  assert.equal(await ann.exportBundle(), before);

  const updatedIssues = structuredClone(ISSUES);
  updatedIssues[0].status = "closed";
  updatedIssues[2].comments.push({ author: "lee", text: "And vouchers" });
  updatedIssues[2].dependencies.push(createLink("sh-6"));
  ann.write({ [BEADS]: toJsonLines([{ id: "sh-6", title: "Vouchers" }, ...updatedIssues]) });
  const { added, updated, warnings } = await ann.runJson("import");
  assert.deepEqual([added, updated, warnings], [{ tasks: 1, comments: 1, dependencies: 1 }, { tasks: 1 }, []]);
  assert.deepEqual((await listTaskSummaries(ann))[2], ["Pay by card", "blocked", 2, null, [2, 5]]);
});

Deno.test("a task later closed in the source is closed once, unless it has a local run", async () => {
  const buildIssueFiles = (...statuses) => ({
    [BEADS]: toJsonLines(statuses.map((status, index) => ({ id: `sh-${index + 1}`, title: "Cart", status }))),
  });
  await using ann = await createMachineWithImport(buildIssueFiles("deferred", "open"));
  await ann.runJson("task claim 2 --without-retrieval --override-reason None");
  await using bob = await ann.createReplica();
  ann.write(buildIssueFiles("closed", "closed"));
  assert.deepEqual((await ann.runJson("import")).warnings, ["sh-2 is now done in the source; #2 was left as it is."]);
  assert.deepEqual((await bob.importFrom(ann)).conflicts, []);
  for (const machine of [ann, bob]) {
    const { state, evidence, blocked_reason } = await machine.getTask(1);
    assert.deepEqual([state, evidence.level, blocked_reason], ["done", "imported", null]);
  }
  await ann.runJson("task reopen 1");
  await ann.runJson("import");
  assert.deepEqual([(await ann.getTask(1)).state, (await ann.getTask(2)).state], ["ready", "in_progress"]);
});

Deno.test("Beads' issues are also read from one JSON array", async () => {
  await using ann = await createMachineWithImport({ [BEADS]: toJsonLines(ISSUES) });
  ann.write({ "list.json": JSON.stringify(ISSUES, null, 2) });
  assert.equal((await ann.runJson("import list.json")).unchanged.tasks, 4);
});

Deno.test("two machines that import one tracker get the same tasks", async () => {
  await using ann = await Machine.createWithProject();
  await using bob = await ann.createReplica();
  for (const machine of [ann, bob]) {
    machine.write({ [BEADS]: toJsonLines(ISSUES.map((issue) => ({ ...issue, created_at: "2026-01-01" }))) });
    await machine.runJson("import");
  }
  const { added, conflicts } = await ann.importFrom(bob);
  assert.deepEqual([added, conflicts], [{ tasks: 0 }, []]);
});

Deno.test("Task Master: tags, subtasks and all three dependency forms are imported", async () => {
  await using ann = await createMachineWithImport({ [TASK_MASTER]: JSON.stringify(TAGGED_TASKS) });
  assert.deepEqual(await listTaskSummaries(ann), [
    ["Cart", "done", 1, null, []],
    ["Pay", "ready", 3, null, [1]],
    ["Form", "ready", 3, 2, []],
    ["Cards", "blocked", 3, 2, [3]],
    ["Receipt", "cancelled", 3, 2, [4, 6]],
    ["Mail", "blocked", 2, null, []],
    ["App", "ready", 2, null, []],
  ]);
  assert.deepEqual((await ann.getTask(7)).labels, ["mobile"]);
  assert.deepEqual(ann.report.kept_in_notes, { fields: { complexity: 1, status: 2 }, links: { dangling: 1 } });
  ann.write({ "old.json": JSON.stringify(TAGGED_TASKS.master) });
  assert.deepEqual((await ann.runJson("import old.json")).added, { tasks: 0 });
});

Deno.test("Backlog.md: directories, ID variants, sections, decisions and documents are imported", async () => {
  await using ann = await createMachineWithImport(BACKLOG);
  assert.deepEqual(await listTaskSummaries(ann), [
    ["Pay: cards", "blocked", 1, null, [3]],
    ["Form", "done", 2, 1, []],
    ["Bank", "ready", 2, 1, []],
    ["Cart", "done", 2, null, []],
    ["Gifts", "blocked", 2, null, []],
    ["Old idea", "cancelled", 2, null, []],
  ]);
  const pay = await ann.getTask(1);
  assert.deepEqual([pay.description, pay.acceptance_criteria], ["Take cards.\n## Not a section", "- [ ] #1 It pays"]);
  assert.match(pay.notes, /^## Implementation Plan\n\n```md\n## Nor this\n```\n\n.*assignee: @kim.*touch ran/s);
  assert.deepEqual([pay.created_by, pay.created_at], ["@lee", "2026-03-01T10:30:00.000Z"]);
  assert.deepEqual([pay.events[1].actor_name, pay.events[1].body], ["@kim", "Mind the refunds"]);
  assert.deepEqual([ann.report.added.records, ann.report.added.knowledge, ann.report.warnings.length], [1, 1, 1]);

  Deno.renameSync(`${ann.repo}/backlog/tasks/back-7.1 - Form.md`, `${ann.repo}/backlog/completed/back-7.1 - Form.md`);
  assert.deepEqual((await ann.runJson("import backlog")).added, { tasks: 0 });
});

const KNOWN_WORDS =
  /\b(id|title|status|priority|dependencies|labels|type|tasks|subtasks|testStrategy|parent_task_id|depends_on_id|open|closed|done|pending|deferred|in.progress|To Do|high|low|blocks|parent-child|tombstone|task-|Description|Acceptance Criteria)(?=[":\n\d])/gi;

const TEXT_TRANSFORMS = {
  "a byte order mark": (text) => `\uFEFF${text}`,
  "CRLF": (text) => text.replaceAll("\n", "\r\n").replaceAll("\\n", "\\r\\n"),
  "empty lines": (text) => `\n \n${text.replace(/^(id:.*|.*[},])\n/gm, "$&\n")}\n\n`,
  "capital letters": (text) => text.replace(KNOWN_WORDS, (word) => word.toUpperCase()),
};

const SAMPLES = {
  "Beads": { [BEADS]: toJsonLines(ISSUES) },
  "Task Master": { [TASK_MASTER]: JSON.stringify(TAGGED_TASKS, null, 2) },
  "Backlog.md": BACKLOG,
};

for (const [tracker, files] of Object.entries(SAMPLES)) {
  Deno.test(`${tracker}: a BOM, CRLF, blank lines and letter case do not change the import result`, async () => {
    const importWithTransform = async (transform) => {
      await using ann = await createMachineWithImport(
        Object.fromEntries(Object.entries(files).map(([path, text]) => [path, transform(text)])),
      );
      const texts = ann.db.all("SELECT description, acceptance_criteria, notes, labels, origin FROM tasks");
      return [
        { ...ann.report, projects: [] },
        await listTaskSummaries(ann),
        texts,
        ann.db.values("SELECT body FROM events"),
      ];
    };
    const expected = await importWithTransform((text) => text);
    for (const [name, transform] of Object.entries(TEXT_TRANSFORMS)) {
      assert.deepEqual(await importWithTransform(transform), expected, name);
    }
  });
}

Deno.test("a malformed file is rejected with its name and line, and changes nothing", async () => {
  await using ann = await Machine.createWithProject();
  const validLines = toJsonLines(ISSUES.slice(0, 2));
  const buildTasksJson = (second) => `{"tasks": [\n{"id": 1, "title": "A"},\n${second}\n]}`;
  const cases = [
    ["a.jsonl", `${validLines}\n{"id": "x", "title": `, 4],
    ["a.jsonl", `${validLines}{"id": "x"}`, 3],
    ["a.jsonl", `${validLines}[1]`, 3],
    ["a.jsonl", `${validLines}{"id": "x", "title": ["A"]}`, 3],
    ["a.jsonl", `${validLines}{"id": "x", "title": "A", "dependencies": "y"}`, 3],
    [
      "a.jsonl",
      Uint8Array.from(`${validLines}{"id": "x", "title": "caf\xe9"}`, (character) => character.charCodeAt(0)),
      3,
    ],
    ["a.jsonl", `${validLines}{"id": "x", "title": "${"x".repeat(1001)}"}`, 3, "limit_exceeded"],
    ["tasks.json", buildTasksJson('{"id": 2, "title": B}'), 3],
    ["tasks.json", buildTasksJson('{"id": 2,\n"title": {"text": "B"}}'), 4],
    ["tasks.json", buildTasksJson('{"id": 2, "title": "B", "subtasks": [\n\n{"id": 1}]}'), 5],
    ["backlog/tasks/b.md", formatMarkdown("id: 2\ntitle: B\nlabels: a: b"), 4],
    ["backlog/tasks/b.md", formatMarkdown("id: 2\ndependencies:\n  text: B"), 3],
    ["backlog/tasks/b.md", "---\nid: 2\nid: 3\n", 3],
    ["notes.txt", "Buy milk", 1],
    ["deep.json", "[".repeat(100_000), 1],
  ];
  ann.write({ "backlog/tasks/a.md": formatMarkdown("id: 1\ntitle: A") });
  for (const [path, content, line, code = "invalid_argument"] of cases) {
    ann.write({ [path]: content });
    const { message } = await ann.expectError(`import ${path.split("/")[0]}`, code);
    assert.ok(message.includes(`${path}:${line}:`), message);
  }
  assert.equal((await ann.runJson("task list")).total, 0);
});

Deno.test("a directory must contain exactly one tracker", async () => {
  await using ann = await Machine.createWithProject();
  await ann.expectError("import", "invalid_argument");
  await ann.expectError("import missing.json", "not_found");
  ann.write({
    "backlog.config.yml": "backlog_directory: plan\n",
    "plan/tasks/a.md": formatMarkdown("id: 1\ntitle: A"),
  });
  assert.equal((await ann.runJson("import --dry-run")).added.tasks, 1);
  ann.write(SAMPLES.Beads);
  assert.match((await ann.expectError("import", "invalid_argument")).hint, /issues\.jsonl.* or .*plan/);
  assert.equal((await ann.runJson("import .beads")).added.tasks, 4);
});
