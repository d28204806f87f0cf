import assert from "node:assert/strict";
import { defineBrowserTest } from "../support.ts";

const SOURCE = "export function price() {}\nexport function checkout() { price(); }\n";

defineBrowserTest(
  "the page of an open run follows the files, and sends nothing while its tab is hidden",
  async ({ page, openPage, waitForText, createProject }) => {
    const { runAsAgent, path, writeFiles } = await createProject("followed", { "shop.ts": SOURCE });
    await runAsAgent("check add exists -- test -f shop.ts");
    const { run } = await runAsAgent("task start --title Follow");
    await runAsAgent("run validate --task 1");
    await openPage(`${path}/runs/${run.id}`, "text=Every required check passed");
    await page.waitForResponse(/checkout\/version/);
    await page.waitForResponse(/checkout\/version/);
    writeFiles({ "shop.ts": "broken" });
    await waitForText("Not proven yet");

    // The page's own timers measure how long it is hidden: several poll intervals.
    const requestCount = await page.evaluate(async () => {
      let count = 0;
      const sendRequest = fetch;
      globalThis.fetch = (...args) => (count++, sendRequest(...args));
      Object.defineProperty(document, "hidden", { value: true, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return count;
    });
    assert.equal(requestCount, 0);
    writeFiles({ "shop.ts": SOURCE });
    await page.evaluate(() => {
      delete document.hidden;
      document.dispatchEvent(new Event("visibilitychange"));
    });
    await waitForText("Every required check passed");
  },
);

defineBrowserTest(
  "each Code tab and a knowledge item follow the files",
  async ({ page, openPage, waitForText, clickButton, createProject, environment }) => {
    const { runAsAgent, path, writeFiles } = await createProject("edited", {
      "shop.ts": SOURCE,
      ".gitignore": "dist\n",
    });
    await openPage(`${path}/code?view=graph&q=price`, "text=Used by 1;");
    writeFiles({ "cart.ts": 'import { price } from "./shop.ts";\nexport function addItem() { price(); }\n' });
    await waitForText("addItem", ".diagram");
    await openPage(`${path}/code?q=voucher`, "text=Nothing matches");
    writeFiles({ "voucher.ts": "export const voucher = 1;\n" });
    await waitForText("voucher.ts");
    await openPage(`${path}/code?view=index`, "text=Files by language");
    await page.getByLabel("Why is this path not indexed?").fill("dist/out.js");
    await waitForText("there is no such file");
    writeFiles({ "dist/out.js": "", "notes.md": "Notes" });
    await waitForText("ignored by git's rules");

    const { item } = await runAsAgent("knowledge add Vouchers --source voucher.ts");
    await openPage(`${path}/knowledge/${item.id}`, "h2");
    Deno.removeSync(`${environment.home}/edited/voucher.ts`);
    await waitForText("Its sources have changed");
    await clickButton("Mark as reviewed");
    await waitForText("voucher.ts cannot be found", ".toast");
  },
);

defineBrowserTest(
  "a record that expires while its page is open stops counting",
  async ({ openPage, waitForText, createProject, environment }) => {
    const { runAsAgent, path } = await createProject("expiring", { "README.md": "" });
    await runAsAgent("context add Freeze --kind instruction --expires-at 2m");
    await openPage(`${path}/context`, ".row >> text=In every claim");
    using _offset = environment.shiftClock(3 * 60_000);
    await waitForText("Expired", ".row");
    await waitForText("0 B of 8 KiB");
  },
);
