import type { Tx } from "../../store/store.ts";
import { getGitStatus, getInputEntry, type Inputs } from "../../system/scan/inputs.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { FileChange } from "../run/manifests.ts";
import { isSourcePath } from "./path_roles.ts";

/** Maps each untracked file that is a check's own output to its mode and hash after the last check. */
export type GeneratedFiles = ReadonlyMap<string, string>;

/** Above this count, the entries of deleted files are dropped. */
const MAX_GENERATED_FILES = 1000;

export function listGeneratedFiles(tx: Tx, checkout: string): GeneratedFiles {
  const rows = tx.db.all<{ path: string; entry: string }>(
    "SELECT path, entry FROM byproducts WHERE checkout = ?",
    checkout,
  );
  return new Map(rows.map(({ path, entry }) => [path, entry]));
}

export function saveGeneratedFiles(tx: Tx, checkout: string, previous: GeneratedFiles, updated: GeneratedFiles): void {
  for (const path of previous.keys()) {
    if (!updated.has(path)) tx.db.run("DELETE FROM byproducts WHERE checkout = ? AND path = ?", checkout, path);
  }
  for (const [path, entry] of updated) {
    if (previous.get(path) !== entry) {
      tx.db.run("INSERT OR REPLACE INTO byproducts VALUES (?, ?, ?)", checkout, path, entry);
    }
  }
}

/** Returns the generated files after a check wrote `outputs`. A file that was edited or added to git is dropped. */
export function computeGeneratedFiles(previous: GeneratedFiles, outputs: string[], after: Inputs): GeneratedFiles {
  const updated = new Map(
    previous.entries().filter(([path, entry]) => {
      const currentEntry = getInputEntry(after, path);
      if (!currentEntry) return previous.size <= MAX_GENERATED_FILES;
      return (currentEntry === entry || isSharedLog(after, path)) && getGitStatus(after, path) !== "tracked";
    }),
  );
  for (const path of outputs) updated.set(path, getInputEntry(after, path) ?? "");
  return updated;
}

/** Returns changes without generated files that were deleted, or created or rewritten by a check. */
export function excludeGeneratedFiles<Change extends FileChange>(
  changes: Change[],
  generatedFiles: GeneratedFiles,
  scan: Scan,
): Change[] {
  return changes.filter(({ path }) =>
    !generatedFiles.has(path) ||
    (scan.manifest.get(path) ? !isGeneratedFile(generatedFiles, scan, path) : isSourcePath(path))
  );
}

/** Returns true if scan has path as an untracked file, other than a source, with the content that a check gave it. */
export function isGeneratedFile(generatedFiles: GeneratedFiles, scan: Scan, path: string): boolean {
  const entry = generatedFiles.get(path);
  return !!entry && scan.manifest.get(path) === entry && !isSourcePath(path) && !scan.files.get(path)!.tracked;
}

/** Returns true if path is a check's output, and is as the last check left it. */
export function isUneditedOutput(generatedFiles: GeneratedFiles, inputs: Inputs, path: string): boolean {
  const entry = generatedFiles.get(path);
  if (entry === undefined) return false;
  // Format 1 recorded every new file as generated, including sources.
  const isUnedited = (getInputEntry(inputs, path) ?? "") === entry &&
    (!isSourcePath(path) || getGitStatus(inputs, path) === "ignored");
  return isUnedited || isSharedLog(inputs, path);
}

/** A development server may append at any time to an ignored log that changes whenever a check runs. */
function isSharedLog(inputs: Inputs, path: string): boolean {
  return path.endsWith(".log") && getGitStatus(inputs, path) === "ignored";
}
