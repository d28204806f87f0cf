import { ensurePrivateFile } from "../system/fs/files.ts";
import { FileReplacement, syncPath } from "../system/fs/write.ts";
import { Database } from "./database.ts";

/**
 * Copies a consistent snapshot of `source` to `target` atomically, while other connections may write.
 * The source is reopened with its original options, so that it can be copied from a full or read-only disk.
 * `editCopy` runs in a transaction on the copy, before that replaces `target`.
 */
export function copyDatabase(source: Database, target: string, editCopy?: (copy: Database) => void): void {
  using replacement = new FileReplacement(target);
  const { tempPath } = replacement;
  // Uses a separate connection, since VACUUM cannot run inside the caller's transaction.
  const reader = new Database(source.path, source.options);
  try {
    ensurePrivateFile(tempPath);
    reader.run("VACUUM INTO ?", tempPath);
    if (editCopy) {
      const copy = new Database(tempPath);
      try {
        copy.write(() => editCopy(copy));
      } finally {
        copy.close();
      }
    }
    syncPath(tempPath);
    replacement.commit();
  } finally {
    reader.close();
  }
}
