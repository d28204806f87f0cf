import { IstokError, UsageError } from "../base/errors.ts";
import { setLruEntry } from "../base/lru.ts";
import { addMilliseconds, DAY } from "../base/time.ts";
import type { OperationContext } from "../ops/framework/operation_context.ts";
import type { Tx } from "../store/store.ts";
import { computeHash } from "../system/fs/hashing.ts";

export const IDEMPOTENCY_HEADER = "Idempotency-Key";

const KEY_PATTERN = /^[\x21-\x7e]{1,200}$/;
const KEY_RETENTION_MS = 7 * DAY;
const MAX_CACHED_RESULTS = 100;

export interface KeyedWrite {
  key: string;
  /** The operation, project and arguments. A result is replayed only for an equal request. */
  request: unknown;
  run(context: OperationContext): unknown;
}

/** Applies each keyed write at most once. Keys are stored with the write; results are cached only in memory. */
export class IdempotencyGuard {
  readonly #attempts = new Map<string, { requestHash: string; result: Promise<unknown> }>();

  async runOnce(context: OperationContext, write: KeyedWrite): Promise<unknown> {
    const { key } = write;
    if (!KEY_PATTERN.test(key)) {
      throw new UsageError(`${IDEMPOTENCY_HEADER} must be 1 to 200 visible ASCII characters.`, "Send a UUID.");
    }
    const requestHash = await computeHash(JSON.stringify(write.request));
    const attempt = this.#attempts.get(key);
    if (attempt?.requestHash === requestHash) return attempt.result;
    const result = runWithStoredKey(context, write);
    if (attempt) return result;
    setLruEntry(this.#attempts, key, { requestHash, result }, MAX_CACHED_RESULTS);
    result.catch(() => this.#attempts.delete(key));
    return result;
  }
}

/** Inserts `key` in the first write transaction of `run`, so that a crash keeps both or neither. */
async function runWithStoredKey(context: OperationContext, { key, run }: KeyedWrite): Promise<unknown> {
  await context.read((tx) => assertKeyUnused(tx, key));
  const { write } = context;
  let isStored = false;
  context.write = async (callback) => {
    const result = await write((tx) => {
      if (!isStored) storeKey(tx, key);
      return callback(tx);
    });
    isStored = true;
    return result;
  };
  try {
    return await run(context);
  } catch (error) {
    // An operation that fails after its first transaction may be repeated.
    if (isStored) await write((tx) => tx.db.run("DELETE FROM idempotency_keys WHERE key = ?", key));
    throw error;
  }
}

function storeKey(tx: Tx, key: string): void {
  assertKeyUnused(tx, key);
  tx.db.run("DELETE FROM idempotency_keys WHERE created_at < ?", addMilliseconds(tx.now, -KEY_RETENTION_MS));
  tx.db.insert("idempotency_keys", { key, created_at: tx.now });
}

function assertKeyUnused(tx: Tx, key: string): void {
  if (!tx.db.get("SELECT 1 FROM idempotency_keys WHERE key = ?", key)) return;
  throw new IstokError(
    "invalid_transition",
    "An earlier attempt was saved, although its response was lost. This attempt changed nothing.",
    "Check the saved result before you send this again.",
    { already_applied: true },
  );
}
