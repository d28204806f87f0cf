import type { Actor } from "../../base/actor.ts";
import { hasExpiredState } from "../../domain/run/lease_expiry.ts";
import { isStorageError } from "../../store/errors.ts";
import type { StoreConnection } from "./store_connection.ts";

const REAP_INTERVAL_MS = 200;

/**
 * Returns a function that records expired leases and dead supervisors, at most once every REAP_INTERVAL_MS.
 * There is no daemon, so it is called before each transaction.
 */
export function createLeaseReaper(connection: StoreConnection, actor: Actor): () => Promise<void> {
  let lastReapedAt = -Infinity;
  return async () => {
    if (performance.now() - lastReapedAt <= REAP_INTERVAL_MS) return;
    lastReapedAt = performance.now();
    if (!await connection.read(actor, hasExpiredState)) return;
    try {
      await connection.write(actor, (await import("../../domain/run/reaper.ts")).reapExpiredState);
    } catch (error) {
      // The caller may only read. If it writes, its own transaction throws the same storage error.
      if (!isStorageError(error)) throw error;
      lastReapedAt = Infinity;
    }
  };
}
