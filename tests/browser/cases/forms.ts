import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "a form has the server's defaults and every argument of its operation",
  async ({ page, openPage, waitForText, clickButton, runAsOwner }) => {
    await openPage(`${PROJECT_PATH}/context`, "a.row");
    await clickButton("New record");
    await page.getByLabel("Supersedes").waitFor();
    assert.deepEqual([
      await page.getByLabel("Kind").inputValue(),
      await page.getByLabel("Delivery", { exact: true }).last().inputValue(),
    ], ["note", "ranked"]);
    await page.getByLabel("Kind").selectOption("Instruction");
    await page.locator("dialog option:checked", { hasText: "In every claim" }).waitFor({ state: "attached" });
    await page.getByLabel("Title").fill("The staging password hint");
    await page.getByLabel("Private").check();
    await clickButton("Add record");
    const row = page.getByRole("link", { name: /staging password/ });
    assert.match(await row.innerText(), /Private\s+On request/);
    const [record] = (await runAsOwner("context search staging")).records;
    assert.deepEqual([record.private, record.delivery], [true, "always"]);

    await runAsOwner("context disable", record.id);
    await page.getByLabel("Search records").fill("stagi");
    await page.waitForFunction(() => document.querySelectorAll("[data-row]").length === 1);
    await waitForText("Disabled", ".row");
  },
);

defineBrowserTest(
  "an error appears beside its field, in the form's words",
  async ({ page, openPage, waitForText, clickButton }) => {
    await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
    await clickButton("New task");
    const getFieldError = (label) =>
      page.locator(".field", { has: page.getByLabel(label) }).getByRole("alert").innerText();
    await page.getByLabel("Title").fill("x".repeat(1001));
    await clickButton("Create task");
    assert.match(await getFieldError("Title"), /^Title is over the limit of 1000 characters/);
    await page.getByLabel("Title").fill("Wait for two");
    await page.getByLabel("Waits for").fill("11, 999");
    await clickButton("Create task");
    assert.equal(await getFieldError("Waits for"), "There is no task 999 in this project. See the task list.");
    await page.getByLabel("Waits for").fill("11, 12");
    await clickButton("Create task");
    await waitForText("Waits for #11, #12");
  },
  { expectedStatus: [404, 413] },
);

defineBrowserTest(
  "a restored draft is marked, and its other fields show the stored values",
  async ({ page, openPage, waitForText, clickButton, runAsOwner, createTask }) => {
    const { number, path, loadTask } = await createTask("Old title");
    await openPage(path, "h2");
    await clickButton("Edit");
    await page.getByLabel("Description").fill("Drafted");
    await page.keyboard.press("Escape");
    await runAsOwner(`task update ${number} --expected-revision 1 --title`, "New title");
    await waitForText("New title", "h2");
    await clickButton("Edit");
    assert.equal(await page.getByLabel("Title").inputValue(), "New title");
    assert.match(await page.locator(".field", { hasText: "Not saved yet" }).innerText(), /^Description/);
    await clickButton("Save");
    await waitForText("Drafted", ".markdown");
    const { title, description } = await loadTask();
    assert.deepEqual([title, description], ["New title", "Drafted"]);
  },
);

defineBrowserTest(
  "a task offers the transitions that the server allows, and names their outcome",
  async ({ page, openPage, waitForText, clickButton, runAsOwner, createTask }) => {
    const { number, path } = await createTask("Waits twice", "--blocked-by", "11");
    await openPage(path, "h2");
    await clickButton("Block");
    await page.getByLabel("Reason").fill("Needs a lawyer");
    await clickButton("Block task");
    await page.locator("button:focus", { hasText: "Unblock" }).click();
    await waitForText("It stays blocked while it waits for #11", "dialog");
    await page.keyboard.press("Escape");
    await runAsOwner(`task delete ${number}`);
    await waitForText("Restore");
    assert.deepEqual(await page.locator(".page-header button").allInnerTexts(), ["Restore"]);
  },
);
