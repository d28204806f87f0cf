import { getErrorMessage } from "../base/errors.ts";
import { sleep } from "../base/time.ts";
import type { Database } from "./database.ts";

const MAX_ATTEMPTS = 1000;

/** Retries, since SQLite skips the busy timeout when processes race to change a new database's journal mode. */
export async function enableWriteAheadLog(database: Database): Promise<void> {
  for (let attempt = 1;; attempt++) {
    try {
      return database.exec("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (attempt === MAX_ATTEMPTS || !getErrorMessage(error).includes("locked")) throw error;
      await sleep(5 + Math.random() * 20);
    }
  }
}
