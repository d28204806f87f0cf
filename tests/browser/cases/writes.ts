import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "a write whose response is lost is applied once",
  async ({ page, openPage, waitForText, clickButton, runAsOwner }) => {
    await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
    await page.route("**/task/create", async (route) => (await route.fetch(), route.abort()), { times: 1 });
    await clickButton("New task");
    await page.getByLabel("Title").fill("Only once");
    await page.getByLabel("Labels").fill("once");
    await clickButton("Create task");
    await waitForText("not responding", "dialog");
    await clickButton("Create task");
    await waitForText("Created task", ".toast");
    assert.equal((await runAsOwner("task list --label once")).total, 1);
  },
  { expectedError: /ERR_FAILED/ },
);

defineBrowserTest(
  "text typed while a comment is being sent is kept",
  async ({ page, openPage, waitForText, createTask }) => {
    await openPage((await createTask("Slow comments")).path, "h2");
    const typed = Promise.withResolvers();
    await page.route("**/task/comment", (route) => typed.promise.then(() => route.continue()));
    await page.getByLabel("Your comment").fill("First");
    await page.keyboard.press("ControlOrMeta+Enter");
    await page.keyboard.type(" Second");
    typed.resolve();
    await waitForText("First", ".timeline");
    await page.waitForFunction(() => document.querySelector("textarea").value === "Second");
  },
);

defineBrowserTest("a double click applies one action", async ({ page, openPage, waitForText, runAsOwner }) => {
  const { item } = await runAsOwner("knowledge add Twice");
  await openPage(`${PROJECT_PATH}/knowledge/${item.id}`, "h2");
  await page.getByRole("button", { name: "Promote" }).dblclick({ delay: 100 });
  await waitForText("Promoted", ".toast");
  assert.deepEqual((await runAsOwner("knowledge show", item.id)).history.map(({ action }) => action), [
    "added",
    "promoted",
  ]);
});

defineBrowserTest(
  "Block shows another actor's reason before it replaces it",
  async ({ page, openPage, waitForText, clickButton, runAsOwner, createTask }) => {
    const { number, path, loadTask } = await createTask("Contested");
    await openPage(path, "h2");
    await clickButton("Block");
    await page.getByLabel("Reason").fill("Mine");
    await runAsOwner(`task block ${number} --reason Theirs`);
    await clickButton("Block task");
    await waitForText("Theirs", ".conflicting-value");
    assert.equal((await loadTask()).blocked_reason, "Theirs");
    await clickButton("Replace with mine");
    await waitForText("Mine", ".timeline");
  },
  { expectedStatus: 409 },
);

defineBrowserTest(
  "Abandon asks again if the agent of a stale run has come back",
  async ({ page, openPage, waitForText, clickButton, createProject, environment }) => {
    const { runAsAgent, path } = await createProject("returning", { "README.md": "" });
    await runAsAgent("project config lease_cli 2m");
    const { run } = await runAsAgent("task start --title Return");
    using _offset = environment.shiftClock(3 * 60_000);
    await openPage(`${path}/runs?status=running`, "text=No running runs");
    await openPage(`${path}/runs/${run.id}`, "text=Its lease has expired");
    await clickButton("Abandon");
    await page.getByLabel("Reason").fill("Gone");
    await runAsAgent(`run heartbeat ${run.id} --lease ${run.lease_id}`);
    await clickButton("Abandon run");
    await waitForText("tester holds its lease", "dialog");
    assert.equal((await runAsAgent("run show", run.id)).run.status, "running");
    await clickButton("Abandon run anyway");
    await waitForText("ended a run as abandoned");
  },
  { expectedStatus: 409 },
);

defineBrowserTest(
  "an approved override leaves the overview",
  async ({ page, openPage, waitForText, clickButton, createProject }) => {
    const { runAsAgent } = await createProject("overridden", { "README.md": "" });
    await runAsAgent("task start --title Unproven");
    await runAsAgent("task done 1 --allow-unvalidated --override-reason Trivial --note Done");
    await openPage("/?limit=50");
    const item = page.getByRole("region", { name: "Needs you" }).getByText("Unproven");
    await item.click();
    await waitForText("Trivial");
    await clickButton("Approve");
    await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
    await waitForText("Approved #1", ".toast");
    await page.goBack();
    await waitForText("Failing check");
    await item.waitFor({ state: "detached" });
  },
);
