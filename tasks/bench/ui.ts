/** `deno task bench:ui`: measures each page's load time and script size with 10,000 tasks and 50,000 runs. */
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { resolveExecutable } from "../build/executable.ts";
import { DemoEnvironment } from "../showcase/demo_environment.ts";
import { runScenario } from "../showcase/scenario.ts";
import { launchChromium } from "../support/chromium.ts";
import { createLargeDiff } from "./support/large_diff.ts";
import { seedHistory } from "./support/seed.ts";

const SIZE = { tasks: 10_000, runsPerTask: 5 };
const REPEAT_COUNT = 7;
const PROJECT_PATH = "/projects/storefront";

using environment = new DemoEnvironment(await resolveExecutable());
const scenario = await runScenario(environment);
await createLargeDiff(environment, "rates");
await seedHistory(environment.database, "storefront", SIZE);
await using server = await environment.startUiServer();
await using browser = await launchChromium();
const page = await browser.newPage({ baseURL: server.link.origin, viewport: { width: 1440, height: 900 } });
await page.goto(server.link.href);

/** The path of each page, and a selector that matches once the page is usable. */
const PAGES: Record<string, [path: string, readySelector: string]> = {
  "overview": ["/", "[aria-label='Needs you'] .row"],
  "task list": [`${PROJECT_PATH}/tasks`, ".task-list .row"],
  "task search": [`${PROJECT_PATH}/tasks?q=discount`, ".task-list .row"],
  "board": [`${PROJECT_PATH}/tasks?view=board`, ".board-card"],
  "graph": [`${PROJECT_PATH}/tasks?view=graph`, ".diagram a"],
  "task": [`${PROJECT_PATH}/tasks/5000`, ".timeline"],
  "runs": ["/runs", "a.row"],
  "stale runs": ["/runs?status=stale", "a.row"],
  "run": [`${PROJECT_PATH}/runs/${scenario.failingRun}`, "[data-line]"],
  "run's context": [`${PROJECT_PATH}/runs/${scenario.provenRun}?tab=given`, ".snippet"],
  "review queue": [`${PROJECT_PATH}/reviews`, "a.row"],
  "review of 5,000 lines in 100 files": ["/projects/rates/reviews/1", ".diff-line"],
  "context": [`${PROJECT_PATH}/context`, "a.row"],
  "knowledge": [`${PROJECT_PATH}/knowledge`, "a.row"],
  "code search": [`${PROJECT_PATH}/code?q=discount`, ".snippet"],
};

console.log(`${SIZE.tasks} tasks and ${SIZE.tasks * SIZE.runsPerTask} runs. Full page loads, ${REPEAT_COUNT} of each.`);
const rows: Record<string, object> = {};
for (const [name, [path, readySelector]] of Object.entries(PAGES)) {
  const times = await measureRepeatedly(async () => {
    await page.goto("about:blank");
    await page.goto(path, { waitUntil: "commit" });
    return (await waitForPaint(page, readySelector)).sinceNavigation;
  });
  rows[name] = { ...times, "gzipped JS, KB": await measureScriptKilobytes(page) };
}
console.table(rows);
console.table({
  "a change, from its commit to the screen": await measureRepeatedly(measureUpdateLatency),
  "an edit, to an open run's page": await measureRepeatedly((round) => measureEditLatency("run", round)),
  "an edit, to the code search": await measureRepeatedly((round) => measureEditLatency("code search", round)),
});

async function measureRepeatedly(measure: (round: number) => Promise<number>): Promise<Record<string, number>> {
  const times = [];
  for (let round = 0; round < REPEAT_COUNT; round++) times.push(Math.round(await measure(round)));
  times.sort((a, b) => a - b);
  return { "median, ms": times[REPEAT_COUNT >> 1], "slowest, ms": times[REPEAT_COUNT - 1] };
}

/** Returns the time, measured in the page, at which the first frame in which selector matches an element that contains text was painted. */
async function waitForPaint(
  page: Page,
  selector: string,
  text = "",
): Promise<{ sinceNavigation: number; time: number }> {
  return await page.evaluate(`new Promise((resolve) => {
    const onPainted = () => resolve({ sinceNavigation: performance.now(), time: Date.now() });
    const pollSelector = () => document.querySelector(${JSON.stringify(selector)})?.textContent.includes(${
    JSON.stringify(text)
  }) ? setTimeout(onPainted) : requestAnimationFrame(pollSelector);
    requestAnimationFrame(pollSelector);
  })`);
}

/** Returns the gzipped size of all scripts that page loads, including those loaded after it becomes usable. */
async function measureScriptKilobytes(page: Page): Promise<number> {
  await page.waitForTimeout(500);
  const urls: string[] = await page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)");
  const scripts = urls.filter((url) => url.endsWith(".js")).map(async (url) => (await fetch(url)).bytes());
  return Math.round((await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0) / 1000);
}

/** Returns the time from writing a new source file until the page displays its name. */
async function measureEditLatency(pageName: string, round: number): Promise<number> {
  const [path, readySelector] = PAGES[pageName];
  await page.goto(path);
  await waitForPaint(page, readySelector);
  // The worst case: the page has just polled.
  await page.waitForResponse(/checkout\/version/);
  await page.waitForResponse(/checkout\/version/);
  const name = `discount_${pageName.length}_${round}.ts`;
  const startTime = Date.now();
  environment.writeFiles("storefront", { [`src/${name}`]: "export function discount() {}\n" });
  const latency = (await waitForPaint(page, "main", name)).time - startTime;
  Deno.removeSync(`${environment.home}/storefront/src/${name}`);
  return latency;
}

async function measureUpdateLatency(round: number): Promise<number> {
  await page.goto(`${PROJECT_PATH}/tasks`);
  await waitForPaint(page, ".task-list .row");
  const number = 9001 + round * 5;
  const [{ time }, { task }] = await Promise.all([
    waitForPaint(page, `[aria-label=Cancelled] [href$='/${number}']`),
    environment.createActor("owner", "storefront")(`task cancel ${number}`),
  ]);
  return time - Date.parse(task.updated_at);
}
