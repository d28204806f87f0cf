import assert from "node:assert/strict";
import { Database } from "../../store/database.ts";
import { applyMigrations } from "../../store/migrations.ts";
import { LOCAL_TABLES, SHARED_TABLES } from "./shared_tables.ts";

function createDatabase() {
  const database = new Database(":memory:");
  applyMigrations(database);
  return database;
}

Deno.test("every table is declared as shared or as local", () => {
  const sql = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY 1";
  assert.deepEqual([...SHARED_TABLES.keys(), ...LOCAL_TABLES].sort(), createDatabase().values(sql));
});

Deno.test("every column of a shared table is declared as shared or as local", () => {
  const database = createDatabase();
  for (const { name, declaration: { rows, localColumns, parent, computed = {} } } of SHARED_TABLES.values()) {
    const columns = database.values("SELECT name FROM pragma_table_info(?) ORDER BY 1", name);
    const implicitColumns = ["project_id", parent?.column, ...Object.keys(computed)]
      .filter((column) => columns.includes(column));
    assert.deepEqual([...Object.keys(rows.fields), ...localColumns, ...implicitColumns].sort(), columns, name);
  }
});

Deno.test("every merge rule and text field names a shared field", () => {
  for (const { name, fields, declaration: { merge = {}, textFields = [] } } of SHARED_TABLES.values()) {
    const namedFields = Object.entries(merge).flatMap(([field, rule]) => [field, ...rule.with ?? []]);
    assert.deepEqual([...namedFields, ...textFields].filter((field) => !(field in fields)), [], name);
  }
});
