import { buildTaskText, CHECK_ARGS, PROJECT_FILES, SCRIPTED_AGENT } from "../../../tasks/dispatch/scripted_project.ts";
import { assertAccessible, defineBrowserTest } from "../support.ts";

defineBrowserTest(
  "a task's page shows each dispatched attempt with its cost and transcript",
  async ({ page, openPage, waitForText, createProject }) => {
    const { runAsAgent, path } = await createProject("dispatched", PROJECT_FILES);
    const { title, description } = buildTaskText(1, "cheat_vacuous costly");
    await runAsAgent(CHECK_ARGS.join(" "));
    await runAsAgent("task create --title", title, "--description", description);
    await runAsAgent("dispatch --", SCRIPTED_AGENT);
    await openPage(`${path}/tasks/1`, "text=Dispatched attempts");
    await waitForText("900 tokens in, 70 out, $1.25");
    await page.getByRole("button", { name: /^1\. scripted_agent.sh: rejected/ }).click();
    await waitForText("Scripted agent: task 1, step cheat_vacuous", ".disclosure .code-block");
    await assertAccessible(page);
  },
);
