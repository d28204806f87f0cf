import { SECOND } from "../../base/time.ts";
import type { Database } from "../../store/database.ts";

/** The estimate of one boot's time varies with rounding and with corrections of the clock. */
const BOOT_TIME_TOLERANCE_MS = 30 * SECOND;

function estimateBootTime(): number {
  return Math.round(Date.now() - Deno.osUptime() * SECOND);
}

/**
 * Calls `write`, which stores hundreds of megabytes, and syncs them once at the end. That is safe if the process dies,
 * but not if the system does, so the boot time is recorded meanwhile for `assertNoLostWrites`.
 */
export async function withoutSyncing<Result>(database: Database, write: () => Promise<Result>): Promise<Result> {
  const syncWithBootTime = (value: number): void => {
    database.exec("PRAGMA synchronous = NORMAL");
    database.run("UPDATE state SET unsynced_boot_time = ?", value);
    database.exec("PRAGMA wal_checkpoint(FULL)");
  };
  const bootTime = estimateBootTime();
  syncWithBootTime(bootTime);
  database.exec("PRAGMA synchronous = OFF");
  try {
    return await write();
  } finally {
    // A changed value makes the checkpoint write a page, without which it would not sync the file.
    syncWithBootTime(bootTime + 1);
    database.run("UPDATE state SET unsynced_boot_time = NULL");
  }
}

/** Throws an error that counts as corruption if the system has restarted since `withoutSyncing` was interrupted. */
export function assertNoLostWrites(database: Database): void {
  const bootTime = database.value<number | null>("SELECT unsynced_boot_time FROM state");
  if (bootTime && Math.abs(bootTime - estimateBootTime()) > BOOT_TIME_TOLERANCE_MS) {
    throw new Error("the index may be corrupt, since the system restarted before it was synced");
  }
}
