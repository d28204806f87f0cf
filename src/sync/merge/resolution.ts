import { IstokError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { generateId } from "../../base/ids.ts";
import { recordEvent } from "../../domain/task/events.ts";
import { getTaskById } from "../../domain/task/tasks.ts";
import { requireOpen } from "../../domain/task/transitions.ts";
import { truncateToLine } from "../../text/format.ts";
import { captureChanges, listHistory } from "../log/capture.ts";
import { countWork, createChange } from "../log/new_change.ts";
import type { ProjectLog } from "../log/project_log.ts";
import type { Values } from "../rows/shared_table.ts";
import { type Conflict, listStoredConflicts, toConflict, truncateValue } from "./conflict_list.ts";
import { mergeChanges } from "./merge.ts";

/** Ends the conflict `id` on every machine, by writing its current or its other value. Returns the conflict. */
export function resolveConflict(log: ProjectLog, id: string, choice: "current" | "other"): Conflict {
  const { tx } = log;
  captureChanges(log);
  const stored = listStoredConflicts(log).find(({ conflict }) => conflict.id === id.toLowerCase());
  if (!stored) {
    const message = `There is no conflict ${truncateToLine(id, 80)}. It may have been resolved on another machine.`;
    throw new IstokError("not_found", message, createHint`See ${citeCommand("sync status")}.`);
  }
  const { rowLog, conflict } = stored;
  const { table, rowId } = rowLog;
  const description = toConflict(log, stored);
  const taskId = description.task === null ? undefined : log.findTaskId(description.task);
  const edit: Values = choice === "current" ? { ...conflict.values } : { ...conflict.otherValues };
  if (choice === "other") {
    if ("revision" in table.fields) edit.revision = 1;
    if ("updated_at" in table.fields) edit.updated_at = tx.now;
    // The previous ID of a check is in `removed_checks`.
    if (table.name === "checks" && edit.id) edit.id = generateId();
    if (edit.outcome === null) {
      for (const field of [...conflict.register.rule.with ?? [], "review", "merge_status"]) edit[field] = null;
    }
    if (edit.status === "running") {
      requireOpen(getTaskById(tx, taskId!), "resume a run of");
      edit.lease = null;
    }
  }
  const work_count = edit.deleted_at ? countWork(listHistory(log, table, rowId)) : undefined;
  mergeChanges(log, [createChange(rowLog, edit, { at: tx.now, machine: log.machine, work_count })], {
    source: "choice",
  });
  if (taskId) {
    const { field, value, other_value } = description;
    const [chosen, rejected] = (choice === "current" ? [value, other_value] : [other_value, value]).map(truncateValue);
    recordEvent(tx, taskId, { kind: "conflict", body: `For ${field}, chose "${chosen}" over "${rejected}".` });
  }
  return description;
}
