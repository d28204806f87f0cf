/** A conversation after `istok setup`, in which each hook's text must reach the scripted model. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { runCommand } from "../support/project.ts";
import { SOURCE_STEP, TEST_STEP } from "./dispatch_script.ts";
import type { DispatchEnvironment } from "./environment.ts";
import type { ModelScript, ModelStep } from "./scripted_model.ts";

const RULE = "Name each value after its task";
const COMMENT = "Keep the function on one line";
/** It captures the task_id of the call that the reminder asks for. */
const REMINDER = /has unproven changes.*?task_done \{\\"task_id\\":\\"([\w@]+)/;

export class HooksScenario {
  /** The bodies of the requests that offered tools. */
  readonly #requests: string[] = [];

  constructor(private readonly environment: DispatchEnvironment) {}

  /** Starts the task, edits a file and stops. Only the Stop hook makes it add the test and finish. */
  readonly script: ModelScript = async (body, resultCount): Promise<ModelStep> => {
    const { environment } = this;
    this.#requests.push(body);
    const taskId = REMINDER.exec(body)?.[1];
    const doneStep: ModelStep = { kind: "istok", tool: "task_done", input: { task_id: taskId, note: "Done" } };
    const steps: ModelStep[] = [
      { kind: "istok", tool: "task_start", input: { task_id: "1" } },
      SOURCE_STEP,
      ...taskId ? [TEST_STEP, doneStep] : [],
    ];
    if (resultCount === 1) await environment.runIstok("task", "comment", "1", "--body", COMMENT);
    const step = steps[resultCount] ?? { kind: "text" };
    // The MCP response may repeat the comment as a rejection.
    if (step.kind === "text" && resultCount === 4 && body.includes("task_changed")) return doneStep;
    return step.kind === "write" ? { ...step, path: join(environment.repository, step.path) } : step;
  };

  async run(agent: string, [program, ...args]: string[]): Promise<void> {
    const { environment } = this;
    environment.options.env.PROJECT_SETTING = "from the shell";
    await environment.runIstok("check", "add", "environment", "--", "sh", "-c", 'test -n "$PROJECT_SETTING"');
    await environment.runIstok("context", "add", "--kind", "instruction", "--title", RULE, "--body", RULE);
    await environment.runIstok("setup", agent);
    await environment.createTask(1, "scripted");
    await runCommand(program, [...args, "Do task 1."], environment.options);
    const [first, , third] = this.#requests;
    assert.ok(first.includes(RULE), "SessionStart did not give the model the rule");
    assert.ok(third?.includes(COMMENT), "PostToolUse did not give the model the comment");
    assert.ok(this.#requests.some((body) => REMINDER.test(body)), "Stop did not remind the model");
    const { task } = await environment.runIstok<{ task: { state: string } }>("task", "show", "1");
    assert.equal(task.state, "done", "task_done was rejected, or its checks lacked the user's environment");
  }
}
