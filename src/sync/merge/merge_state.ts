import type { HintText } from "../../base/hints.ts";
import { isSynced } from "../../domain/project/synced_projects.ts";
import type { Tx } from "../../store/store.ts";
import type { ImportReport } from "../input/report.ts";
import { captureRow } from "../log/capture.ts";
import { type Change, compareText, type Displacement } from "../log/change.ts";
import type { TaskNumbering } from "../log/mentions.ts";
import { createChange } from "../log/new_change.ts";
import type { ProjectLog } from "../log/project_log.ts";
import { RowLog } from "../log/row_log.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable } from "../rows/shared_tables.ts";

export interface MergeOptions {
  /** `choice` is a change that resolves a conflict here. It prevails over the rows that it collides with. */
  source: "remote" | "bundle" | "choice";
  /** Returns the row as a bundle has it, including the parts that the log omits. */
  getBundleRow?(table: SharedTable, rowId: string): Values | undefined;
  /** New events to insert without a log, and the numbering that their text uses. */
  unloggedEvents?: { rows: Values[]; numbering: TaskNumbering };
}

/** A row that a merge may change. */
export interface MergedRow {
  rowLog: RowLog;
  /** Its changes before the merge. */
  previousChanges: Change[];
  /** Its fields before the merge, or undefined if it was not stored. */
  previousRow: Values | undefined;
  /** Whether the merge has inserted or updated it. */
  isWritten: boolean;
}

export type MergeResult = Pick<ImportReport, "added" | "updated" | "renumbered" | "conflicts" | "checks"> & {
  /** The number of changes that were new here. */
  receivedCount: number;
  warnings: HintText[];
};

/** The working state of one merge. */
export class MergeState {
  readonly tx: Tx;
  readonly result: MergeResult = {
    ...{ receivedCount: 0, added: {}, updated: {} },
    ...{ renumbered: [], conflicts: [], checks: [], warnings: [] },
  };
  /** The texts that received erasures have masked. */
  readonly erasedSecrets = new Set<string>();
  /** The events after this position are those that the merge has inserted. */
  readonly lastEventSeq: number;
  /** True for a new store, in which no row needs to be looked up. */
  readonly #wasLogEmpty: boolean;
  readonly #hasUnloggedRows: boolean;
  readonly #rowsByTable = new Map<string, Map<string, MergedRow>>();

  constructor(readonly log: ProjectLog, readonly options: MergeOptions) {
    this.tx = log.tx;
    this.#wasLogEmpty = log.findLastSeq() === 0;
    this.#hasUnloggedRows = !isSynced(this.tx, log.projectId);
    this.lastEventSeq = this.tx.db.value<number>("SELECT max(seq) FROM events") ?? 0;
  }

  /** Returns the version of `change` that the log has, after capturing its row if that has no log yet. */
  findChange(change: Change): Change | undefined {
    const loadedLog = this.getRows(change.table).get(change.row)?.rowLog;
    if (loadedLog) return loadedLog.changes.find(({ id }) => id === change.id);
    if (this.#wasLogEmpty) return undefined;
    const table = getSharedTable(change.table);
    if (this.#hasUnloggedRows && table.declaration.appendOnly) {
      captureRow(this.log, table, change.row, this.log.findRow(table, change.row));
    }
    return this.log.findChange(change);
  }

  /** Returns the rows of the table that the merge has loaded, by key. */
  getRows(tableName: string): Map<string, MergedRow> {
    return this.#rowsByTable.getOrInsertComputed(tableName, () => new Map());
  }

  loadRow(tableName: string, rowId: string): MergedRow {
    return this.getRows(tableName).getOrInsertComputed(rowId, () => {
      const table = getSharedTable(tableName);
      const rowLog = this.#wasLogEmpty ? new RowLog(table, rowId, [], this.log) : this.log.loadRowLog(table, rowId);
      // Every stored row has a log by now, unless a condition excludes it or it has only default values.
      const mayExist = rowLog.changes.length > 0 || tableName === "projects" || !!table.declaration.condition;
      const previousRow = mayExist ? this.log.findAnyRow(table, rowId) : undefined;
      return { rowLog, previousChanges: [...rowLog.changes], previousRow, isWritten: false };
    });
  }

  /**
   * Appends a change that restores an invariant which concurrent changes broke together. It has the time of the row's
   * latest change, so that it wins no tie against a person's later edit.
   */
  appendRepair({ rowLog }: MergedRow, edit: Values, displaced?: Displacement): void {
    const at = rowLog.listHeads().map(({ at }) => at).sort(compareText).at(-1)!;
    const isChoice = this.options.source === "choice";
    const change = createChange(rowLog, edit, { at, displaced: isChoice ? undefined : displaced });
    rowLog.setChange(change);
    this.log.saveChange(change);
  }
}
