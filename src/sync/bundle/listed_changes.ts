import { computePendingChange } from "../log/capture.ts";
import { type Change, isEmptyChange } from "../log/change.ts";
import type { ProjectLog } from "../log/project_log.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { SHARED_TABLES } from "../rows/shared_tables.ts";
import { createImpliedRoot, getRowKey } from "./implied_root.ts";

/** Changes that a bundle lists or implies, and that the log did not have when the bundle was made. */
export interface UnsavedChanges {
  projectId: string;
  /** The log's last position at that time. */
  lastSeq: number;
  changes: Change[];
}

/** Selects the changes that a project's bundle lists: those of the rows that do not imply them. It writes nothing. */
export class ChangeCollector {
  readonly listedChanges: Change[] = [];
  readonly unsaved: UnsavedChanges;
  readonly #deletableKeys = new Set<string>();

  constructor(private readonly log: ProjectLog) {
    this.unsaved = { projectId: log.projectId, lastSeq: log.findLastSeq(), changes: [] };
  }

  /** Takes a row as the bundle has it: masked, and with its history. */
  addRow(table: SharedTable, row: Values): void {
    const { log } = this;
    const { appendOnly, condition, deletable, hasGeneratedText } = table.declaration;
    const key = getRowKey(table, row);
    if (deletable) this.#deletableKeys.add(`${table.name} ${key}`);
    const loggedIds = this.unsaved.lastSeq > 0 ? log.listChangeIds(table, key) : [];
    const isGenerated = hasGeneratedText?.(row);
    if (loggedIds.length === 0 && appendOnly && !isGenerated) return;
    const root = loggedIds.length < 2 ? createImpliedRoot(log.tx, table, row, log) : undefined;
    if (root && root.id === loggedIds[0]) return;
    // Only in these two cases can the row's own root differ from the implied one.
    if (loggedIds.length > 0 || isGenerated || condition) this.#addRowLog(table, key, root);
    else if (!isEmptyChange(root!)) this.unsaved.changes.push(root!);
  }

  /** Call it after the last row. */
  addDeletedRows(): void {
    for (const table of SHARED_TABLES.values().filter(({ declaration }) => declaration.deletable)) {
      for (const key of this.log.listLoggedRowIds(table)) {
        if (!this.#deletableKeys.has(`${table.name} ${key}`)) this.#addRowLog(table, key, undefined);
      }
    }
  }

  #addRowLog(table: SharedTable, key: string, impliedRoot: Change | undefined): void {
    const rowLog = this.log.loadRowLog(table, key);
    const pendingChange = computePendingChange(this.log, rowLog, this.log.findRow(table, key));
    if (pendingChange) this.unsaved.changes.push(pendingChange);
    const changes = rowLog.changes.concat(pendingChange ?? []);
    if (changes.length === 1 && changes[0].id === impliedRoot?.id) return;
    for (const change of changes) this.listedChanges.push(change);
  }
}
