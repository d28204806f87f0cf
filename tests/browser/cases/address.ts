import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "Back restores the filters, the length of a list and the scroll position",
  async ({ page, openPage, waitForText }) => {
    await page.setViewportSize({ width: 1280, height: 200 });
    await openPage(`${PROJECT_PATH}/tasks?limit=1&state=ready`, ".task-list");
    await page.getByRole("button", { name: /Show more/ }).click();
    await page.getByLabel("State").selectOption("Any state");
    await page.getByLabel("Search tasks").pressSequentially("#12");
    await waitForText("Cache shipping rates");
    await page.goBack();
    await page.waitForURL(/tasks$/);
    await page.goBack();
    await page.waitForURL(/limit=51&state=ready$/);
    await page.waitForFunction(() =>
      document.querySelectorAll(".task-list section").length === 1 && document.querySelectorAll("[data-row]").length > 2
    );

    const getScrollTop = () => page.locator(".page-body").evaluate((body) => body.scrollTop);
    await page.locator("[data-row]").last().hover();
    const scrollTop = await getScrollTop();
    assert.ok(scrollTop > 0);
    await page.locator("[data-row]").last().click();
    await waitForText("Timeline");
    await page.reload();
    await page.goBack();
    await page.locator(".task-list").waitFor();
    assert.equal(await getScrollTop(), scrollTop);
  },
);

defineBrowserTest("consecutive G shortcuts each navigate", async ({ page, openPage }) => {
  await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
  for (const [keys, url] of [["gr", /runs$/], ["gx", /context$/], ["gt", /tasks$/], ["gb", /board$/]]) {
    await page.keyboard.type(keys);
    assert.match(await page.evaluate("location.href"), url);
  }
});

defineBrowserTest(
  "an old token link keeps the session, and deleting the token file locks an idle tab",
  async ({ browser, environment }) => {
    using isolatedEnvironment = new environment.constructor(environment.executable);
    await using server = await isolatedEnvironment.startUiServer();
    await using page = await browser.newPage();
    await page.goto(server.link.href);
    await page.getByText("No projects yet").waitFor();
    await page.goto(`${server.link.origin}/runs#token=${"0".repeat(64)}`);
    await page.getByText("No runs yet").waitFor();
    Deno.removeSync(`${isolatedEnvironment.database}.token`);
    await page.getByText("This browser needs a token").waitFor();
  },
);
