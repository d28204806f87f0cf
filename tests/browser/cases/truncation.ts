import assert from "node:assert/strict";
import { defineBrowserTest } from "../support.ts";

defineBrowserTest(
  "a log is displayed, searched and downloaded as `run log` prints it",
  async ({ page, openPage, waitForText, clickButton, createProject, environment }) => {
    const output = [`${"x".repeat(3997)}needle`, "\x1b[31mFAILED x\r\x1b[0m", "\x1b[38:2::0:0:0mblack\x1b[m", ""].join(
      "\n",
    );
    const { runAsAgent, path } = await createProject("logged", { "output.txt": output });
    const { run } = await runAsAgent("task start --title Log");
    await runAsAgent("run validate --task 1 -- sh -c", "cat output.txt; exit 1");
    await runAsAgent("run exec --task 1 -- echo later");
    await openPage("/?limit=50");
    await page.getByRole("link", { name: /Failing check\s*Log/ }).click();
    await waitForText("FAILED x", ".log");
    assert.deepEqual((await page.locator("[data-line]").allTextContents()).slice(1), ["dle", "FAILED x", "black"]);
    assert.match(
      await page.getByText("black", { exact: true }).evaluate((span) => getComputedStyle(span).color),
      /^oklch\(0\.68 /,
    );

    await page.getByLabel("Search the log").fill("needle");
    await waitForText("1 of 1", ".log");
    await page.waitForFunction(() => document.querySelector("mark").getBoundingClientRect().right < innerWidth);
    const [download] = await Promise.all([page.waitForEvent("download"), clickButton("Download the log")]);
    const [{ id }] = (await runAsAgent("run show", run.id)).executions;
    const printed = await environment.captureOutput("logged", [
      environment.executable,
      "run",
      "log",
      run.id,
      "--execution",
      id,
    ]);
    assert.equal(Deno.readTextFileSync(await download.path()), printed);

    await runAsAgent(`run abandon ${run.id} --expected-revision 1 --reason Done`);
    const logPath = (await environment.captureOutput(".", ["find", "data", "-name", `${id}.log`])).trim();
    Deno.removeSync(`${environment.home}/${logPath}`);
    await openPage(`${path}/runs/${run.id}`, "text=This is only the end of the output");
  },
);

defineBrowserTest(
  "long lists of commits, files and callers have their true totals and lead to the rest",
  async ({ page, openPage, waitForText, clickButton, createProject, environment }) => {
    const callers = Array.from({ length: 510 }, (_, index) => `export function caller${index}() { target(); }\n`).join(
      "",
    );
    const { runAsAgent, path, writeFiles } = await createProject("large", {
      "calls.ts": `function target() {\n${"  // step\n".repeat(40)}  return "last line";\n}\n${callers}`,
    });
    await openPage(`${path}/code?view=graph&q=target&limit=500`, "text=Used by 510;");
    await waitForText("last line", "[aria-label=Source]");
    await clickButton("Show more (10 left)");
    await waitForText("caller509");

    const { run } = await runAsAgent("task start --title Many");
    const commitScript =
      "for n in $(seq 105); do git -c user.name=a -c user.email= -c maintenance.auto=false commit -q --allow-empty -m $n; done";
    await environment.captureOutput("large", ["sh", "-c", commitScript]);
    writeFiles(Object.fromEntries(Array.from({ length: 1010 }, (_, index) => [`new/${1000 + index}.txt`, ""])));
    await openPage(`${path}/runs/${run.id}?commit_limit=100&file_limit=1000`, "text=5 earlier ones are in git log");
    assert.match(await page.getByRole("region", { name: "Commits" }).innerText(), /^Commits\s+105/);
    await page.getByText("Show more (10 left)").click();
    await waitForText("new/2009.txt");
  },
);

defineBrowserTest(
  "a changed artifact is downloaded only after a warning",
  async ({ page, openPage, waitForText, clickButton, createProject }) => {
    const { runAsAgent, path } = await createProject("attached", { "report.txt": "Passed" });
    const { run } = await runAsAgent("task start --title Attach");
    const { artifact } = await runAsAgent("run artifact add --task 1 --path report.txt");
    Deno.writeTextFileSync((await runAsAgent("run artifact verify", artifact.id)).artifact.path, "Edited");
    await openPage(`${path}/runs/${run.id}`, "h2");
    await clickButton("Download report.txt");
    await waitForText("report.txt has changed", "dialog");
    const [download] = await Promise.all([page.waitForEvent("download"), clickButton("Download anyway")]);
    assert.equal(Deno.readTextFileSync(await download.path()), "Edited");
  },
);
