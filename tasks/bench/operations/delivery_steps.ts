/** The steps that take a real change through proof, review, merge and sync. */
import { join } from "node:path";
import type { BenchmarkScenario } from "./scenario.ts";

const SOURCE_PATH = "sample/value.mjs";
const TEST_PATH = "sample/value.test.mjs";

export const SAMPLE_CHECK = ["node", "--test", "--test-isolation=none", TEST_PATH];

/** Returns a source file whose function returns `value`, and its test. */
export function buildSampleFiles(value: string): Record<string, string> {
  return {
    [SOURCE_PATH]: `export function getValue() {\n  return ${value};\n}\n`,
    [TEST_PATH]: `import assert from "node:assert";\nimport test from "node:test";\n` +
      `import { getValue } from "./value.mjs";\n\n` +
      `test("getValue returns the value", () => {\n  assert.equal(getValue(), ${value});\n});\n`,
  };
}

/** Fixes a task in its own worktree, then reviews and merges it. */
export async function runDeliverySteps({ runStep, findLatest }: BenchmarkScenario): Promise<void> {
  await runStep("check add", { name: "sample", argv: SAMPLE_CHECK });
  await runStep("task create", { title: "Return the task's number from getValue" });
  const task_id = findLatest("tasks", "number");
  await runStep("task start", { task_id, worktree: true }, "--worktree");
  const dir = findLatest("worktrees", "checkout");
  for (const [path, text] of Object.entries(buildSampleFiles(task_id))) Deno.writeTextFileSync(join(dir, path), text);
  for (const name of ["task diff", "run diff", "run patches", "run callers"] as const) await runStep(name, { task_id });
  await runStep("run file", { task_id, path: SOURCE_PATH });
  await runStep("task done", { task_id, note: "Changed the value" }, "with proof");
  for (const name of ["run tests", "task report", "task review"] as const) await runStep(name, { task_id });
  await runStep("task list", { review: "pending" }, "--review");
  await runStep("task list", { merge_status: "uncommitted" }, "--merge-status");
  for (const name of ["review queue", "merge queue"] as const) await runStep(name);
  await runStep("task approve", { task_id: [task_id] });
  await runStep("task merge", { all: true });
  await runStep("task list", { state: "done" }, "--state done");
  await runStep("check remove", { name: "sample" });
}

/** Requires sync to be enabled on two machines. Both edit one task, and the timed one resolves the conflict. */
export async function runSyncedSteps({ runStep, runUntimed, findLatest }: BenchmarkScenario): Promise<void> {
  await runStep("task create", { title: "Share the retry policy" }, "with sync");
  const task_id = findLatest("tasks", "number");
  await runStep("task claim", { task_id }, "with sync");
  await runStep("task handoff", { task_id, note: "Only the cache is left" }, "with sync");
  await runUntimed("local", "sync");
  await runUntimed("teammate", "sync");
  const { task } = await runUntimed<{ task: { revision: number } }>("teammate", "task", "show", task_id);
  const expected_revision = Number(findLatest("tasks", "revision"));
  await runStep("task update", { task_id, expected_revision, title: "Share the retry limit" }, "with sync");
  const edit = ["--title=Share the retry delay", `--expected-revision=${task.revision}`];
  await runUntimed("teammate", "task", "update", task_id, ...edit);
  await runUntimed("teammate", "sync");
  await runStep("sync");
  await runStep("sync status");
  const { status } = await runUntimed<{ status: { conflicts: { id: string }[] } }>("local", "sync", "status");
  await runStep("sync resolve", { id: status.conflicts[0].id, choose: "other" });
}
