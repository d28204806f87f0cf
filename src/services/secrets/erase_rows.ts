import type { Database } from "../../store/database.ts";
import { withMutableTable } from "../../store/mutable_table.ts";
import { isStructuralKey } from "../../text/document_masking.ts";
import type { SecretEraser } from "./eraser.ts";

/** These hold what a person wrote, even if it happens to be valid JSON. */
const PROSE_COLUMNS = [
  "title",
  "body",
  "description",
  "acceptance_criteria",
  "notes",
  "note",
  "summary",
  "output_tail",
];
/** `eraseFromLog` erases the sync log. The labels follow their tasks through a trigger. */
const EXCLUDED_TABLES = ["sync_changes", "task_labels"];

/** Masks the secret in every text column of every table, and returns the number of changed values. */
export function eraseFromRows(database: Database, eraser: SecretEraser): number {
  let valueCount = 0;
  for (const [table, columns] of listTextColumns(database)) {
    for (const column of columns) {
      const condition = buildCondition(column);
      const sql =
        `SELECT DISTINCT "${column}" AS text, json_valid("${column}") AS is_json FROM "${table}" WHERE ${condition}`;
      const replacements = database.all<{ text: string; is_json: number }>(sql, JSON.stringify(eraser.literals))
        .map(({ text, is_json }) => {
          const erased = is_json && !PROSE_COLUMNS.includes(column) ? eraser.eraseJson(text) : eraser.eraseText(text);
          // A command that lost an argument must not be run.
          return [
            text,
            column === "spec" && erased !== text ? JSON.stringify({ ...JSON.parse(erased), masked: true }) : erased,
          ];
        }).filter(([text, erased]) => erased !== text);
      if (replacements.length === 0) continue;
      const update =
        `WITH replacements AS MATERIALIZED (SELECT value ->> 0 AS old, value ->> 1 AS new FROM json_each(?))
        UPDATE "${table}" SET "${column}" = replacements.new FROM replacements WHERE "${column}" = replacements.old`;
      valueCount += withMutableTable(database, table, () => database.run(update, JSON.stringify(replacements)).changes);
    }
  }
  return valueCount;
}

export function isInRows(database: Database, eraser: SecretEraser): boolean {
  return listTextColumns(database).some(([table, columns]) =>
    columns.some((column) =>
      database.get(`SELECT 1 FROM "${table}" WHERE ${buildCondition(column)}`, JSON.stringify(eraser.literals))
    )
  );
}

/** Reads the schema, so that a new table or column is covered without a declaration. */
function listTextColumns(database: Database): [table: string, columns: string[]][] {
  const tables = database.values<string>(
    "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
  );
  return tables.filter((table) => !EXCLUDED_TABLES.includes(table)).map((table) => [
    table,
    database.values<string>("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", table)
      .filter((column) => !isStructuralKey(column)),
  ]);
}

/** The condition's parameter is a JSON array of strings. */
function buildCondition(column: string): string {
  return `EXISTS (SELECT 1 FROM (SELECT value AS literal FROM json_each(?)) WHERE instr("${column}", literal))`;
}
