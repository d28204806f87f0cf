import { getHomeDirectory } from "../../base/data_paths.ts";
import type { Tx } from "../../store/store.ts";
import { maskDocument } from "../../text/document_masking.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";

/** Returns the fields of `row` that the change log holds. */
export function pickSharedValues(tx: Tx, table: SharedTable, row: Values): Values {
  const sharedRow = table.declaration.toShared?.(row, tx) ?? row;
  const values: Values = {};
  for (const field in table.fields) values[field] = sharedRow[field];
  return values;
}

/** Returns the shared fields of a stored row, masked. Paths in text that a program wrote here become relative. */
export function toPortableValues(tx: Tx, table: SharedTable, row: Values): Values {
  const values = maskDocument(pickSharedValues(tx, table, row));
  if (!table.declaration.hasGeneratedText?.(row)) return values;
  const directories = tx.db.get<{ checkout: string; root: string | null }>(
    "SELECT checkout, root FROM runs JOIN projects p ON p.id = project_id WHERE runs.id = ? AND machine IS NULL",
    String(row.run_id ?? row.id),
  );
  if (!directories) return values;
  const replacements = [[directories.checkout, "."], [directories.root, "."], [getHomeDirectory(), "~"]]
    .filter((pair): pair is [string, string] => (pair[0]?.length ?? 0) > 1);
  const replacePaths = (text: string): string =>
    replacements.reduce(
      (result, [directory, replacement]) =>
        result.includes(directory)
          ? result.replace(new RegExp(`(?<![\\w.~-])${RegExp.escape(directory)}(?![\\w.-])`, "g"), replacement)
          : result,
      text,
    );
  return mapStrings(values, replacePaths);
}

/** Returns a copy of the JSON value `value` in which `mapText` has replaced each string. Keys are unchanged. */
export function mapStrings<Value>(value: Value, mapText: (text: string) => string): Value {
  if (typeof value === "string") return mapText(value) as Value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((element) => mapStrings(element, mapText)) as Value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapStrings(child, mapText)])) as Value;
}
