// `deno task test:firefox`. The file name keeps these tests out of the default run, since CI has no Firefox.
// Playwright needs BiDi commands that Firefox ESR lacks, so Puppeteer drives it.
import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";
import { DemoEnvironment } from "../../tasks/showcase/demo_environment.ts";
import { runScenario } from "../../tasks/showcase/scenario.ts";
import { findProgram } from "../../tasks/support/chromium.ts";
import { ISTOK } from "../support/sandbox.ts";

const PROJECT_PATH = "/projects/storefront";
const TIMEOUT_MS = 60_000;

const resources = new AsyncDisposableStack();
let environment, scenario, page, origin, runAsOwner;
const pageErrors = [];

Deno.test.beforeAll(async () => {
  const executablePath = Deno.env.get("FIREFOX") ?? findProgram(["firefox-esr", "firefox"]);
  assert.ok(executablePath, "Firefox was not found. Put `firefox-esr` on PATH, or name it in FIREFOX.");
  environment = resources.use(new DemoEnvironment(ISTOK));
  runAsOwner = environment.createActor("owner", "storefront");
  const launchOptions = {
    browser: "firefox",
    executablePath,
    timeout: 2 * TIMEOUT_MS,
    defaultViewport: { width: 1280, height: 800 },
    env: { ...Deno.env.toObject(), HOME: environment.home },
    extraPrefsFirefox: {
      // Without DNS, it reaches only the server under test.
      "network.dns.disabled": true,
      "toolkit.telemetry.enabled": false,
      "browser.download.folderList": 2,
      "browser.download.dir": environment.home,
    },
  };
  let browser;
  [scenario, browser] = await Promise.all([
    runScenario(environment),
    puppeteer.launch(launchOptions).then((it) => resources.adopt(it, () => it.close())),
  ]);
  const { link } = resources.use(await environment.startUiServer());
  origin = link.origin;
  page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("pageerror", (error) => pageErrors.push(error.message));
  await page.goto(link.href);
  await waitForText("Needs you");
});

Deno.test.afterAll(() => resources.disposeAsync());

function defineFirefoxTest(name, test) {
  Deno.test({ name: `Firefox: ${name}`, sanitizeOps: false, sanitizeResources: false }, async () => {
    await test();
    assert.deepEqual(pageErrors.splice(0), []);
  });
}

/** The page's content security policy forbids `waitForFunction`, which compiles its predicate in the page. */
async function waitUntil(description, predicate) {
  for (const deadline = Date.now() + TIMEOUT_MS; !await predicate();) {
    assert.ok(Date.now() < deadline, `Timed out waiting for ${description}`);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(resolve)));
  }
}

function waitForText(text, selector = "body") {
  const hasText = (text, selector) =>
    [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text));
  return waitUntil(`"${text}" in ${selector}`, () => page.evaluate(hasText, text, selector));
}

async function openPage(path, text, selector = undefined) {
  await page.goto(origin + path);
  await waitForText(text, selector);
}

async function click(selector) {
  await waitForText("", selector);
  await page.click(selector);
}

const clickButton = (label) => click(`button[aria-label="${label}"]`);

async function typeInto(label, text) {
  await waitForText(label, "dialog label");
  await page.evaluate(
    (label) =>
      [...document.querySelectorAll("dialog label")].find((element) => element.textContent === label).control.focus(),
    label,
  );
  await page.keyboard.type(text);
}

defineFirefoxTest("every page displays its data without horizontal overflow", async () => {
  const pages = [
    ["/", "Failing check"],
    ["/runs", "Number invoices"],
    [`${PROJECT_PATH}/tasks?view=board`, "Needs a merchant account", ".board-card"],
    [`${PROJECT_PATH}/tasks?view=graph`, "Launch the spring sale", ".diagram a"],
    [`${PROJECT_PATH}/tasks/1`, "", ".markdown .hljs-string"],
    [`${PROJECT_PATH}/runs/${scenario.provenRun}?tab=given`, "", ".snippet .hljs-keyword"],
    [`${PROJECT_PATH}/knowledge`, "A return can bring back"],
    [`${PROJECT_PATH}/code?view=graph&q=orderTotal`, "refundFor", ".diagram"],
    [`${PROJECT_PATH}/code?view=index`, "Files by language"],
  ];
  for (const [path, text, selector] of pages) {
    await openPage(path, text, selector);
    assert.equal(
      await page.evaluate(() =>
        (({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)(document.querySelector(".page-body"))
      ),
      0,
      path,
    );
  }
});

defineFirefoxTest("a task is created, found, edited and blocked, and Back returns to the search", async () => {
  await openPage(`${PROJECT_PATH}/tasks`, "Launch the spring sale");
  await page.keyboard.press("c");
  await typeInto("Title", "Wrapping gifts");
  await clickButton("Create task");
  await waitForText("Created task #14");
  await page.keyboard.type("/wrappi");
  await waitUntil("one row", () => page.evaluate(() => document.querySelectorAll("[data-row]").length === 1));
  await click("[data-row]");
  await clickButton("Edit");
  await typeInto("Description", "In paper");
  await runAsOwner("task update 14 --priority 0");
  await clickButton("Save");
  await waitForText("In paper", ".markdown");
  await clickButton("Block");
  await typeInto("Reason", "No paper");
  await clickButton("Block task");
  await waitForText("No paper", ".timeline");
  await page.evaluate(() => history.back());
  await waitForText("No paper", ".task-list");
  assert.equal(await page.evaluate(() => location.search), "?q=wrappi");
  const { description, priority, state } = (await runAsOwner("task show 14")).task;
  assert.deepEqual([description, priority, state], ["In paper", 0, "blocked"]);
});

defineFirefoxTest("a private record is added", async () => {
  await openPage(`${PROJECT_PATH}/context`, "of 8 KiB");
  await clickButton("New record");
  await typeInto("Title", "Only for me");
  await typeInto("Private", " ");
  await clickButton("Add record");
  await waitForText("Private", ".row");
});

defineFirefoxTest("a run's page follows the files, and its log is searched and downloaded", async () => {
  await openPage(`${PROJECT_PATH}/runs/${scenario.failingRun}`, "FAILED", ".log");
  environment.writeFiles("storefront", { "src/added.ts": "export {};\n" });
  await waitForText("src/added.ts", "[aria-label='Changed files']");
  await page.keyboard.type("/failed");
  await waitForText("FAILED", ".log [aria-current=true] mark");
  await clickButton("Download the log");
  const printedLog = await environment.captureOutput("storefront", [ISTOK, "run", "log", scenario.failingRun]);
  const isPrintedLog = ({ name }) =>
    name.endsWith(".log") && Deno.readTextFileSync(`${environment.home}/${name}`) === printedLog;
  await waitUntil("the download", () => [...Deno.readDirSync(environment.home)].some(isPrintedLog));
});
