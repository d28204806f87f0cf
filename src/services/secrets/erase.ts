import { IstokError } from "../../base/errors.ts";
import { dirname } from "../../base/paths.ts";
import { rebuildSearchIndexes } from "../../domain/erasure/search_indexes.ts";
import { withRollback } from "../../store/savepoint.ts";
import type { Tx } from "../../store/store.ts";
import { eraseFromLog } from "../../sync/log/erasure.ts";
import { PRIVATE_DIRECTORY_OPTIONS, readTextIfPresent, removeIfPresent } from "../../system/fs/files.ts";
import { writeFileAtomic } from "../../system/fs/output_file.ts";
import { loadErasedFingerprints } from "../../system/secrets/sources.ts";
import { computeFingerprint, findFingerprintSpans } from "../../text/secrets/fingerprints.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { eraseFromFiles, findRemainingFiles } from "./erase_files.ts";
import { eraseFromRows } from "./erase_rows.ts";
import { SecretEraser } from "./eraser.ts";

export interface ErasureResult {
  /** The number of database values that held the secret. */
  values: number;
  /** The number of changes in the sync log that held it. The next sync removes it from the remote. */
  sync_changes: number;
  rewritten_files: string[];
  removed_files: string[];
  /** The required checks that cannot run until they are added again. */
  checks: string[];
  /** Files that still hold it: in a task's worktree, or in use by a running command. */
  remaining_files: string[];
}

/** Erases `secret` from the store and masks it from now on. Repeating an interrupted erasure completes it. */
export async function eraseSecret(context: ServiceContext, secret: string, dryRun: boolean): Promise<ErasureResult> {
  const eraser = new SecretEraser(secret);
  const eraseRows = (tx: Tx): Pick<ErasureResult, "values" | "sync_changes" | "checks"> => {
    const checks = eraseFromChecks(tx, context, eraser, dryRun);
    const sync_changes = eraseFromLog(tx, (text) => eraser.eraseText(text));
    const values = eraseFromRows(tx.db, eraser);
    if (!dryRun) {
      rebuildSearchIndexes(tx);
      // The write lock keeps a concurrent erasure from overwriting the file.
      saveFingerprints(context, eraser);
    }
    return { values, sync_changes, checks };
  };
  const rows = await context.write((tx) => dryRun ? withRollback(tx, eraseRows) : eraseRows(tx));
  const files = await eraseFromFiles(context, eraser, dryRun);
  if (!dryRun) await eraseFreePages(context);
  const remaining_files = [...files.busy, ...findRemainingFiles(context.paths, eraser, dryRun)];
  return { ...rows, rewritten_files: files.rewritten, removed_files: files.removed, remaining_files };
}

/** Removes the unmasked commands that hold the secret, and returns the names of all checks that hold it. */
function eraseFromChecks(tx: Tx, { paths }: ServiceContext, eraser: SecretEraser, dryRun: boolean): string[] {
  return tx.db.all<{ id: string; name: string; spec: string }>("SELECT id, name, spec FROM checks").filter(
    ({ id, spec }) => {
      const path = paths.getCheckSecretsPath(id);
      if (!eraser.isInText(spec) && !eraser.isInText(readTextIfPresent(path) ?? "")) return false;
      if (!dryRun) removeIfPresent(path);
      return true;
    },
  ).map(({ name }) => name);
}

function saveFingerprints({ paths }: ServiceContext, eraser: SecretEraser): void {
  const fingerprints = loadErasedFingerprints(paths);
  const isKnown = (text: string): boolean =>
    fingerprints.some((known) => known.length === text.length && findFingerprintSpans(text, known).length > 0);
  fingerprints.push(
    ...eraser.literals.filter((text) => !text.includes("\n") && !isKnown(text)).map(computeFingerprint),
  );
  Deno.mkdirSync(dirname(paths.erasedSecrets), PRIVATE_DIRECTORY_OPTIONS);
  writeFileAtomic(paths.erasedSecrets, [new TextEncoder().encode(JSON.stringify(fingerprints))]);
}

/** Rewrites the database file, whose free pages and WAL keep deleted content. */
async function eraseFreePages(context: ServiceContext): Promise<void> {
  const database = await context.read((tx) => tx.db);
  if (database.vacuum()) return;
  throw new IstokError(
    "storage_failed",
    `Cannot clear ${database.path}-wal, which may still hold the secret: another process has a transaction open.`,
    "Close that process, and erase the secret again.",
  );
}
