import type { DataPaths } from "../../base/data_paths.ts";
import { dirname } from "../../base/paths.ts";
import { PRIVATE_DIRECTORY_OPTIONS, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { writeFileAtomic } from "../../system/fs/output_file.ts";
import { ImportValidationError } from "../input/source.ts";
import { type Bundle, listNestedRows } from "./format.ts";

export type PendingFile = [path: string, content: Uint8Array];

/** Returns the bundle's logs and artifacts that the store lacks, each with its destination path. */
export function findMissingFiles({ projects, files }: Bundle, paths: DataPaths): PendingFile[] {
  const pathsById = new Map<string, string>();
  const tasks = projects.flatMap((project) => listNestedRows(project, "tasks"));
  for (const run of tasks.flatMap((task) => listNestedRows(task, "runs"))) {
    const listIds = (listName: string): string[] => listNestedRows(run, listName).map(({ id }) => String(id));
    for (const id of listIds("executions")) pathsById.set(id, paths.getLogPath(String(run.id), id));
    for (const id of listIds("artifacts")) pathsById.set(id, paths.getArtifactPath(String(run.id), id));
  }
  return files.map(({ id, content }, index): PendingFile => {
    if (!pathsById.has(id)) {
      throw new ImportValidationError(`file ${id} belongs to no execution or artifact`, ["files", index]);
    }
    return [pathsById.get(id)!, content];
  }).filter(([path]) => !statIfPresent(path));
}

/** Writes all of `files` or none. Call it last in the transaction that inserts the rows that reference them. */
export function writeFiles(files: PendingFile[]): void {
  try {
    for (const [path, content] of files) {
      Deno.mkdirSync(dirname(path), PRIVATE_DIRECTORY_OPTIONS);
      writeFileAtomic(path, [content]);
    }
  } catch (error) {
    for (const [path] of files) removeIfPresent(path);
    throw error;
  }
}
