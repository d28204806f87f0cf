import type { Tx } from "../../../src/store/store.ts";
import { compareText } from "../../../src/sync/log/change.ts";
import { ProjectLog } from "../../../src/sync/log/project_log.ts";
import { toPortableValues } from "../../../src/sync/log/shared_values.ts";
import { SHARED_TABLES } from "../../../src/sync/rows/shared_tables.ts";

/** Reads every shared field from the rows of a project, by default the store's first, in an order that is the same in every store. */
export function readSharedState(tx: Tx, machine?: string, projectId?: string): Record<string, unknown> {
  const log = new ProjectLog(tx, projectId ?? tx.db.value<string>("SELECT id FROM projects")!, machine);
  return Object.fromEntries(
    SHARED_TABLES.values().map((table) => [
      table.name,
      log.listRows(table).sort(([a], [b]) => compareText(a, b)).map((
        [id, row],
      ) => [id, toPortableValues(tx, table, row)]),
    ]),
  );
}
