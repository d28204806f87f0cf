import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

const SCRIPT = "<script>alert(1)</script>";
const IMAGE = "<img src=x onerror=alert(2)>";
const UNSAFE_MARKUP = [
  SCRIPT,
  `Inline ${IMAGE} too`,
  "[click](javascript:alert(3))",
  "[data](data:text/html,x)",
  "![pixel](https://example.com/pixel.png)",
];

async function assertNoActiveContent(page) {
  assert.equal(await page.locator("main :is(script, img, iframe, [href^=javascript], [href^=data])").count(), 0);
}

defineBrowserTest(
  "markup, script links and remote images in a task are rendered as text",
  async ({ page, openPage, waitForText, clickButton, runAsOwner }) => {
    const description = [
      ...UNSAFE_MARKUP,
      "[docs](https://example.com/?a=1&b=2) &amp; `<b>&amp;`",
      "> ".repeat(3) + "Quoted",
    ]
      .join("\n\n");
    const { task } = await runAsOwner(
      "task create --title",
      `${IMAGE} \x1b[31mred`,
      "--label",
      SCRIPT,
      "--description",
      description,
    );
    await runAsOwner(`task comment ${task.number} --body`, "> ".repeat(10_000) + "Deep");
    await openPage(`${PROJECT_PATH}/tasks/${task.number}`, ".markdown blockquote");
    await clickButton("Show all");
    for (const text of [...UNSAFE_MARKUP, "docs & <b>&amp;", "Deep"]) await waitForText(text, ".markdown");
    await waitForText(`${IMAGE} \x1b[31mred`, "h2");
    assert.equal(await page.getByRole("link", { name: "docs" }).getAttribute("href"), "https://example.com/?a=1&b=2");
    await assertNoActiveContent(page);
    await openPage(`${PROJECT_PATH}/tasks`, ".task-list");
    await waitForText(IMAGE);
    await assertNoActiveContent(page);
  },
);

defineBrowserTest(
  "markup in a file name or a log is rendered as text",
  async ({ page, openPage, waitForText, environment }) => {
    await environment.commitFiles("marked-up", { "README.md": "# Notes\n" }, "Start");
    const runAsAgent = environment.createActor("tester", "marked-up");
    await runAsAgent("init");
    const { run } = await runAsAgent("task start --title Files");
    environment.writeFiles("marked-up", {
      [`${IMAGE}.txt`]: `${SCRIPT}\n\x1b]8;;javascript:alert(4)\x07link\x1b]8;;\x07\n`,
    });
    await runAsAgent("run exec --task 1 -- cat", `${IMAGE}.txt`);
    await openPage(`/projects/marked-up/runs/${run.id}`, "[data-line]");
    await waitForText(`${IMAGE}.txt`, "[aria-label='Changed files']");
    assert.deepEqual(await page.locator("[data-line]").allTextContents(), [SCRIPT, "link"]);
    await assertNoActiveContent(page);
  },
);
