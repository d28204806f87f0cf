import assert from "node:assert/strict";
import { createLargeDiff } from "../../../tasks/bench/support/large_diff.ts";
import { assertAccessible, defineBrowserTest, PROJECT_PATH } from "../support.ts";

const PRICE_SOURCE = "export function getPrice(amount) {\n  const rate = 1;\n  return amount * rate;\n}\n";
const NUMBERED_LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");

async function pressKeys(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

defineBrowserTest(
  "a review goes by keyboard from the queue through a line comment and a second attempt to approval",
  async ({ page, openPage, waitForText, createProject }) => {
    const { runAsAgent, path, writeFiles } = await createProject("reviewed", {
      "a.md": "One\n",
      "price.js": PRICE_SOURCE,
    });
    await runAsAgent("project config verification off");
    await runAsAgent("project config review always");
    await runAsAgent("check add exists -- test -f price.js");
    await runAsAgent("task start --title", "Raise the rate");
    writeFiles({ "a.md": "Two\n", "price.js": PRICE_SOURCE.replace("rate = 1", "rate = 2") });
    await runAsAgent("task done 1 --note Raised");

    await openPage(`${path}/reviews`, "text=Needs review");
    await pressKeys(page, "j", "Enter");
    await waitForText("0 of 2 files viewed");
    await page.locator(".diff .hljs-keyword").first().waitFor();
    assert.deepEqual(await page.getByRole("article", { name: "price.js" }).locator("mark").allInnerTexts(), ["1", "2"]);
    await pressKeys(page, "v", ".", "j", "Shift+J", "c");
    await page.locator("textarea:focus").waitFor();
    await page.keyboard.type("Use a constant");
    await pressKeys(page, "Control+Enter");
    await waitForText("on lines 2–3", ".line-comment");
    await page.reload();
    await waitForText("Use a constant", ".line-comment");
    await waitForText("1 of 2 files viewed");
    await assertAccessible(page);
    await pressKeys(page, "Shift+R");
    await page.getByLabel("Summary").fill("One detail");
    await pressKeys(page, "Control+Enter");
    await waitForText("Requested changes to #1", ".toast");

    const { feedback } = await runAsAgent("task start 1");
    assert.match(JSON.stringify(feedback), /One detail.*price\.js.*const rate = 2;.*return amount \* rate;/);
    assert.match(JSON.stringify(feedback), /Use a constant/);
    await waitForText("Live diff");
    writeFiles({ "a.md": "Three\n", "price.js": PRICE_SOURCE.replace("rate = 1", "rate = RATE") });
    await waitForText("RATE", ".diff");
    await waitForText("0 of 2 files viewed");
    await page.getByRole("button", { name: "Comment on line 2", exact: true }).click();
    await page.getByLabel("Line comment").fill("Define it too");
    await pressKeys(page, "Control+Enter", "Shift+R");
    await page.getByLabel("Summary").press("Control+Enter");
    await waitForText("Commented on #1", ".toast");
    await assert.rejects(runAsAgent("task done 1 --note Again"), /task_changed.*Define it too/);
    await runAsAgent("task done 1 --note Again");
    await page.locator("button[aria-label=Approve]:enabled").waitFor();
    await pressKeys(page, "Shift+A");
    await page.getByLabel("Summary").press("Control+Enter");
    await waitForText("Approved #1", ".toast");
    assert.equal((await runAsAgent("task show 1")).task.review, "approved");
    await waitForText("Approved, and not merged yet");
    await pressKeys(page, "g", "q");
    await waitForText("No task waits for review");
    await waitForText("istok task merge 1");
  },
);

defineBrowserTest(
  "the review page displays the verifying tests, the criteria and the callers beside the diff",
  async ({ page, openPage, waitForText, scenario, clickButton }) => {
    await openPage(`${PROJECT_PATH}/reviews/${scenario.reviewTask}`, ".diff-line");
    await waitForText("Unverified criteria", "[aria-label='Review flags']");
    await waitForText("a percentage is capped at fifty euros", "[aria-label=Verification]");
    await waitForText("Verified by: a fixed discount stops at the amount", "[aria-label='Acceptance criteria']");
    assert.equal(await page.getByRole("img", { name: "Unverified" }).count(), 1);
    await waitForText("orderTotal", "[aria-label='Callers of the change']");
    await clickButton("Split");
    const row = page.getByRole("article", { name: "README.md" }).locator(".diff-row").last();
    await page.getByRole("button", { name: "README.md" }).first().click();
    await row.locator("[data-kind=deleted] + [data-kind=added] mark").first().waitFor();
    await assertAccessible(page);
    await clickButton("Unified");
    await page.reload();
    await page.locator(".diff[data-layout=unified]").first().waitFor();
    await openPage(`${PROJECT_PATH}/tasks/${scenario.reviewTask}`, "text=Fails without the change");
  },
);

defineBrowserTest(
  "a diff labels renames, binary files and truncation, expands context, and takes a comment on a renamed file's old line",
  async ({ page, openPage, waitForText, clickButton, createProject, environment }) => {
    const { runAsAgent, path, writeFiles } = await createProject("labelled", { "before.txt": NUMBERED_LINES });
    await runAsAgent("task start --title Labels");
    Deno.removeSync(`${environment.home}/labelled/before.txt`);
    writeFiles({
      "after.txt": NUMBERED_LINES.replace("line 15\n", "<img src=x onerror=alert(1)>\n"),
      "image.bin": "\0\x01",
      "large.txt": `${"x".repeat(99)}\n`.repeat(11_000),
    });
    await runAsAgent("task done 1 --allow-unvalidated --override-reason Trivial --note Done");
    await openPage(`${path}/reviews/1`, "text=before.txt → after.txt");
    for (const label of ["Renamed", "Binary file", "Truncated", "changed lines.", "<img src=x"]) {
      await waitForText(label);
    }
    await page.getByRole("button", { name: "Show 11 unchanged lines" }).click();
    await waitForText(/^line 1$/, ".diff");
    await clickButton("Show the rest of the file");
    await waitForText("line 30", ".diff");
    await clickButton("Comment on old line 15");
    await page.getByLabel("Line comment").fill("Keep this");
    await clickButton("Add comment");
    await clickButton("Request changes");
    await page.getByLabel("Summary").press("Control+Enter");
    await waitForText("Requested changes to #1", ".toast");
    assert.deepEqual((await runAsAgent("task show 1")).events.at(-1).data.comments, [
      { path: "before.txt", side: "old", line: 15, end_line: 15, body: "Keep this", lines: ["line 15"] },
    ]);
  },
);

defineBrowserTest(
  "a large diff renders only the files near the viewport, and the file tree reaches the others",
  async ({ page, openPage, waitForText, environment }) => {
    await createLargeDiff(environment, "large");
    await openPage("/projects/large/reviews/1", ".diff-line");
    await waitForText("0 of 100 files viewed");
    assert.ok(await page.locator(".diff-line").count() < 300);
    await page.getByLabel("Find a file").fill("rates_99");
    await page.keyboard.press("Enter");
    await waitForText("return amount * 99;", "[aria-label='src/module_9/rates_99.ts']");
  },
);
