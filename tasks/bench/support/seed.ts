import { generateId } from "../../../src/base/ids.ts";
import { addMilliseconds, MINUTE } from "../../../src/base/time.ts";
import { createTask } from "../../../src/domain/task/editing.ts";
import { recordEvent } from "../../../src/domain/task/events.ts";
import { refreshProjectStates } from "../../../src/domain/task/state.ts";
import type { Task } from "../../../src/domain/task/tasks.ts";
import { completeTask } from "../../../src/domain/task/transitions.ts";
import type { Database } from "../../../src/store/database.ts";
import { Store, type Tx } from "../../../src/store/store.ts";
import { TASKS } from "../../showcase/fixtures.ts";

export interface HistorySize {
  tasks: number;
  runsPerTask: number;
}

const ACTOR = { id: "agent", name: "agent", kind: "agent" } as const;
const LABELS = ["bug", "cart", "billing", "docs", "email", "checkout", "performance"];

/** Adds months of history to a project: 70% of tasks are done, a few have a running run, and 20% have a blocker. */
export async function seedHistory(
  database: string,
  projectName: string,
  { tasks, runsPerTask }: HistorySize,
): Promise<void> {
  const store = await Store.open(database);
  store.write(ACTOR, (currentTx) => {
    const { id, root } = currentTx.db.get<Record<string, string>>(
      "SELECT id, root FROM projects WHERE name = ?",
      projectName,
    )!;
    let previous: Task | undefined;
    for (let index = 0; index < tasks; index++) {
      const tx = { ...currentTx, now: addMilliseconds(currentTx.now, (index - tasks) * 20 * MINUTE) };
      const [title] = TASKS[index % TASKS.length];
      const blockers: Task[] = previous && index % 5 === 4 ? [previous] : [];
      const text = { title: `${title}, case ${index}`, description: `${title}. `.repeat(12) };
      previous = createTask(tx, id, {
        ...text,
        priority: index % 5,
        labels: [LABELS[index % LABELS.length]],
        blockers,
      });
      const lastStatus = index < tasks * 0.7 ? "succeeded" : index % 50 === 0 ? "running" : "failed";
      for (let attempt = 1; attempt <= runsPerTask; attempt++) {
        addRun(
          { ...tx, now: addMilliseconds(tx.now, attempt * MINUTE) },
          previous,
          root,
          attempt === runsPerTask ? lastStatus : "failed",
        );
      }
    }
    refreshProjectStates(currentTx, id);
  });
  store.close();
}

/** Gives every done task work that is merged into `branch` by `commit`, and leaves 2% of them pending review. */
export function seedMergedWork(database: Database, branch: string, commit: string): void {
  database.run(
    `INSERT INTO submissions (run_id, task_id, diff_id, root, branch, target, merge_commit, files)
     SELECT id, task_id, lower(hex(randomblob(32))), checkout, :branch, :branch, :commit, '[]' FROM runs WHERE status = 'succeeded'`,
    { branch, commit },
  );
  database.run("INSERT INTO merge_anchors SELECT id, ?, ?, NULL FROM projects", branch, commit);
  database.run(
    `UPDATE tasks SET diff_id = s.diff_id, branch = s.branch, merge_status = 'merged', review_flags = '[]',
       review_risk = number % 7, review = iif(number % 50 = 0, 'pending', 'approved')
     FROM submissions s WHERE s.task_id = tasks.id`,
  );
}

function addRun(tx: Tx, task: Task, checkout: string, status: string): void {
  const [id, passed, command] = [generateId(), status === "succeeded", "npm test"];
  const commonColumns = { project_id: task.project_id, actor_name: ACTOR.name };
  const times = {
    started_at: tx.now,
    [status === "running" ? "expires_at" : "ended_at"]: addMilliseconds(tx.now, MINUTE),
  };
  tx.db.insert("runs", { id, ...commonColumns, ...times, task_id: task.id, status, actor_id: ACTOR.id, checkout });
  const result = { status: passed ? "passed" : "failed", source: "executed", command };
  tx.db.insert("validations", {
    id: generateId(),
    ...commonColumns,
    ...result,
    run_id: id,
    summary: "",
    created_at: tx.now,
  });
  recordEvent(tx, task.id, { kind: "claimed", runId: id });
  recordEvent(tx, task.id, { kind: "validated", runId: id, body: `The tests ${result.status}`, data: result });
  if (passed) completeTask(tx, task, id, "Fixed", { level: "checked", commands: [command] });
}
