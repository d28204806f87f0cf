/** A repeated import of a GitHub issue updates the fields that the file has, except those that were changed locally. */
import { generateId } from "../base/ids.ts";
import type { EventData, EventKind } from "../domain/task/events.ts";
import { type ImportReport, incrementCount } from "../sync/input/report.ts";
import type { TaskWriter } from "../sync/rows/task_writer.ts";
import { type EventRow, EVENTS, type TaskRow, TASKS } from "../sync/rows/tasks.ts";
import { isTemporaryHold } from "./conversion.ts";
import { parseIssueKey } from "./github.ts";
import type { ImportedTask } from "./links.ts";
import { formatSection, TRACKER_NAMES } from "./tracker.ts";
import { normalizeName } from "./tracker_record.ts";

const ACTOR = TRACKER_NAMES.github;
const SOURCE_FIELDS = {
  title: "title",
  description: "body",
  labels: "labels",
  assignee: "assignees",
  notes: "",
} as const;
const STATE_FIELDS = ["state", "closed", "statereason", "closedat"];
const STATE_EVENT_KINDS: EventKind[] = ["completed", "cancelled", "reopened"];
const LINK_FIELDS_BY_NOTE = new Map([["waits for", "blockedby"], ["is part of", "parent"]]);

type AddEvent = (kind: EventKind, body?: string, data?: EventData) => void;

/** Returns the events to add to the task's history. */
export function updateGitHubTask(
  writer: TaskWriter,
  importedTask: ImportedTask,
  incoming: TaskRow,
  events: EventRow[],
  report: ImportReport,
): EventRow[] {
  const [local] = TASKS.listRows(writer.tx, "id", incoming.id);
  const history = EVENTS.listRows(writer.tx, "task_id", local.id);
  const knownIds = new Set(history.map(({ id }) => id));
  const newEvents = events.filter(({ id, kind }) => kind === "comment" && !knownIds.has(id));
  const addEvent: AddEvent = (kind, body = "", data = {}) => {
    const author = { run_id: null, actor_id: ACTOR, actor_name: ACTOR };
    newEvents.push({ id: generateId(), kind, ...author, created_at: writer.tx.now, body, data });
  };
  const localEvents = history.filter(({ actor_id }) => actor_id !== ACTOR);
  const comparison = { ...importedTask, local, incoming, localEvents, warnings: report.warnings };
  const changes = local.deleted_at ? {} : { ...mergeFields(comparison, addEvent), ...mergeState(comparison, addEvent) };
  const isUpdated = Object.keys(changes).length > 0;
  if (isUpdated) writer.updateTask(local, { ...changes, revision: local.revision + 1, updated_at: writer.tx.now });
  incrementCount(isUpdated ? report.updated : report.unchanged, "tasks");
  return newEvents;
}

interface Comparison extends ImportedTask {
  local: TaskRow;
  incoming: TaskRow;
  localEvents: EventRow[];
  warnings: ImportReport["warnings"];
}

function mergeFields(comparison: Comparison, addEvent: AddEvent): Partial<TaskRow> {
  const { task, number, local, incoming, localEvents, warnings } = comparison;
  const exportedFields = task.exportedFields ?? [];
  const changes: NonNullable<EventData["changes"]> = {};
  for (const field of Object.keys(SOURCE_FIELDS) as (keyof typeof SOURCE_FIELDS)[]) {
    if (field !== "notes" && !exportedFields.includes(SOURCE_FIELDS[field])) continue;
    const to = field === "notes" ? mergeNotes(local.notes, incoming.notes, exportedFields) : incoming[field];
    if (JSON.stringify(to) === JSON.stringify(local[field])) continue;
    const localEdits = localEvents.flatMap(({ data }) => data.changes?.[field] ?? []);
    if (localEdits.length === 0) changes[field] = { from: local[field], to };
    else if (field !== "notes" && !localEdits.some(({ from }) => JSON.stringify(from) === JSON.stringify(to))) {
      warnings.push(`${task.name} has another ${SOURCE_FIELDS[field]} in the source; #${number} keeps the local edit.`);
    }
  }
  if (Object.keys(changes).length > 0) addEvent("updated", "", { changes });
  const columns: Partial<TaskRow> = Object.fromEntries(Object.entries(changes).map(([field, { to }]) => [field, to]));
  const hasMoreExactOrigin = countKeyParts(incoming.origin) > countKeyParts(local.origin);
  return hasMoreExactOrigin ? { ...columns, origin: incoming.origin } : columns;
}

function countKeyParts(origin: string | null): number {
  return Object.values(parseIssueKey(origin?.replace(/^\w+:/, "") ?? "")).filter(Boolean).length;
}

/** The notes list one value per line. A line stays if its field is not among `exportedFields`. */
function mergeNotes(localNotes: string, incomingNotes: string, exportedFields: string[]): string {
  const listLines = (notes: string): string[] => notes.split(/\n+(?=- )/).slice(1);
  const isOutdated = (line: string): boolean => {
    const [, name = ""] = /^- (waits for|is part of|[^:]+)/.exec(line) ?? [];
    return exportedFields.includes(LINK_FIELDS_BY_NOTE.get(name) ?? normalizeName(name));
  };
  const incomingLines = listLines(incomingNotes);
  const keptLines = listLines(localNotes).filter((line) => incomingLines.includes(line) || !isOutdated(line));
  return formatSection(`From ${ACTOR}`, [...new Set([...keptLines, ...incomingLines])].join("\n"));
}

function mergeState(comparison: Comparison, addEvent: AddEvent): Partial<TaskRow> {
  const { task, number, local, incoming, localEvents, warnings } = comparison;
  const hasField = (name: string): boolean => !!task.exportedFields?.includes(name);
  // Without stateReason, a closed issue reads as done even if it was cancelled.
  const isStateChanged = hasField("statereason")
    ? local.outcome !== incoming.outcome
    : STATE_FIELDS.some(hasField) && !local.outcome !== !incoming.outcome;
  const isLocallyManaged = localEvents.some(({ kind, run_id }) => run_id || STATE_EVENT_KINDS.includes(kind));
  if (isStateChanged && !isLocallyManaged) {
    const { outcome, closed_at, evidence, blocked_reason } = incoming;
    if (local.outcome) addEvent("reopened");
    if (local.blocked_reason !== null) addEvent("unblocked");
    if (evidence) addEvent("completed", "", { status: evidence.level });
    else if (outcome) addEvent("cancelled", task.closingNote);
    return { outcome, closed_at, evidence, blocked_reason };
  }
  if (isStateChanged && !local.outcome) {
    warnings.push(`${task.name} is now ${incoming.outcome} in the source; #${number} was left as it is.`);
  }
  const isHoldOwnedByImport = local.blocked_reason === null
    ? !isLocallyManaged && !localEvents.some(({ kind }) => kind === "unblocked")
    : isTemporaryHold(local.blocked_reason);
  const { blocked_reason } = incoming;
  if (!hasField("blockedby") || local.outcome || !isHoldOwnedByImport || local.blocked_reason === blocked_reason) {
    return {};
  }
  addEvent(blocked_reason ? "blocked" : "unblocked", blocked_reason ?? "");
  return { blocked_reason };
}
