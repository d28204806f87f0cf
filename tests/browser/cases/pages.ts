import assert from "node:assert/strict";
import { getPages } from "../../../tasks/showcase/pages.ts";
import { assertAccessible, defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest("every page is accessible in both themes and fits a narrow viewport", async (t) => {
  for (const [name, [path, readySelector]] of Object.entries(getPages(t.scenario))) {
    await t.page.setViewportSize({ width: 1280, height: 800 });
    await t.page.emulateMedia({ colorScheme: "light" });
    await t.openPage(path, readySelector);
    await assertAccessible(t.page);
    await t.page.emulateMedia({ colorScheme: "dark" });
    await assertAccessible(t.page, ["color-contrast"]);
    await t.page.setViewportSize({ width: 380, height: 800 });
    assert.equal(await t.page.locator(".page-body").evaluate((body) => body.scrollWidth - body.clientWidth), 0, name);
  }
});

defineBrowserTest("each attention item on the overview links to its page", async ({ page, openPage, waitForText }) => {
  const destinations = {
    "Failing check": "Not proven yet",
    "Needs a merchant account": "Unblock",
    "checks overridden": "Only prose",
    "A return can bring back": "Promote",
  };
  await openPage("/");
  for (const [itemLabel, text] of Object.entries(destinations)) {
    await page.getByRole("region", { name: "Needs you" }).getByText(itemLabel).click();
    await waitForText(text);
    await page.goBack();
  }
});

defineBrowserTest(
  "the code page supports search, graph navigation and index rebuild",
  async ({ page, openPage, waitForText, clickButton }) => {
    await openPage(`${PROJECT_PATH}/code`);
    await page.getByLabel("Search the code").fill("discountFor");
    await page.getByRole("link", { name: /discounts\.ts.*discountFor/ }).click();
    await page.locator(".diagram").getByText("orderTotal").click();
    await waitForText("chargeOrder", ".diagram");
    await page.getByRole("link", { name: "Index" }).click();
    await clickButton("Rebuild");
    await waitForText("Rebuilt the index");
  },
);

defineBrowserTest("empty and not-found pages display a hint", async ({ openPage, waitForText }) => {
  await openPage("/projects/billing-api/knowledge", "text=Agents save what took effort");
  await openPage("/projects/billing-api/tasks?view=graph", "text=istok task dependency add");
  await openPage("/projects/gone/tasks", "text=There is no page at this URL");
  await openPage(`${PROJECT_PATH}/tasks/999`, "text=There is no task 999");
  await waitForText("the task list", ".hint");
}, { expectedStatus: 404 });
