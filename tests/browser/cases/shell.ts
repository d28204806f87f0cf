import assert from "node:assert/strict";
import { issueTicket } from "../../../src/http/tickets.ts";
import { assertAccessible, defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "an invalid token locks the UI until a ticket link is opened",
  async ({ browser, link }) => {
    await using page = await browser.newPage();
    await page.goto(`${link.origin}/#token=wrong`);
    await page.getByText("Run istok ui in a terminal").waitFor();
    await assertAccessible(page);
    await page.goto(`${link.origin}/#ticket=${issueTicket(link.hash.split("=")[1], Date.now())}`);
    await page.getByText("Needs you").waitFor();
    assert.equal(page.url(), `${link.origin}/`);
  },
);

defineBrowserTest(
  "the palette matches tasks by prefix or number, and commands by label",
  async ({ page, openPage, waitForText }) => {
    await openPage(`${PROJECT_PATH}/runs`);
    const selectPaletteOption = async (query) => {
      await page.keyboard.press("ControlOrMeta+k");
      await page.getByRole("combobox", { name: "Search and commands" }).fill(query);
      await page.keyboard.press("Enter");
    };
    await selectPaletteOption("guest sig");
    await page.waitForURL(/tasks\/4$/);
    await selectPaletteOption("#12");
    await waitForText("Cache shipping rates", "h2");
    await selectPaletteOption("board");
    await page.waitForURL(/view=board/);
    await page.keyboard.press("ControlOrMeta+k");
    await page.keyboard.press("ArrowDown");
    await waitForText("Tasks", "[aria-selected=true]");
    await assertAccessible(page);
  },
);

defineBrowserTest(
  "navigation shortcuts change the page except while an input has focus",
  async ({ page, openPage, waitForText }) => {
    await openPage(`${PROJECT_PATH}/context`);
    await page.keyboard.type("gt");
    await waitForText("Launch the spring sale");
    await page.keyboard.type("/swiss cent");
    await page.waitForFunction(() => document.querySelectorAll("[data-row]").length === 1);
    await page.keyboard.press("Enter");
    await page.keyboard.type("jjk\n");
    await page.waitForURL(/tasks\/10$/);
    await page.keyboard.type("?");
    await waitForText("Next or previous row");
  },
);

defineBrowserTest(
  "the sidebar persists the theme and collapses to a menu in a narrow viewport",
  async ({ page, openPage, clickButton }) => {
    const getColorScheme = () => page.locator("html").evaluate((html) => getComputedStyle(html).colorScheme);
    await openPage("/");
    await clickButton("Switch theme");
    await openPage("/runs");
    assert.equal(await getColorScheme(), "dark");
    await clickButton("Switch theme");
    assert.equal(await getColorScheme(), "light dark");

    await page.setViewportSize({ width: 380, height: 800 });
    await clickButton("Menu");
    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByRole("navigation", { name: "Main" }).waitFor({ state: "hidden" });
  },
);

defineBrowserTest(
  "a page keeps its data under an offline notice when the server stops",
  async ({ environment, browser }) => {
    await using page = await browser.newPage();
    {
      await using server = await environment.startUiServer();
      await page.goto(server.link.href);
      await page.getByText("Failing check").waitFor();
    }
    await page.getByText("this page will reconnect").waitFor();
    assert.ok(await page.getByText("Failing check").isVisible());
  },
);
