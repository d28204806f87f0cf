import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { copyManifestFilesIntoRows } from "../../domain/run/manifest_storage.ts";
import { copyDatabase } from "../../store/backup.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { prepareOutput, withWriteErrorContext } from "../../system/fs/output_file.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { assertNoExistingFile } from "./existing_file.ts";

/** Copies the database to the absolute path `file`. An existing file is replaced only if `force` is true. */
export async function createBackup(
  context: ServiceContext,
  file: string,
  force: boolean,
): Promise<{ path: string; bytes: number }> {
  const { database, internalPaths: dataPaths } = context.paths;
  if (!statIfPresent(database)) {
    const hint = createHint`Name the database with ${citeArgument("database")}, or register a repository with ${
      citeCommand("init")
    }.`;
    throw new IstokError("not_found", `There is no database at ${database} to back up.`, hint);
  }
  const source = await context.read((tx) => tx.db);
  const path = prepareOutput(file, dataPaths);
  if (!force) assertNoExistingFile(path);
  // SQLite would apply the old file's write-ahead log to the new file.
  if (statIfPresent(`${path}-wal`) || statIfPresent(path)?.isFile === false) {
    const message = `Cannot replace ${path}: it is a database in use, or not a regular file.`;
    throw new IstokError("invalid_argument", message, createHint`Repeat ${citeCommand("backup")} with a new file.`);
  }
  withWriteErrorContext(path, () => copyDatabase(source, path, (copy) => copyManifestFilesIntoRows(source, copy)));
  return { path, bytes: Deno.statSync(path).size };
}
