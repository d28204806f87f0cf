import assert from "node:assert/strict";
import { DemoEnvironment } from "../../../tasks/showcase/demo_environment.ts";
import { ISTOK } from "../../support/sandbox.ts";
import { assertAccessible, defineBrowserTest } from "../support.ts";

defineBrowserTest(
  "the sync page resolves a conflict with the other value and approves a check from another machine, whose task lists its files",
  async ({ page, openPage, waitForText, clickButton, createProject, environment }) => {
    const { runAsAgent, path } = await createProject("shared", { "README.md": "" });
    const remote = `${environment.home}/shared.git`;
    await environment.captureOutput(".", ["git", "clone", "--bare", "shared", remote]);
    await runAsAgent("task create --title Original");
    await runAsAgent("sync enable --yes", remote);
    using otherMachine = new DemoEnvironment(ISTOK);
    await otherMachine.captureOutput(".", ["git", "clone", remote, "shared"]);
    const runAsTeammate = otherMachine.createActor("teammate", "shared");
    await runAsTeammate("init");
    await runAsTeammate("sync enable --yes");
    // With sync off, the teammate's edit cannot see the other one.
    await runAsTeammate("sync disable");
    for (const [runAsActor, title] of [[runAsAgent, "Mine"], [runAsTeammate, "Theirs"]]) {
      const { revision } = (await runAsActor("task show 1")).task;
      await runAsActor(`task update 1 --expected-revision ${revision} --title ${title}`);
    }
    await runAsTeammate("task start --title Remote");
    Deno.writeTextFileSync(`${otherMachine.home}/shared/remote.md`, "");
    await runAsTeammate("task done 2 --note Done --allow-unvalidated --override-reason Prose");
    await runAsTeammate("check add lint -- test -f README.md");
    await runAsTeammate("sync enable --yes");
    await runAsTeammate("sync disable");

    await openPage(`${path}/sync`, "text=Last sync");
    await clickButton("Sync now");
    await waitForText("Task 1", "[aria-label=Conflicts]");
    await openPage("/?limit=50");
    const item = page.getByRole("region", { name: "Needs you" }).getByText("Concurrent edits conflict");
    await item.click();
    await waitForText("test -f README.md");
    await assertAccessible(page);
    const [currentTitle, otherTitle] = await page.locator(".conflict-values .sync-value").allInnerTexts();
    assert.deepEqual([currentTitle, otherTitle].sort(), ["Mine", "Theirs"]);
    await clickButton("Use this value");
    await waitForText("No conflicts");
    assert.equal((await runAsAgent("task show 1")).task.title, otherTitle);
    await clickButton("Approve");
    await waitForText("lint may now run", ".toast");
    assert.deepEqual((await runAsAgent("sync status")).status.unapproved, []);
    await page.goBack();
    await waitForText("Failing check");
    await item.waitFor({ state: "detached" });
    await openPage(`${path}/reviews/2`, "text=The diff is on");
    await waitForText("remote.md", "[aria-label='Changed files']");
    assert.equal(await page.getByText("files viewed").count(), 0);
    await runAsAgent("sync disable");
  },
);
