import assert from "node:assert/strict";
import axe from "axe-core";
import { DemoEnvironment } from "../../tasks/showcase/demo_environment.ts";
import { waitForPageReady } from "../../tasks/showcase/pages.ts";
import { runScenario } from "../../tasks/showcase/scenario.ts";
import { CHROMIUM_NOT_FOUND_MESSAGE, findChromium, launchChromium } from "../../tasks/support/chromium.ts";
import { ISTOK } from "../support/sandbox.ts";

export const PROJECT_PATH = "/projects/storefront";

const ignore = !findChromium() && !Deno.env.get("CI");
if (ignore) console.warn(`Skipping the web UI's tests. ${CHROMIUM_NOT_FOUND_MESSAGE}`);

const resources = new AsyncDisposableStack();
let fixturePromise;

async function createFixture() {
  const environment = resources.use(new DemoEnvironment(ISTOK));
  const [scenario, browser] = await Promise.all([
    runScenario(environment),
    launchChromium().then((it) => resources.use(it)),
  ]);
  const { link } = resources.use(await environment.startUiServer());
  const context = await browser.newContext({ baseURL: link.origin, reducedMotion: "reduce" });
  await (await context.newPage()).goto(link.href).then((response) => response.frame().page().close());
  return { environment, scenario, browser, context, link, runAsOwner: environment.createActor("owner", "storefront") };
}

Deno.test.afterAll(() => resources.disposeAsync());

/**
 * Defines a test that runs in its own tab of the shared browser and scenario. It fails on any console error or
 * cross-origin request.
 */
export function defineBrowserTest(name, test, { expectedStatus = undefined, expectedError = undefined } = {}) {
  Deno.test({ name: `web UI: ${name}`, ignore, sanitizeOps: false, sanitizeResources: false }, async () => {
    const fixture = await (fixturePromise ??= createFixture());
    await using page = await fixture.context.newPage();
    page.setDefaultTimeout(20_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => errors.push(`Unexpected dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
    page.on(
      "request",
      (request) => new URL(request.url()).origin !== fixture.link.origin && errors.push(request.url()),
    );
    const openPage = async (path, readySelector = "h1") => {
      await page.goto(path);
      await waitForPageReady(page, readySelector);
    };
    const clickButton = (name) => page.getByRole("button", { name, exact: true }).click();
    const waitForText = (text, containerSelector = "body") =>
      page.locator(containerSelector).getByText(text).first().waitFor();
    /** Creates a repository with a project of its own, for a test that changes files or settings. */
    const createProject = async (name, files) => {
      await fixture.environment.commitFiles(name, files, "Start");
      const runAsAgent = fixture.environment.createActor("tester", name);
      await runAsAgent("init");
      return {
        runAsAgent,
        path: `/projects/${name}`,
        writeFiles: (files) => fixture.environment.writeFiles(name, files),
      };
    };
    const createTask = async (title, ...flags) => {
      const { task } = await fixture.runAsOwner("task create --title", title, ...flags);
      return {
        number: task.number,
        path: `${PROJECT_PATH}/tasks/${task.number}`,
        loadTask: async () => (await fixture.runAsOwner(`task show ${task.number}`)).task,
      };
    };
    await test({ ...fixture, createProject, createTask, page, openPage, clickButton, waitForText }).catch(
      async (error) => {
        error.message += `\nThe page's text:\n${await page.locator("body").innerText()}\nIts errors: ${errors}`;
        throw error;
      },
    );
    const isExpected = (error) =>
      [expectedStatus].flat().some((status) => error.includes(`status of ${status}`)) || expectedError?.test(error);
    assert.deepEqual(errors.filter((error) => !isExpected(error)), []);
  });
}

export async function assertAccessible(page, rules = undefined) {
  if (!await page.evaluate("!!window.axe")) await page.evaluate(axe.source);
  const options = { preload: false, resultTypes: ["violations"], runOnly: rules };
  const { violations } = await page.evaluate((options) => globalThis.axe.run(options), options);
  const seriousViolations = violations.filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  assert.deepEqual(seriousViolations, [], page.url());
}
