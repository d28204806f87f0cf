import type { Project } from "../domain/project/projects.ts";
import { getNextTaskNumber } from "../domain/task/editing.ts";
import type { Tx } from "../store/store.ts";
import { deriveId } from "../sync/input/derived_id.ts";
import { createEmptyReport, type ImportReport, incrementCount } from "../sync/input/report.ts";
import { TaskWriter } from "../sync/rows/task_writer.ts";
import { type EventRow, EVENTS, type TaskRow, TASKS } from "../sync/rows/tasks.ts";
import { truncateToLine } from "../text/format.ts";
import { isTemporaryHold, toEventRows, toTaskRow } from "./conversion.ts";
import { findKnownIssues } from "./github_matching.ts";
import { updateGitHubTask } from "./github_update.ts";
import { type ImportedTask, planLinks } from "./links.ts";
import { writePages } from "./pages.ts";
import type { Tracker } from "./tracker.ts";

/** Adds the tasks, comments, links and outcomes that the project lacks. Never reverts a local change. */
export function importTracker(tx: Tx, { id, name, root }: Project, tracker: Tracker): ImportReport {
  const report = { ...createEmptyReport(tracker.format), projects: [{ id, name, root }] };
  report.skipped = { ...tracker.skipped };
  report.warnings = [...tracker.warnings];
  if (tracker.tasks.length + tracker.pages.length === 0) report.warnings.push("The source contains no tasks.");
  const writer = new TaskWriter(tx, id);
  const importedTasks = assignTaskNumbers(writer, tracker, report);
  const links = planLinks(writer, importedTasks, report);
  for (const importedTask of importedTasks) {
    const row = toTaskRow(importedTask, tracker.format, tx.now);
    const events = toEventRows(importedTask, row, tracker.format);
    const updateTask = tracker.format === "github" ? updateGitHubTask : updateExistingTask;
    const added = (importedTask.isNew ? addTask : updateTask)(writer, importedTask, row, events, report);
    incrementCount(report.added, "comments", added.filter(({ kind }) => kind === "comment").length);
    for (const event of added) writer.addEvent(row.id, event);
  }
  for (const [relation, link] of links) {
    writer.addLink(relation, link);
    if (link.owner.isNew) continue;
    const { number } = link.other;
    if (relation === "blocks") writer.recordEvent(link.from, "dependency_added", "", { blocker: number });
    else writer.recordEvent(link.from, "updated", "", { changes: { parent: { from: null, to: number } } });
  }
  writer.finish();
  writePages(tx, id, tracker, report);
  return report;
}

function assignTaskNumbers(writer: TaskWriter, tracker: Tracker, report: ImportReport): ImportedTask[] {
  const { format, tasks, references } = tracker;
  const knownIds = format === "github" ? findKnownIssues(writer.tx, writer.projectId, tracker) : undefined;
  const numbers = writer.listTaskNumbers();
  let nextNumber = getNextTaskNumber(writer.tx, writer.projectId);
  const firstNumberByKey = new Map<string, number>();
  const occurrenceCounts = new Map<string, number>();
  return [...tasks, ...references.filter((task) => knownIds?.has(task))].map((task) => {
    const identity = `${task.key}\n${task.discriminator ?? ""}`;
    occurrenceCounts.set(identity, (occurrenceCounts.get(identity) ?? 0) + 1);
    const id = knownIds?.get(task) ?? deriveId(writer.projectId, format, identity, occurrenceCounts.get(identity)!);
    const number = numbers.get(id) ?? nextNumber++;
    const firstNumber = firstNumberByKey.getOrInsert(task.key, number);
    if (firstNumber !== number) {
      report.warnings.push(`${task.name} is repeated: it is #${number}, and links lead to #${firstNumber}.`);
    }
    return { task, id, number, isNew: !numbers.has(id), unmappedLinks: [], missingBlockers: [] };
  });
}

/** Inserts a new task. Returns the events to add to its history, which is all of `events`. */
function addTask(
  writer: TaskWriter,
  { task }: ImportedTask,
  row: TaskRow,
  events: EventRow[],
  report: ImportReport,
): EventRow[] {
  writer.addTask(row);
  for (const [field] of task.extras) incrementCount(report.kept_in_notes.fields, field);
  incrementCount(report.added, "tasks");
  return events;
}

/** Closes the task if the tracker closed it and it has no local run or reopening. Returns the events to add. */
function updateExistingTask(
  writer: TaskWriter,
  { task, number }: ImportedTask,
  incoming: TaskRow,
  events: EventRow[],
  report: ImportReport,
): EventRow[] {
  const [local] = TASKS.listRows(writer.tx, "id", incoming.id);
  const history = EVENTS.listRows(writer.tx, "task_id", local.id);
  const knownIds = new Set(history.map(({ id }) => id));
  const newEvents = events.filter(({ id }) => !knownIds.has(id));
  const comments = newEvents.filter(({ kind }) => kind === "comment");
  const addWarning = (change: string): number =>
    report.warnings.push(`${task.name} is now ${change} in the source; #${number} was left as it is.`);
  if (local.title !== incoming.title && !history.some(({ data }) => data.changes?.title?.from === incoming.title)) {
    addWarning(`titled "${truncateToLine(incoming.title, 80)}"`);
  }
  const isNewlyClosed = newEvents.length > comments.length && !local.outcome && !local.deleted_at;
  if (isNewlyClosed && !history.some(({ kind, run_id }) => run_id || kind === "reopened")) {
    copyTaskOutcome(writer, local, incoming);
    incrementCount(report.updated, "tasks");
    return newEvents;
  }
  if (isNewlyClosed) addWarning(`${incoming.outcome}`);
  const isReleased = isTemporaryHold(local.blocked_reason) && !incoming.blocked_reason && !local.deleted_at;
  if (isReleased) copyTaskOutcome(writer, local, local);
  incrementCount(isReleased ? report.updated : report.unchanged, "tasks");
  return comments;
}

/** Also unblocks the task. */
function copyTaskOutcome(writer: TaskWriter, local: TaskRow, { outcome, closed_at, evidence }: TaskRow): void {
  if (local.blocked_reason !== null) writer.recordEvent(local.id, "unblocked", "");
  const revisionFields = { revision: local.revision + 1, updated_at: writer.tx.now };
  writer.updateTask(local, { outcome, closed_at, evidence, blocked_reason: null, ...revisionFields });
}
