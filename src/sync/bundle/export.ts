import type { DataPaths } from "../../base/data_paths.ts";
import { LIMITS } from "../../base/limits.ts";
import { excludePrivateEntries } from "../../domain/entries/privacy.ts";
import type { Tx } from "../../store/store.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { readMaskedFile } from "../../system/secrets/file_masking.ts";
import { maskDocument } from "../../text/document_masking.ts";
import { BUNDLE } from "../input/formats.ts";
import { type Counts, incrementCount } from "../input/report.ts";
import { PAGE_ROWS, ProjectLog } from "../log/project_log.ts";
import { ENTRY_TABLES } from "../rows/entries.ts";
import { SNAPSHOTS } from "../rows/runs.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable, listChildTables, PROJECT_KEY } from "../rows/shared_tables.ts";
import { ChangeCollector, type UnsavedChanges } from "./listed_changes.ts";
import { BundleWriter } from "./writer.ts";

export interface ExportResult {
  /** The bundle's bytes, in order. */
  chunks: Uint8Array[];
  bytes: number;
  counts: Counts;
  /** Counts of omitted private entries, and of logs and artifacts that would exceed the size limit. */
  left_out: Counts;
  /** They must be saved before the bundle is used, so that later edits are known to follow from it. */
  unsaved: UnsavedChanges[];
}

/** Upper bound on the JSON around one file's content, and on the bundle's trailer. */
const FILE_OVERHEAD_BYTES = 128;

/** Serializes the projects as a bundle, and writes nothing. If `paths` is given, logs and artifacts are included. */
export function exportBundle(
  tx: Tx,
  projectIds: string[],
  paths: DataPaths | undefined,
  includesChanges: boolean,
): ExportResult {
  const writer = new BundleWriter();
  const [counts, omitted]: Counts[] = [{}, {}];
  const unsaved: UnsavedChanges[] = [];
  const files: { id: string; path: string; name: string }[] = [];
  writer.writeObject(BUNDLE, () => {
    writeList("projects", projectIds.toSorted(), (id) => writeProject(new ProjectLog(tx, id)));
    writeList(
      "files",
      selectFilesWithinLimit(),
      ({ id, path, name }) => writer.write(JSON.stringify({ id, content: readMaskedFile(path, name).toBase64() })),
    );
  });
  writer.write("\n");
  return { bytes: writer.flush(), chunks: writer.chunks, counts, left_out: omitted, unsaved };

  function writeProject(log: ProjectLog): void {
    const table = getSharedTable("projects");
    const project = maskDocument(log.findRow(table, PROJECT_KEY)!);
    const collector = includesChanges ? new ChangeCollector(log) : undefined;
    writer.writeObject(table.omitDefaults(project, table.bundleFields), () => {
      collector?.addRow(table, project);
      for (const childTable of listChildTables(table)) {
        const rows = log.listBundleRows(childTable, [log.projectId]);
        incrementCount(counts, childTable.listName, rows.length);
        const serializedRows = iterateSerializedRows(childTable, rows);
        writer.writeList(childTable.listName, serializedRows, (row) => writer.writeObject(row));
      }
      if (!collector) return;
      collector.addDeletedRows();
      unsaved.push(collector.unsaved);
      const changes = maskDocument(collector.listedChanges, "changes");
      if (changes.length > 0) writer.writeList("changes", changes, (change) => writer.writeObject(change));
    });
    for (const name of Object.keys(ENTRY_TABLES)) {
      const sql = `SELECT count(*) FROM ${name} WHERE project_id = ? AND private`;
      incrementCount(omitted, "private", tx.db.value(sql, log.projectId));
    }

    /** Empties `rows`, so that the memory of each page is freed. */
    function* iterateSerializedRows(table: SharedTable, rows: Values[]): Generator<Values> {
      while (rows.length > 0) yield* serializeRows(table, rows.splice(0, PAGE_ROWS));
    }

    /** Returns `storedRows` as the bundle has them, with the rows that they own. */
    function serializeRows(table: SharedTable, storedRows: Values[]): Values[] {
      const rows = storedRows.map((row) => maskDocument(prepareRow(table, row)));
      const serializedRows = rows.map((row) => table.omitDefaults(row, table.bundleFields));
      for (const serialized of table.name === "runs" ? serializedRows : []) {
        const [snapshot] = SNAPSHOTS.listRows(tx, "run_id", String(serialized.id));
        serialized.snapshot = snapshot && maskDocument(excludePrivateEntries(tx, snapshot.content), "snapshot");
      }
      for (const childTable of rows.length > 0 ? listChildTables(table) : []) {
        const { listName, declaration: { parent } } = childTable;
        const indexesById = new Map(rows.map(({ id }, index) => [id, index]));
        const children = log.listBundleRows(childTable, rows.map(({ id }) => String(id)));
        for (const [childIndex, serializedChild] of serializeRows(childTable, children).entries()) {
          const index = indexesById.get(children[childIndex][parent!.column])!;
          ((rows[index][listName] ??= []) as Values[]).push(children[childIndex]);
          ((serializedRows[index][listName] ??= []) as Values[]).push(serializedChild);
        }
        incrementCount(counts, listName, children.length);
      }
      for (const row of rows) {
        if (table.name === "tasks") incrementCount(counts, "dependencies", (row.blockers as string[]).length);
        collector?.addRow(table, row);
      }
      return serializedRows;
    }
  }

  /** Returns `row` as a bundle has it, and notes its file. */
  function prepareRow(table: SharedTable, row: Values): Values {
    const [id, runId] = [String(row.id), String(row.run_id)];
    // No process supervises it on the importing machine. A later import brings its final status.
    if (table.name === "executions" && row.status === "running") return { ...row, status: "interrupted" };
    if (paths && table.name === "executions") files.push({ id, path: paths.getLogPath(runId, id), name: "" });
    if (paths && table.name === "artifacts") {
      files.push({ id, path: paths.getArtifactPath(runId, id), name: String(row.name) });
    }
    // The history of an entry can hold private text.
    return table.listName === "history" ? table.declaration.toShared!(row, tx) : row;
  }

  /** Selects the smallest files first, so that one large artifact does not displace many logs. */
  function selectFilesWithinLimit(): typeof files {
    let remainingBytes = LIMITS.importBytes - writer.flush() - FILE_OVERHEAD_BYTES;
    const existingFiles = files.map((file) => ({ ...file, size: statIfPresent(file.path)?.size ?? -1 }))
      .filter(({ size }) => size >= 0).sort((a, b) => a.size - b.size);
    const selectedFiles = existingFiles.filter(({ size }) =>
      (remainingBytes -= size * 4 / 3 + FILE_OVERHEAD_BYTES) >= 0
    );
    incrementCount(omitted, "files", existingFiles.length - selectedFiles.length);
    return selectedFiles;
  }

  function writeList<Item>(name: string, items: Item[], writeItem: (item: Item) => void): void {
    incrementCount(counts, name, items.length);
    writer.writeList(name, items, writeItem);
  }
}
