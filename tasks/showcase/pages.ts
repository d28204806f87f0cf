import type { Page } from "playwright-core";
import type { Scenario } from "./scenario.ts";

const PROJECT_PATH = "/projects/storefront";

/** Returns the path of every UI page, and a selector that matches once the page displays the scenario's data. */
export function getPages(scenario: Scenario): Record<string, [path: string, readySelector: string]> {
  return {
    overview: ["/", "text=Failing check"],
    tasks: [`${PROJECT_PATH}/tasks`, "text=Launch the spring sale"],
    board: [`${PROJECT_PATH}/tasks?view=board`, ".board-card"],
    graph: [`${PROJECT_PATH}/tasks?view=graph`, ".diagram a"],
    task: [`${PROJECT_PATH}/tasks/1`, ".markdown .hljs-string"],
    preview: [`${PROJECT_PATH}/tasks/7?tab=context`, ".snippet .hljs-keyword"],
    runs: ["/runs", "text=Number invoices"],
    run: [`${PROJECT_PATH}/runs/${scenario.provenRun}`, ".log >> text=4 passed"],
    failing: [`${PROJECT_PATH}/runs/${scenario.failingRun}`, ".log >> text=FAILED"],
    given: [`${PROJECT_PATH}/runs/${scenario.provenRun}?tab=given`, ".snippet .hljs-keyword"],
    reviews: [`${PROJECT_PATH}/reviews`, "text=Unverified criteria"],
    review: [`${PROJECT_PATH}/reviews/${scenario.reviewTask}`, ".review:has(.callers) .diff .hljs-keyword"],
    sync: [`${PROJECT_PATH}/sync`, "text=Sync is off"],
    context: [`${PROJECT_PATH}/context`, "text=Keep money in whole cents"],
    record: [`${PROJECT_PATH}/context/${scenario.record}`, "text=Round once"],
    knowledge: [`${PROJECT_PATH}/knowledge`, "text=A return can bring back"],
    item: [`${PROJECT_PATH}/knowledge/${scenario.draft}`, ".markdown blockquote"],
    search: [`${PROJECT_PATH}/code?q=discount`, ".snippet .hljs-keyword"],
    callers: [`${PROJECT_PATH}/code?view=graph&q=orderTotal`, ".diagram >> text=refundFor"],
    index: [`${PROJECT_PATH}/code?view=index`, "text=Files by language"],
  };
}

/** Waits until readySelector matches and no element has aria-busy. */
export async function waitForPageReady(page: Page, readySelector: string): Promise<void> {
  await page.locator(readySelector).first().waitFor();
  await page.locator("[aria-busy]").first().waitFor({ state: "detached" });
}
