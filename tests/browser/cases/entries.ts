import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "a record is added, edited, disabled, deleted and restored",
  async ({ page, openPage, waitForText, clickButton, runAsOwner }) => {
    await openPage(`${PROJECT_PATH}/context`, "text=of 8 KiB");
    await clickButton("New record");
    await page.getByLabel("Title").fill("Write dates in UTC");
    await page.getByLabel("Kind").selectOption("Instruction");
    await page.getByLabel("Paths").fill("src/{cart,billing}/**\n");
    await clickButton("Add record");
    await page.getByText("Write dates in UTC").click();
    await clickButton("Edit");
    await page.getByLabel("Delivery").selectOption("When relevant");
    await clickButton("Save");
    await waitForText("When relevant", "aside");
    for (const action of ["Disable", "Delete", "Restore", "Enable"]) await clickButton(action);
    await waitForText("Active");
    const { record, history } = await runAsOwner("context show", page.url().split("/").at(-1));
    assert.deepEqual([record.kind, record.delivery, record.paths], ["instruction", "ranked", [
      "src/{cart,billing}/**",
    ]]);
    assert.deepEqual(history.map(({ action }) => action), [
      "added",
      "updated",
      "disabled",
      "deleted",
      "restored",
      "enabled",
    ]);
  },
);

defineBrowserTest(
  "adding a record that exceeds the budget displays a warning",
  async ({ page, openPage, waitForText, clickButton }) => {
    await openPage("/projects/billing-api/context", "text=No records yet");
    await clickButton("New record");
    await page.getByLabel("Title").fill("Everything");
    await page.getByLabel("Kind").selectOption("Instruction");
    await page.getByLabel("Text", { exact: true }).fill("word ".repeat(2000));
    await clickButton("Add record");
    await waitForText("Every claim will fail", ".toast");
    await waitForText("Every claim fails", "aside");
    await openPage("/");
    await page.getByRole("region", { name: "Needs you" }).getByText("Over budget").click();
    await clickButton("Change: Context records in a claim");
    await page.getByLabel("New size").fill("a lot");
    await clickButton("Save");
    await waitForText("For example: 16KiB", ".field-error");
    await page.getByLabel("New size").fill("12 KiB");
    await clickButton("Save");
    await waitForText("of 12 KiB", "aside");
    await page.locator("[data-row]").click();
    await clickButton("Disable");
    await waitForText("Disabled");
  },
  { expectedStatus: 400 },
);

defineBrowserTest(
  "a draft is written, edited, reviewed and promoted",
  async ({ page, openPage, waitForText, clickButton, runAsOwner }) => {
    await openPage(`${PROJECT_PATH}/knowledge?status=draft`);
    await clickButton("New item");
    await page.getByLabel("Title").fill("Where carts are kept");
    await page.getByLabel("Sources").fill("src/cart/cart.ts\ntask:4");
    await clickButton("Add draft");
    await page.getByText("Where carts are kept").click();
    await clickButton("Edit");
    await page.getByLabel("Summary").fill("In a signed cookie.");
    await clickButton("Save");
    await waitForText("In a signed cookie.", ".markdown");
    await clickButton("Mark as reviewed");
    await waitForText("reviewed it");
    await clickButton("Promote");
    await waitForText("Current");
    const { item } = await runAsOwner("knowledge show", page.url().split("/").at(-1));
    assert.deepEqual([item.status, item.reviewed_by, item.sources.length], ["current", "owner", 2]);
  },
);
