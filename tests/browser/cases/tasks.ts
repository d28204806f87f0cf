import assert from "node:assert/strict";
import { assertAccessible, defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "a task is created from a draft that persists across Escape and a reload",
  async ({ page, openPage, waitForText, runAsOwner }) => {
    await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
    await page.keyboard.press("c");
    await page.keyboard.type("Wrap gifts");
    await page.getByLabel("Labels").fill("gifts, cart, Gifts");
    await page.getByLabel("Priority").selectOption("P1 High");
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
    await page.keyboard.press("c");
    await page.keyboard.press("ControlOrMeta+Enter");
    await waitForText("Wrap gifts", ".task-list");
    const [task] = (await runAsOwner("task list --label gifts")).tasks;
    assert.deepEqual([task.title, task.priority, task.labels], ["Wrap gifts", 1, ["gifts", "cart"]]);
  },
);

defineBrowserTest(
  "a list filtered by URL parameters updates when another process writes",
  async ({ page, openPage, waitForText, createTask }) => {
    await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
    await page.getByLabel("Label", { exact: true }).selectOption("email");
    await page.getByLabel("State").selectOption("Ready");
    await openPage(page.url(), "text=No task matches");
    await createTask("Sign the emails", "--label", "email");
    await waitForText("Sign the emails");
    assert.equal(await page.locator("[data-row]").count(), 1);
  },
);

defineBrowserTest(
  "a revision conflict preserves both the local and the remote edit",
  async ({ page, openPage, waitForText, clickButton, runAsOwner, createTask }) => {
    const { number, path, loadTask } = await createTask("Print labels", "--notes", "Old notes");
    await openPage(path, "h2");
    await clickButton("Edit");
    await page.getByLabel("Description").fill("Mine");
    await page.getByRole("textbox", { name: "Notes" }).fill("");
    await runAsOwner(`task update ${number} --expected-revision 1 --title`, "Print parcel labels");
    await clickButton("Save");
    await waitForText("Mine", ".markdown");
    const merged = await loadTask();
    assert.deepEqual([merged.title, merged.description, merged.notes], ["Print parcel labels", "Mine", ""]);

    await page.keyboard.press("e");
    await page.getByLabel("Description").fill("Mine, again");
    await runAsOwner(`task update ${number} --expected-revision 3 --description Theirs`);
    await clickButton("Save");
    await waitForText("Theirs", ".conflicting-value");
    await page.getByLabel("Description").press("ControlOrMeta+Enter");
    await page.getByRole("button", { name: "Replace with mine", disabled: false }).waitFor();
    assert.equal(await page.getByLabel("Description").inputValue(), "Mine, again");
    assert.equal((await loadTask()).description, "Theirs");
    await clickButton("Replace with mine");
    await waitForText("Mine, again", ".markdown");
  },
  { expectedStatus: 409 },
);

defineBrowserTest(
  "a task is commented on, blocked, unblocked, cancelled and reopened",
  async ({ page, openPage, waitForText, clickButton, createTask }) => {
    const { path, loadTask } = await createTask("Track parcels");
    await openPage(path, "h2");
    await page.getByLabel("Your comment").fill("Ask the **carrier**");
    await clickButton("Comment");
    await waitForText("carrier", ".timeline strong");
    for (
      const [action, state] of [["Block", "blocked"], ["Unblock", "ready"], ["Cancel", "cancelled"], [
        "Reopen",
        "ready",
      ]]
    ) {
      await clickButton(action);
      await page.getByLabel("Reason").fill(`Why: ${action}`);
      await clickButton(`${action} task`);
      await waitForText(`Why: ${action}`, ".timeline");
      assert.equal((await loadTask()).state, state);
    }
  },
);

defineBrowserTest(
  "blockers can be added and removed unless they form a cycle",
  async ({ page, openPage, waitForText, clickButton, createTask }) => {
    const { number, path } = await createTask("Offer vouchers");
    await openPage(path, "h2");
    await clickButton("Add a blocker");
    await page.keyboard.type(`${number}\n`);
    await waitForText("would close the cycle", "dialog");
    await page.locator("dialog input").fill("11");
    await clickButton("Add blocker");
    await page.getByRole("link", { name: "Show in the graph" }).click();
    await page.locator(".diagram").getByText("Offer vouchers").click();
    await clickButton("Stop waiting for #11");
    await waitForText("No other task");
  },
  { expectedStatus: 409 },
);

defineBrowserTest(
  "a card can be dragged to Blocked, and not to Done",
  async ({ page, openPage, waitForText, clickButton, createTask }) => {
    const { loadTask } = await createTask("Rate products", "--label", "dragged");
    await openPage(`${PROJECT_PATH}/tasks?view=board&label=dragged`, ".board-card");
    await page.locator(".board-card").dragTo(page.getByRole("region", { name: "Done" }));
    assert.equal(await page.locator("dialog").count(), 0);
    await page.locator(".board-card").dragTo(page.getByRole("region", { name: "Blocked" }));
    await page.getByLabel("Reason").fill("Needs a design");
    await clickButton("Block task");
    await waitForText("Rate products", "[aria-label=Blocked]");
    assert.equal((await loadTask()).blocked_reason, "Needs a design");
  },
);
