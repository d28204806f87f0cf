import type { Tx } from "../../store/store.ts";
import type { ServiceContext } from "./service_context.ts";

const DEFAULT_CACHE_KIB = 2000;
const BULK_CACHE_KIB = 32 * 1024;

/** Like `context.write`, for many rows. SQLite would otherwise write its cache and statement journals to disk meanwhile. */
export async function writeInBulk<Result>(context: ServiceContext, callback: (tx: Tx) => Result): Promise<Result> {
  const db = await context.read((tx) => tx.db);
  db.exec(`PRAGMA temp_store = MEMORY; PRAGMA cache_size = -${BULK_CACHE_KIB}`);
  try {
    return await context.write(callback);
  } finally {
    db.exec(`PRAGMA temp_store = DEFAULT; PRAGMA cache_size = -${DEFAULT_CACHE_KIB}`);
    if (db.needsVacuum) db.vacuum();
  }
}
