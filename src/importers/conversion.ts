import { IstokError } from "../base/errors.ts";
import { citeCommand, createHint } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { DEFAULT_PRIORITY } from "../domain/task/editing.ts";
import type { EventKind } from "../domain/task/events.ts";
import { deriveId } from "../sync/input/derived_id.ts";
import type { EventRow, TaskRow } from "../sync/rows/tasks.ts";
import { formatList, getByteLength } from "../text/format.ts";
import type { ImportedTask } from "./links.ts";
import { formatSection, joinParagraphs, type Tracker, TRACKER_NAMES } from "./tracker.ts";

export function toTaskRow(
  { task, id, number, unmappedLinks, missingBlockers }: ImportedTask,
  format: Tracker["format"],
  now: string,
): TaskRow {
  const tracker = TRACKER_NAMES[format];
  const metadataLines = [...task.extras.map(([name, value]) => `${name}: ${value}`), ...unmappedLinks];
  const list = metadataLines.map((line) => `- ${line.replaceAll("\n", "\n  ")}`).join("\n");
  const notes = joinParagraphs(task.notes, formatSection(`From ${tracker}`, list));
  const { title, description, acceptance_criteria, labels, outcome = null } = task;
  if ([description, acceptance_criteria, notes].some((text) => getByteLength(text) > LIMITS.textBytes)) {
    const message = `Cannot import ${task.name}: its text is over the limit of 1 MiB. Nothing was changed.`;
    throw new IstokError("limit_exceeded", message, createHint`Shorten it, then run ${citeCommand("import")} again.`);
  }
  const created_at = task.created_at ?? task.updated_at ?? task.closed_at ?? now;
  const updated_at = task.updated_at ?? task.closed_at ?? created_at;
  const hold = task.hold ??
    (missingBlockers.length > 0 ? `waiting for ${formatList(missingBlockers, 5)}` : undefined) ??
    (task.deferredUntil && task.deferredUntil > now ? `deferred until ${task.deferredUntil}` : undefined);
  return {
    ...{ id, number, title, description, acceptance_criteria, notes, labels, outcome, created_at, updated_at },
    priority: task.priority ?? DEFAULT_PRIORITY,
    assignee: task.assignee ?? null,
    ...{ review: null, review_flags: null, review_risk: null, diff_id: null },
    ...{ merge_status: null, branch: null, merged_commit: null },
    parent_id: null,
    blocked_reason: hold && !outcome ? `Marked as ${hold} in ${tracker}` : null,
    evidence: outcome === "done" ? { level: "imported", commands: [] } : null,
    origin: `${format}:${task.name}`,
    revision: 1,
    created_by: task.author || tracker,
    closed_at: outcome && (task.closed_at ?? updated_at),
    deleted_at: null,
  };
}

/** Whether `blockedReason` is one that an import set, and that a later import lifts once its cause has ended. */
export function isTemporaryHold(blockedReason: string | null): boolean {
  return /^Marked as (?:waiting for|deferred until) /.test(blockedReason ?? "");
}

/** Builds the task's history events from the tracker's data. An event has the same ID on every import. */
export function toEventRows({ task, id }: ImportedTask, row: TaskRow, format: Tracker["format"]): EventRow[] {
  const tracker = TRACKER_NAMES[format];
  const createEvent = (
    kind: EventKind,
    actor: string,
    created_at: string,
    body: string,
    key: string = "",
  ): EventRow => (
    { id: deriveId(id, kind, key), kind, run_id: null, actor_id: actor, actor_name: actor, created_at, body, data: {} }
  );
  const occurrenceCounts = new Map<string, number>();
  const comments = task.comments.filter(({ text }) => text).map(({ author, text, created_at }) => {
    const key = `${author}\n${created_at}\n${text}`;
    occurrenceCounts.set(key, (occurrenceCounts.get(key) ?? 0) + 1);
    return createEvent(
      "comment",
      author || tracker,
      created_at ?? row.created_at,
      text,
      `${occurrenceCounts.get(key)}\n${key}`,
    );
  });
  const events = [createEvent("created", row.created_by, row.created_at, `From ${tracker}: ${task.name}`), ...comments];
  if (!row.closed_at) return events;
  const closingEvent = createEvent(
    row.evidence ? "completed" : "cancelled",
    tracker,
    row.closed_at,
    task.closingNote ?? "",
  );
  return [...events, { ...closingEvent, data: row.evidence ? { status: row.evidence.level } : {} }];
}
