import assert from "node:assert/strict";
import { getTaskNumbers } from "../support/fixtures.ts";
import { asActor, Sandbox } from "../support/sandbox.ts";

/** Creates a project with one task per element of `tasks`, each a title followed by `task create` flags. */
async function createSandboxWithTasks(...tasks) {
  const sandbox = await Sandbox.createProject();
  for (const flags of tasks) await sandbox.runJson(`task create --title ${flags}`);
  return Object.assign(sandbox, {
    listTaskNumbers: async (command) => getTaskNumbers((await sandbox.runJson(command)).tasks),
  });
}

Deno.test("the ready queue is ordered by priority and age, and lists support filters and pagination", async () => {
  await using sandbox = await createSandboxWithTasks(
    "Epic --label web",
    "Part --parent 1 --label web --label Bug",
    "Urgent --priority 0 --blocked-by 2",
    "Soon --priority high",
  );
  assert.deepEqual(await sandbox.listTaskNumbers("task ready"), [4, 1, 2]);
  assert.deepEqual(await sandbox.listTaskNumbers("task list --label WEB --label bug"), [2]);
  const { tasks, total } = await sandbox.runJson("task list --limit 2 --offset 2");
  assert.deepEqual([getTaskNumbers(tasks), total], [[2, 3], 4]);
  assert.deepEqual((await sandbox.expectError("task claim 3", "task_not_ready")).details.blockers, [2]);

  await sandbox.runJson("task cancel 2 --reason Needless");
  assert.equal((await sandbox.runJson("task start --next")).task.number, 3);
  await sandbox.runJson("task reopen 2");
  assert.deepEqual(await sandbox.listTaskNumbers("task list --state blocked --state done"), [3]);
  const { dependents, task } = await sandbox.runJson("task show 2");
  assert.deepEqual([getTaskNumbers(dependents), task.parent], [[3], 1]);
});

Deno.test("a dependency cycle is rejected with its path", async () => {
  await using sandbox = await createSandboxWithTasks("A", "B --blocked-by 1 --parent 1", "C --blocked-by 2");
  const { message } = await sandbox.expectError("task dependency add 1 --blocker 3", "dependency_cycle");
  assert.match(message, /#1 → #3 → #2 → #1/);
  await sandbox.expectError("task dependency add 1 --blocker 1", "dependency_cycle");
  await sandbox.expectError("task update 1 --parent 2", "dependency_cycle");
  await sandbox.runJson("task dependency remove 3 --blocker 2");
  assert.equal((await sandbox.runJson("task dependency add 1 --blocker 3")).task.state, "blocked");
});

Deno.test("replacing text requires the revision and keeps the old text; appending to the history does not require it", async () => {
  await using sandbox = await createSandboxWithTasks("Old --description Before --label a");
  await sandbox.expectError("task update 1 --title New", "invalid_argument");
  await Promise.all(
    ["ana", "bo"].map((name) => sandbox.runJson(`task progress 1 --body ${name}-was-here`, asActor(name))),
  );
  const { task } = await sandbox.runJson("task update 1 --title New --clear description --expected-revision 1");
  assert.deepEqual([task.title, task.description, task.labels, task.revision], ["New", "", ["a"], 2]);
  await sandbox.expectError("task update 1 --title Newer --expected-revision 1", "revision_conflict");
  await sandbox.expectError("task comment 1 --body Late --expected-revision 1", "revision_conflict");

  const { events } = await sandbox.runJson(`task show ${task.id}`);
  const progress = events.filter(({ kind }) => kind === "progress").map(({ actor_name, body }) => [actor_name, body]);
  assert.deepEqual(progress.sort(), [["ana", "ana-was-here"], ["bo", "bo-was-here"]]);
  assert.deepEqual(events.at(-1).data.changes.description, { from: "Before", to: "" });
  assert.deepEqual((await sandbox.runJson("task show 1 --limit 1 --offset 3")).events.map(({ kind }) => kind), [
    "created",
  ]);
});

Deno.test("a deleted task blocks no other task, keeps its number and can be restored", async () => {
  await using sandbox = await createSandboxWithTasks("Gone", "Waiting --blocked-by 1");
  await sandbox.runJson("task delete 1");
  assert.deepEqual(await sandbox.listTaskNumbers("task ready"), [2]);
  assert.match((await sandbox.expectError("task claim 1", "not_found")).hint, /task restore 1/);
  await sandbox.runJson("task restore 1");
  assert.deepEqual(await sandbox.listTaskNumbers("task ready"), [1]);
  await sandbox.expectError("task reopen 1", "invalid_transition");
});

Deno.test("task search finds numbers, unfinished words, and words spread over a title and its comments", async () => {
  await using sandbox = await createSandboxWithTasks(
    '"Deploying the worker"',
    '"Rotate keys"',
    '"Dep 2 of the deployment"',
  );
  await sandbox.runJson('task comment 2 --body "Seen on staging"');
  await sandbox.runJson('task comment 2 --body "And in Safari"');
  const expectedByQuery = {
    "#1": [1],
    "#2": [2, 3],
    "2": [2, 3],
    "#2 rotate": [2],
    "rotate staging safari": [2],
    "rotate worker": [],
    "deployi worke": [1],
    "dep": [3, 1],
    "rotate k": [2],
    "otat": [2],
  };
  for (const [query, numbers] of Object.entries(expectedByQuery)) {
    assert.deepEqual(await sandbox.listTaskNumbers(["task", "search", query]), numbers, query);
  }
});

Deno.test("task search matches text and history in any writing system, and accepts any query", async () => {
  await using sandbox = await createSandboxWithTasks(
    "修复购物车总价错误",
    '"Исправить КОРЗИНУ" --notes parseConfig',
    `"a-b x::y it's src/a.ts C++ NOT"`,
  );
  await sandbox.runJson('task comment 1 --body "Only behind proxies"');
  const expectedByQuery = { "总价": [1], "proxy": [1], "корзину": [2], "config": [2], '"': [], "*": [] };
  for (const punctuatedQuery of ["a-b", "x::y", "it's", "src/a.ts", "C++", "NOT"]) {
    expectedByQuery[punctuatedQuery] = [3];
  }
  for (const [query, numbers] of Object.entries(expectedByQuery)) {
    assert.deepEqual(await sandbox.listTaskNumbers(["task", "search", query]), numbers, query);
  }
});
