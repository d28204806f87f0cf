// Simulates a later Istok with one more migration. Usage: `future_migration.ts DATABASE [stall]`.
// With `stall`, it prints "midway" during the migration and blocks on stdin.
import { Database } from "../../src/store/database.ts";
import { applyMigrations, MIGRATIONS } from "../../src/store/migrations.ts";

const [path, stall] = Deno.args;
const database = new Database(path);
// A one-page cache forces the uncommitted migration to be written to disk.
database.exec("PRAGMA cache_size = 1");
database.connection.function("midway", () => {
  if (!stall) return 0;
  console.log("midway");
  return Deno.stdin.readSync(new Uint8Array(1));
});
applyMigrations(database, [
  ...MIGRATIONS,
  `UPDATE tasks SET title = upper(title);
   CREATE TABLE padding AS SELECT zeroblob(500000) AS bytes;
   SELECT midway();
   ALTER TABLE tasks ADD COLUMN estimate INTEGER;`,
]);
database.close();
