import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "titles keep their width at 960 px, and the board fits 1,280 px with each card's problems",
  async ({ page, openPage, waitForText, createTask }) => {
    await createTask(
      "Crowded row",
      ...["first", "second", "third"].flatMap((name) => ["--label", `${name}-very-long-label-name`]),
    );
    await page.setViewportSize({ width: 960, height: 800 });
    await openPage(`${PROJECT_PATH}/tasks?q=crowded`, ".task-list");
    assert.ok((await page.getByText("Crowded row").boundingBox()).width > 150);
    await page.setViewportSize({ width: 1280, height: 800 });
    await openPage(`${PROJECT_PATH}/tasks?view=board`, ".board-card");
    assert.equal(await page.locator(".board").evaluate((board) => board.scrollWidth - board.clientWidth), 0);
    await waitForText("Needs a merchant account", ".board-card");
    await waitForText("Failing: tests", ".board-card");
    await openPage(`${PROJECT_PATH}/tasks/9`, "h2");
    assert.equal(await page.locator(".page-body [data-tone=good]").count(), 0);
  },
);

defineBrowserTest(
  "no link of the dependency graph passes behind a box, and its focus can be cleared",
  async ({ page, openPage, createTask }) => {
    const numbers = [];
    for (const title of ["A", "B", "C", "D"]) {
      numbers.push(
        (await createTask(`Chain ${title}`, ...numbers.flatMap((number) => ["--blocked-by", `${number}`]))).number,
      );
    }
    await openPage(`${PROJECT_PATH}/tasks?view=graph&task=${numbers[0]}`, ".diagram a");
    const coveredPointCounts = await page.locator(".diagram-canvas").evaluate((canvas) => {
      const boxes = [...canvas.querySelectorAll("a")].map(({ style }) =>
        [style.left, style.top, style.width, style.height].map(parseFloat)
      );
      return [...canvas.querySelectorAll(":scope > svg > path")].map((path) =>
        Array.from({ length: 200 }, (_, step) => path.getPointAtLength(path.getTotalLength() * (step + 0.5) / 200))
          .filter(({ x, y }) =>
            boxes.some(([left, top, width, height]) => x > left && x < left + width && y > top && y < top + height)
          ).length
      );
    });
    assert.deepEqual(coveredPointCounts, [0, 0, 0, 0, 0, 0]);
    await page.getByRole("link", { name: `Only around #${numbers[0]}` }).click();
    await page.waitForURL(/view=graph$/);
  },
);

defineBrowserTest(
  "the board leaves drag mode when the held card changes columns",
  async ({ page, openPage, waitForText, runAsOwner, createTask }) => {
    const { number } = await createTask("Held card", "--label", "held");
    await openPage(`${PROJECT_PATH}/tasks?view=board&label=held`, ".board-card");
    await page.locator(".board-card").dispatchEvent("dragstart");
    await page.locator("[data-accepts=true]").first().waitFor();
    await runAsOwner(`task cancel ${number}`);
    await waitForText("Held card", "[aria-label=Cancelled]");
    assert.equal(await page.locator("[data-accepts]").count(), 0);
  },
);
