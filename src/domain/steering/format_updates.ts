import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint, type HintText } from "../../base/hints.ts";
import { KIB } from "../../base/limits.ts";
import { getByteLength, truncateToBytes, truncateToLine } from "../../text/format.ts";
import type { DeliveredRecord } from "../context/selection.ts";
import type { Run } from "../run/runs.ts";
import type { TaskUpdate } from "./task_updates.ts";

/** Leaves room for the rest of an MCP response. */
const MAX_UPDATES_BYTES = 6 * KIB;
const MAX_DISPLAYED_UPDATES = 20;

const UPDATE_ACTIONS: Record<TaskUpdate["kind"], string> = {
  comment: "commented",
  blocked: "blocked it",
  title: "changed the title to",
  description: "changed the description to",
  acceptance_criteria: "changed the acceptance criteria to",
  rule: "set a rule for every task",
  withheld: "withheld text that arrived from others",
};

/** Formats updates as one block. If they are too long, it keeps the latest and says where the rest is. */
export function formatTaskUpdates(taskNumber: number, updates: TaskUpdate[]): HintText {
  const displayed = updates.slice(-MAX_DISPLAYED_UPDATES);
  const totalBytes = getByteLength(displayed.map(({ text }) => text).join(""));
  const maxBytes = totalBytes > MAX_UPDATES_BYTES ? MAX_UPDATES_BYTES / displayed.length : Infinity;
  let isTruncated = displayed.length < updates.length;
  const lines = displayed.map(({ kind, actor_name, text }) => {
    const isTooLong = getByteLength(text) > maxBytes;
    isTruncated ||= isTooLong;
    const body = isTooLong ? `${truncateToBytes(text, maxBytes)} …` : text || "(empty)";
    return `- ${truncateToLine(actor_name, 60)} ${UPDATE_ACTIONS[kind]}:\n  ${body.replaceAll("\n", "\n  ")}`;
  });
  const block = `Task ${taskNumber} changed while you worked on it.\n${lines.join("\n")}`;
  if (!isTruncated) return block;
  return createHint`${block}\nThis is shortened. Read all of it with ${
    citeCommand("task show", { task_id: taskNumber })
  } and ${citeCommand("resume")}.`;
}

/** `rules` are the records that cover a file which `run` has changed. */
export function createTaskChangedError(run: Run, updates: TaskUpdate[], rules: DeliveredRecord[] = []): IstokError {
  const ruleLines = [
    `Task ${run.task_number} changes files with rules that you have not been sent:`,
    ...rules.map(({ title, why, body }) => `- ${title} (${why})\n${body}`.trim()),
  ].join("\n");
  const details = { updates, new_rules: rules };
  if (updates.length === 0) {
    return new IstokError("task_changed", ruleLines, "Check that your change follows them, then repeat this.", details);
  }
  return new IstokError(
    "task_changed",
    createHint`${formatTaskUpdates(run.task_number, updates)}${rules.length > 0 ? `\n${ruleLines}` : ""}`,
    createHint`Act on this first. If it tells you to stop, use ${
      citeCommand("task handoff", { task_id: run.task_number, note: "Where it stands" })
    }. If the work still meets the task, repeat this call.`,
    details,
  );
}
