import { findCycleClosingLinks, type Link } from "../input/cycles.ts";
import { listHistory } from "../log/capture.ts";
import { type Change, compareText } from "../log/change.ts";
import { buildDeletion, countWork } from "../log/new_change.ts";
import type { RowLog } from "../log/row_log.ts";
import type { Values } from "../rows/shared_table.ts";
import { getSharedTable, PROJECT_KEY, SHARED_TABLES } from "../rows/shared_tables.ts";
import { TaskWriter } from "../rows/task_writer.ts";
import type { MergedRow, MergeState } from "./merge_state.ts";

// Each function appends repairs after the merged rows have been written, and returns the rows to write again.

/** Removes the links that the merge added and that close a cycle. A chosen link stays, and another one is removed. */
export function repairCycles(state: MergeState): MergedRow[] {
  return ([["blocks", "blockers"], ["parent", "parent_id"]] as const).flatMap(([relation, field]) => {
    const listTargets = (row: Values | undefined): string[] => [row?.[field] ?? []].flat() as string[];
    const addedKeys = new Set(
      state.getRows("tasks").values().flatMap(({ rowLog, previousRow }) =>
        listTargets(rowLog.computeValues()).filter((to) => !listTargets(previousRow).includes(to))
          .map((to) => rowLog.rowId + to)
      ),
    );
    if (addedKeys.size === 0) return [];
    const links = new TaskWriter(state.tx, state.log.projectId).listLinks(relation)
      .sort((a, b) => compareText(a.from + a.to, b.from + b.to));
    const isRemovable = ({ from, to }: Link): boolean =>
      addedKeys.has(from + to) !== (state.options.source === "choice");
    const removedLinks = findCycleClosingLinks(links.filter((link) => !isRemovable(link)), links.filter(isRemovable));
    return [...Map.groupBy(removedLinks, ({ from }) => from)].map(([taskId, taskLinks]) => {
      const task = state.loadRow("tasks", taskId);
      const removedIds = taskLinks.map(({ to }) => to);
      const remainingIds = listTargets(task.rowLog.computeValues()).filter((id) => !removedIds.includes(id));
      const [kept, removed] = relation === "blocks" ? [remainingIds, removedIds] : [null, removedIds[0]];
      const reason = "Together with a link from another machine, it would close a cycle.";
      state.appendRepair(task, { [field]: kept }, { field, values: { [field]: removed }, reason });
      return task;
    });
  });
}

/** Restores each deleted task or entry whose history has work that the deleting machine had not seen. */
export function repairDeletions(state: MergeState): MergedRow[] {
  return [...SHARED_TABLES.values()].filter(({ declaration }) => declaration.history).flatMap((table) => {
    const historyTable = getSharedTable(table.declaration.history!.table);
    const ownerIds = state.getRows(historyTable.name).values()
      .map(({ rowLog }) => rowLog.changes[0].values[historyTable.declaration.parent!.column]);
    const unloggedEvents = historyTable.name === "events" && state.options.unloggedEvents?.rows || [];
    const deletedIds = state.tx.db.values<string>(
      `SELECT id FROM ${table.name} WHERE id IN (SELECT value FROM json_each(?)) AND deleted_at NOTNULL
         AND ${table.declaration.condition ?? "true"}`,
      JSON.stringify([
        ...new Set([...state.getRows(table.name).keys(), ...ownerIds, ...unloggedEvents.map(({ task_id }) => task_id)]),
      ]),
    );
    return deletedIds.flatMap((id) => {
      const row = state.loadRow(table.name, id);
      const deletions = listLiveFieldWrites(row.rowLog, "deleted_at");
      const workCount = countWork(listHistory(state.log, table, id));
      if (deletions.some(({ work_count = 0 }) => work_count >= workCount)) return [];
      state.appendRepair(row, { deleted_at: null }, {
        field: "deleted_at",
        values: { deleted_at: deletions[0].values.deleted_at },
        reason: "It was deleted on one machine while it was worked on on another, so it was restored.",
      });
      return [row];
    });
  });
}

/** Sends a task to review if it was done while another machine changed what it requires. */
export function repairCompletions(state: MergeState): MergedRow[] {
  return [...state.getRows("tasks").values()].filter((task) => {
    const changedRequirements = listRequirementsChangedDuringCompletion(task.rowLog);
    if (changedRequirements.length === 0) return false;
    state.appendRepair(task, { outcome: "done", review: "pending" }, {
      field: "outcome",
      values: { outcome: null, closed_at: null, evidence: null },
      reason: `It was done on one machine while another ${changedRequirements.join(" and ")}.`,
    });
    return true;
  });
}

/** Deletes the checks in `removed_checks`. They can have a live root if they were removed before there was a log. */
export function repairRemovedChecks(state: MergeState): MergedRow[] {
  if (state.getRows("projects").size + state.getRows("checks").size === 0) return [];
  const removedIds = new Set(state.log.findRow(getSharedTable("projects"), PROJECT_KEY)!.removed_checks as unknown[]);
  const names = state.tx.db.values<string>("SELECT lower(name) FROM checks WHERE project_id = ?", state.log.projectId);
  return names.map((name) => state.loadRow("checks", name)).filter((check) => {
    const { rowLog } = check;
    const versions = listLiveFieldWrites(rowLog, "id").map((change) => rowLog.getValues(change));
    if (!versions.some(({ id }) => removedIds.has(id))) return false;
    state.appendRepair(check, versions.find(({ id }) => !removedIds.has(id)) ?? buildDeletion(rowLog.table));
    return true;
  });
}

function listRequirementsChangedDuringCompletion(rowLog: RowLog): string[] {
  if (rowLog.changes.length === 1) return [];
  const merged = rowLog.computeValues();
  if (merged.outcome !== "done") return [];
  const completions = listLiveFieldWrites(rowLog, "outcome").filter(({ values }) => values.outcome === "done");
  const isRelated = (a: Change, b: Change): boolean => a === b || rowLog.isAncestor(a, b) || rowLog.isAncestor(b, a);
  const isConcurrent = (field: string): boolean =>
    listLiveFieldWrites(rowLog, field).some((write) => !completions.some((completion) => isRelated(write, completion)));
  const seen = rowLog.filterChanges((change) => change === completions[0] || rowLog.isAncestor(change, completions[0]))
    .computeValues();
  const hasNewBlocker = (merged.blockers as string[]).some((id) => !(seen.blockers as string[] ?? []).includes(id));
  const requirements: [field: string, isChanged: boolean, description: string][] = [
    ["acceptance_criteria", merged.acceptance_criteria !== seen.acceptance_criteria, "changed its criteria"],
    ["blockers", hasNewBlocker, "added a blocker"],
    ["blocked_reason", !!merged.blocked_reason && merged.blocked_reason !== seen.blocked_reason, "blocked it"],
  ];
  return requirements.filter(([field, isChanged]) => isChanged && isConcurrent(field)).map(([, , text]) => text);
}

function listLiveFieldWrites(rowLog: RowLog, field: string): Change[] {
  return rowLog.listLiveWrites({ field, rule: rowLog.table.rules.get(field)! });
}
