import type { Submission } from "../../domain/merge/submissions.ts";
import type { Task } from "../../domain/task/tasks.ts";
import { truncateToLine } from "../../text/format.ts";
import { RUN_TRAILER } from "../submission/work_locator.ts";

/** Returns the body and trailers of the one commit that stands for `submission`. `note` is that of `task done`. */
export function formatTaskBody(task: Task, submission: Submission, note: string): string {
  const trailers = `Istok-Task: ${task.number}\n${RUN_TRAILER}: ${submission.run_id}\n`;
  return [note.trim() !== task.title && note.trim(), trailers].filter(Boolean).join("\n\n");
}

export function formatWorkSubject(task: Task): string {
  return truncateToLine(task.title);
}

export function formatMergeSubject(task: Task, target: string): string {
  return `Merge task ${task.number} into ${target}: ${truncateToLine(task.title)}`;
}
