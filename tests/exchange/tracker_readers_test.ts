import assert from "node:assert/strict";
import { detectFormat } from "../../src/importers/detect_format.ts";
import { TempTree } from "../support/tree.ts";
import { Machine } from "./machine.ts";
import { createLink, formatMarkdown, toJsonLines } from "./samples.ts";

async function readTracker(files, path = "") {
  using tree = TempTree.createDirectory(files);
  return (await detectFormat(path ? tree.getPath(path) : tree.root)).tracker;
}

const listBlockers = ({ links }) => links.filter(({ type }) => type === "blocks").map(({ name }) => name);
const getBlockersByTitle = ({ tasks }) => Object.fromEntries(tasks.map((task) => [task.title, listBlockers(task)]));

Deno.test("Backlog.md: a hand-written title is kept as it reads", async () => {
  const titles = {
    "Cart: keep the coupon": "Cart: keep the coupon",
    "'Show the buyer's name'": "Show the buyer's name",
    '"Say "hi" twice"': 'Say "hi" twice',
    '"Quoted" start': '"Quoted" start',
    "'Refund $150 or $&'": "Refund $150 or $&",
    "Fix #12 # a comment": "Fix #12",
    "[WIP]": "[WIP]",
    "`total` is *wrong*": "`total` is *wrong*",
    "@ann: look\n  at this": "@ann: look at this",
    ">-\n  Folded\n  text": "Folded text",
    "\n  text: B": "text: B",
    "": "From the name",
  };
  const files = Object.keys(titles).map((title, index) => [
    `backlog/tasks/task-${index} - From the name.md`,
    formatMarkdown(`title: ${title}\nstatus: Done`),
  ]);
  const { tasks, warnings } = await readTracker(Object.fromEntries(files));
  assert.deepEqual(
    tasks.map(({ name, title, outcome }) => [name, title, outcome]),
    Object.values(titles).map((title, index) => [`TASK-${index}`, title, "done"]),
  );
  assert.deepEqual(warnings, []);
});

Deno.test("Backlog.md: loose lists, aliases, tabs and unclosed front matter are read", async () => {
  const { tasks } = await readTracker({
    "backlog/config.yml": "project_name: Shop: web\nstatuses: [To Do, Won't Do, Shipped]",
    "backlog/tasks/1.md": formatMarkdown("id: 1\nid: 1\nlabels: [@ui, 'a, b']\ndependencies: task-2, task-3"),
    "backlog/tasks/2.md": formatMarkdown("id: 2\nlabels:\n  - area: cart\nassignee: &x [a]\nreporter: *x"),
    "backlog/tasks/3.md": "---yaml\nid: 3\nstatus:Shipped\nlabels:\n\t- ui\n\t- api\n\n## Description\n\nText",
  });
  assert.deepEqual(tasks.map(({ labels }) => labels), [["@ui", "a, b"], ["area: cart"], ["ui", "api"]]);
  assert.deepEqual(listBlockers(tasks[0]), ["TASK-2", "TASK-3"]);
  assert.deepEqual([tasks[1].author, tasks[2].outcome, tasks[2].description], ["a", "done", "Text"]);
});

Deno.test("Backlog.md: an oversized file, invalid bytes or a malformed page do not fail the import", async () => {
  const { tasks, warnings } = await readTracker({
    "backlog/tasks/1.md": `${formatMarkdown("id: 1\ntitle: Huge")}${"x".repeat(1_100_000)}`,
    "backlog/tasks/2.md": Uint8Array.from(formatMarkdown("id: 2\ntitle: Caf\xe9"), (text) => text.charCodeAt(0)),
    "backlog/tasks/3.md": formatMarkdown(`id: 3\ntitle: ${"x".repeat(1200)}`),
    "backlog/docs/1.md": formatMarkdown("id: 1\nid: 2"),
  });
  assert.deepEqual(tasks.map(({ title }) => title), ["Caf\uFFFD", `${"x".repeat(999)}…`]);
  assert.deepEqual(tasks[1].extras, [["title", "x".repeat(1200)]]);
  assert.match(warnings.join("\n"), /^Skipped .*tasks\/1\.md.*1 MiB.*\n.*2\.md is not UTF-8.*\nSkipped .*docs\/1\.md/);
});

Deno.test("a failed import names every bad file and record", async () => {
  const conflict = formatMarkdown("id: 1\n<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> side");
  const backlog = {
    "backlog/tasks/a.md": conflict,
    "backlog/tasks/b.md": formatMarkdown("id: 2"),
    "backlog/tasks/c.md": conflict,
  };
  await assert.rejects(readTracker(backlog), {
    code: "invalid_argument",
    message: /2 errors.*\n.*a\.md:\d.*\n.*c\.md:\d/,
  });
  await assert.rejects(readTracker({ "issues.jsonl": '{"id":"a"}\n{"id":"b","title":"B"}\n{"id":' }), {
    message: /jsonl:1: .*\n.*jsonl:3: /,
  });
  await assert.rejects(readTracker({ "tasks.json": '{"tasks":[\n{"id":1},\n{"title":"B"}]}' }), {
    message: /json:2: .*\n.*json:3: /,
  });
});

Deno.test("Beads: a header line and an envelope do not change the result", async () => {
  const issues = [{ id: "a", title: "A", status: "closed", closed_at: "2026-03-02T10:00:00.123456789-05:00" }];
  const expected = await readTracker({ data: toJsonLines(issues) }, "data");
  assert.equal(expected.tasks[0].closed_at, "2026-03-02T15:00:00.123Z");
  for (
    const data of [
      toJsonLines([{ _schema: "beads-jsonl/1", _sort: "stable-v1" }, ...issues]),
      JSON.stringify({ schema_version: 1, data: issues }),
      JSON.stringify({ data: issues, schema_version: 1 }, null, 2),
      JSON.stringify({ schema_version: 1, data: issues[0] }, null, 2),
      JSON.stringify({ schema_version: 1, ...issues[0] }, null, 2),
    ]
  ) assert.deepEqual(await readTracker({ data }, "data"), expected, data);
});

Deno.test("Beads: conditional blockers, gates and a parent's blockers become blockers", async () => {
  const createIssue = (id, dependencies = [], status = "open") => ({ id, title: id, status, dependencies });
  const createGate = (metadata) => [{ ...createLink("epic", "waits-for"), metadata: JSON.stringify(metadata) }];
  const issues = [
    createIssue("design"),
    createIssue("epic", [createLink("design")]),
    createIssue("first", [createLink("epic", "parent-child")], "closed"),
    createIssue("second", [createLink("epic", "parent-child")]),
    createIssue("fallback", [createLink("design", "conditional-blocks")]),
    createIssue("all", createGate({})),
    createIssue("any", createGate({ gate: "any-children" })),
    createIssue("also", createGate({ gate: "any-children", also_blocks: true })),
  ];
  assert.deepEqual(getBlockersByTitle(await readTracker({ "issues.jsonl": toJsonLines(issues) })), {
    ...{ design: [], epic: ["design"], first: [], second: ["design"], fallback: ["design"] },
    ...{ all: ["first", "second"], any: [], also: ["epic"] },
  });
});

Deno.test("Beads: a task is blocked while its defer_until is in the future", async () => {
  await using ann = await Machine.createWithProject();
  const importWithDate = async (defer_until) => {
    ann.write({ ".beads/issues.jsonl": toJsonLines([{ id: "a", title: "A", defer_until }]) });
    await ann.runJson("import");
    return (await ann.getTask(1)).state;
  };
  assert.equal(await importWithDate("2999-01-01T00:00:00Z"), "blocked");
  assert.equal(await importWithDate("2020-01-01T00:00:00Z"), "ready");
});

Deno.test("Task Master: a subtask's plain dependency is a sibling, or else a top-level task", async () => {
  const subtasks = [
    { id: "2.1", title: "Fields", dependencies: [1] },
    { id: 2, title: "Errors", dependencies: [1, "11", "2.3"] },
    { id: 3, description: "Hints\nfor each field" },
  ];
  const tasks = [{ id: 1, title: "Theme" }, { id: 2, title: "Forms", subtasks }, { id: 11, title: "Schema" }];
  assert.deepEqual(getBlockersByTitle(await readTracker({ "tasks.json": JSON.stringify({ tasks }) })), {
    ...{ Theme: [], Forms: [], Schema: [], Hints: [] },
    ...{ Fields: ["master/1"], Errors: ["master/2.1", "master/11", "master/2.3"] },
  });
});

Deno.test("typed keywords and unambiguous dates are understood, and a NUL character is replaced", async () => {
  const dates = ["2026-03-01T12:30:00+0200", "2026/3/1 10:30", "1 Mar 2026 10:30", "March 1, 2026 10:30", "01/03/2026"];
  const issues = dates.map((created_at, id) => ({
    id,
    title: "A\0",
    status: "Ｃlosed.",
    priority: "High.",
    created_at,
  }));
  const { tasks } = await readTracker({ "issues.jsonl": toJsonLines(issues) });
  assert.deepEqual([tasks[0].title, tasks[0].outcome, tasks[0].priority], ["A\uFFFD", "done", 1]);
  assert.deepEqual(tasks.map(({ created_at }) => created_at), [
    ...Array(4).fill("2026-03-01T10:30:00.000Z"),
    undefined,
  ]);
  assert.deepEqual(tasks[4].extras, [["created_at", "01/03/2026"]]);
});

Deno.test("GitHub: an array, JSON Lines and a single issue give the same result", async () => {
  const issues = [1, 2].map((number) => ({ body: "x".repeat(5000), number, title: "A", labels: ["bug"] }));
  const { tasks } = await readTracker({ data: JSON.stringify(issues) }, "data");
  assert.deepEqual(tasks.map(({ name, labels }) => [name, labels]), [["#1", ["bug"]], ["#2", ["bug"]]]);
  assert.deepEqual((await readTracker({ data: toJsonLines(issues) }, "data")).tasks, tasks);
  assert.deepEqual((await readTracker({ data: JSON.stringify(issues[0]) }, "data")).tasks, [tasks[0]]);
});
