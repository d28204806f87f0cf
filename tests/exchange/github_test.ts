import assert from "node:assert/strict";
import { Machine } from "./machine.ts";

const createIssue = (number, title, fields = {}, repository = "acme/shop") => (
  { number, title, state: "OPEN", url: `https://github.com/${repository}/issues/${number}`, ...fields }
);
const createConnection = (...nodes) => ({ nodes, totalCount: nodes.length });
const pickFields = (issues, ...names) =>
  issues.map((issue) => Object.fromEntries(names.map((name) => [name, issue[name] ?? null])));

const EPIC = createIssue(3, "Checkout");
const CART = createIssue(5, "Cart", { state: "CLOSED" });
const ISSUES = [
  createIssue(9, "Gifts", { state: "CLOSED", stateReason: "NOT_PLANNED" }),
  createIssue(8, "Pay", {
    body: "Take cards.\r\nAll of them.",
    stateReason: "",
    closedAt: null,
    author: { id: "U_1", is_bot: false, login: "ann", name: "Ann" },
    labels: [{ id: "LA_1", name: "bug", description: "", color: "d73a4a" }],
    assignees: [{ id: "U_2", login: "bo", name: "" }, { id: "U_3", login: "cy", name: "" }],
    milestone: { number: 1, title: "v1", description: "", dueOn: null },
    comments: [
      { author: { login: "bo" }, body: "Mind refunds", createdAt: "2026-03-01T12:00:00Z", isMinimized: false },
      { author: { login: "spam" }, body: "Buy now", createdAt: "2026-03-02T12:00:00Z", isMinimized: true },
    ],
    parent: EPIC,
    blockedBy: createConnection(CART),
  }),
  { ...CART, stateReason: "COMPLETED", closedAt: "2026-03-02T10:00:00Z" },
  { ...EPIC, parent: null, subIssues: createConnection(CART), blockedBy: createConnection() },
];

function importIssues(machine, issues) {
  machine.write({ "issues.json": JSON.stringify(issues) });
  return machine.runJson("import issues.json");
}

const listStates = (machine) => machine.db.values("SELECT title || ': ' || state FROM tasks ORDER BY number");

Deno.test("GitHub: states, people, labels, comments and links are imported, and a repeat changes nothing", async () => {
  await using ann = await Machine.createWithProject();
  const { added, warnings } = await importIssues(ann, ISSUES);
  assert.deepEqual([added, warnings], [{ tasks: 4, dependencies: 1, parents: 2, comments: 1 }, []]);
  assert.deepEqual(listStates(ann), ["Checkout: ready", "Cart: done", "Pay: ready", "Gifts: cancelled"]);
  const pay = await ann.getTask(3);
  assert.deepEqual(
    [pay.origin, pay.description, pay.labels, pay.assignee, pay.created_by, pay.parent, pay.blockers],
    ["github:acme/shop#8", "Take cards.\nAll of them.", ["bug"], "bo", "ann", 1, [2]],
  );
  assert.match(pay.notes, /- assignees: bo, cy\n- milestone: v1\n- url: .*issues\/8$/);

  const before = await ann.exportBundle();
  for (
    const issues of [
      ISSUES,
      pickFields(ISSUES, "number", "state"),
      pickFields(ISSUES, "title"),
      pickFields(ISSUES, "url"),
    ]
  ) {
    assert.deepEqual((await importIssues(ann, issues)).unchanged.tasks, 4);
  }
  assert.equal(await ann.exportBundle(), before);
});

Deno.test("GitHub: a repeated import updates fields and states, except those changed locally", async () => {
  await using ann = await Machine.createWithProject();
  await importIssues(ann, pickFields(ISSUES, "number", "title", "state"));
  await using bob = await ann.createReplica();
  await ann.runJson("task update 1 --title Mine --expected-revision 1");
  const issues = structuredClone(ISSUES);
  issues[1].title = "Pay by card";
  Object.assign(issues[2], { state: "OPEN", stateReason: "REOPENED" });
  issues[3].title = "Theirs";
  const { added, warnings } = await importIssues(ann, issues);
  assert.equal(added.tasks, 0);
  assert.deepEqual(warnings, ["acme/shop#3 has another title in the source; #1 keeps the local edit."]);
  const expected = ["Mine: ready", "Cart: ready", "Pay by card: blocked", "Gifts: cancelled"];
  assert.deepEqual(listStates(ann), expected);
  assert.deepEqual((await bob.importFrom(ann)).conflicts, []);
  assert.deepEqual(listStates(bob), expected);

  await importIssues(ann, [CART]);
  assert.deepEqual(listStates(ann).slice(1, 3), ["Cart: done", "Pay by card: ready"]);
});

Deno.test("GitHub: an open blocker outside the file blocks a task until a later import links it", async () => {
  await using ann = await Machine.createWithProject();
  const library = createIssue(8, "Release", {}, "acme/library");
  const pay = createIssue(8, "Pay", { blockedBy: createConnection(library, CART) });
  await importIssues(ann, [pay]);
  assert.equal((await ann.getTask(1)).blocked_reason, "Marked as waiting for acme/library#8 in GitHub");
  await importIssues(ann, [library]);
  await importIssues(ann, [pay]);
  const { blocked_reason, blockers, notes } = await ann.getTask(1);
  assert.deepEqual([blocked_reason, blockers], [null, [2]]);
  assert.doesNotMatch(notes, /waits for/);
  await assert.rejects(
    importIssues(ann, pickFields([pay], "number", "title")),
    /may be acme\/shop#8 or acme\/library#8/,
  );
});
