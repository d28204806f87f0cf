import assert from "node:assert/strict";
import { defineBrowserTest, PROJECT_PATH } from "../support.ts";

defineBrowserTest(
  "a stale run is found by its filter and abandoned",
  async ({ page, openPage, waitForText, clickButton, runAsOwner, scenario }) => {
    await openPage("/runs");
    await page.getByRole("link", { name: /^Stale \d$/ }).click();
    await page.waitForFunction(() => document.querySelectorAll("[data-row]").length === 1);
    await page.locator("[data-row]").click();
    await waitForText("Its lease has expired");
    await clickButton("Abandon");
    await page.getByLabel("Reason").fill("The agent was closed");
    await clickButton("Abandon run");
    await waitForText("ended a run as abandoned");
    assert.equal((await runAsOwner("run show", scenario.staleRun)).run.status, "abandoned");
  },
);

defineBrowserTest(
  "a succeeded run displays its evidence, artifact and context snapshot",
  async ({ page, openPage, waitForText, clickButton, scenario }) => {
    await openPage(`${PROJECT_PATH}/runs/${scenario.provenRun}`, "text=Every required check passed");
    const evidence = await page.locator("[aria-label=Evidence]").innerText();
    assert.match(evidence, /tests\s+Failed before, passes now\s+Required\s+Passed/);
    assert.doesNotMatch(evidence, /deno test/);
    await waitForText("src/money.ts", "[aria-label='Changed files']");
    await waitForText("Round a percentage", "[aria-label=Commits]");
    const [download] = await Promise.all([page.waitForEvent("download"), clickButton("Download totals.csv")]);
    assert.match(Deno.readTextFileSync(await download.path()), /999,WELCOME,1339/);
    await page.getByRole("link", { name: "What it was given" }).click();
    await waitForText("of 8 KiB", "[aria-label=Budgets]");
    await page.getByRole("button", { name: "Keep money in whole cents" }).click();
    await waitForText("Round once");
  },
);

defineBrowserTest(
  "a long log streams with ANSI colors and is searchable beyond the rendered rows",
  async ({ page, openPage, waitForText, environment }) => {
    const runAsAgent = environment.createActor("tester", "billing-api");
    const { run } = await runAsAgent("task start --title Logs");
    const script =
      `seq -f 'step %g' 5000; until [ -e ../go ]; do sleep 0.05; done; printf '\\033[32mfini\\033[1mshed\\033[0m\\n'`;
    const command = runAsAgent(`run exec ${run.id} --lease ${run.lease_id} -- sh -c`, script);
    try {
      await openPage(`/projects/billing-api/runs/${run.id}`, ".log >> text=step 5000");
    } finally {
      environment.writeFiles(".", { go: "" });
      await command;
    }
    await waitForText("finished", ".log");
    assert.equal(
      await page.locator(".log").getByText("fini", { exact: true }).evaluate((span) => span.style.color),
      "var(--ansi-green)",
    );
    assert.ok(await page.locator("[data-line]").count() < 200);

    await page.getByLabel("Search the log").fill("STEP 123");
    await waitForText("1 of 11");
    await page.keyboard.press("Enter");
    await waitForText("step 1230", ".log [aria-current=true]");
    await page.getByLabel("Search the log").fill("nish");
    await waitForText("1 of 1", ".log");
    await waitForText("sh", "mark");
    assert.deepEqual(await page.locator("mark").allTextContents(), ["ni", "sh"]);
  },
);
