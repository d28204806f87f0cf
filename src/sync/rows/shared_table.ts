import * as v from "valibot";
import type { Tx } from "../../store/store.ts";
import { ID } from "../input/values.ts";
import { isJsonEqual, type Table } from "./table.ts";

/** Some or all of a row's fields, as JSON values. */
export type Values = Record<string, unknown>;

/** How concurrent changes of a field merge. By default the later one wins, and the other is listed as a conflict. */
export interface MergeRule {
  /**
   * `set`: a list whose elements are added and removed independently. `map`: an object whose keys merge independently.
   * `counter`: an integer whose increments add up.
   */
  type?: "set" | "map" | "counter";
  /** Fields that change together with this one, and come from the same winner. */
  with?: string[];
  /** The change whose values have the highest rank wins, whatever its time. */
  rank?(values: Values): number;
  /** Whether the values of two concurrent changes conflict. The default is whether this field differs. */
  isConflict?(a: Values, b: Values): boolean;
  /** The field's name in a conflict. */
  label?: string;
}

export interface SharedTableDeclaration {
  /** Its fields are shared, except those in `bundleOnly`. One of them is `id`. */
  rows: Table<v.ObjectEntries>;
  /** The key of its rows' list in their parent row in a bundle. The default is the table's name. */
  listName?: string;
  /** The table that owns its rows, and the column that references the owner. The default owner is the project. */
  parent?: { table: string; column: string };
  /** The columns that never leave this store. Each must be nullable or have a default. */
  localColumns: string[];
  /** The fields that bundles have and sync omits, each with the value that a synced row gets. */
  bundleOnly?: Values;
  /** Fields that are SQL expressions and not columns. `:machine` is this machine's name. */
  computed?: Record<string, { sql: string; schema: v.GenericSchema }>;
  merge?: Record<string, MergeRule>;
  /** Rows are never updated, so they have no conflicts. */
  appendOnly?: boolean;
  /** SQL expression that identifies a row on every machine. The default is `id`. */
  key?: string;
  /** SQL condition of the rows that are shared. */
  condition?: string;
  /** Rows can be deleted. A row that does not exist has a null `id`. */
  deletable?: boolean;
  /** The fields of free text, in which `#N` follows task N when it is renumbered. */
  textFields?: string[];
  /** The table of each row's history, and the fields that a history row has changed. */
  history?: { table: string; listChangedFields(historyRow: Values): string[] };
  /** Programs write its text, which may contain local paths. */
  hasGeneratedText?(row: Values): boolean;
  /** Returns `row` without the parts of its fields that are local or private. */
  toShared?(row: Values, tx: Tx): Values;
}

/** A table whose rows are in the change log and in bundles. */
export class SharedTable {
  readonly name: string;
  readonly listName: string;
  /** The schema of each field in a bundle. */
  readonly bundleFields: v.ObjectEntries;
  /** The schema of each field in the change log. */
  readonly fields: v.ObjectEntries;
  readonly defaults: Values;
  /** The rule of each field that is not in another field's `with`. */
  readonly rules: ReadonlyMap<string, MergeRule>;
  readonly key: string;
  /** The arguments of `json_object` that select the fields of a bundle and the parent's ID. */
  readonly selection: string;

  constructor(readonly declaration: SharedTableDeclaration) {
    const { rows, listName = rows.name, parent, bundleOnly = {}, computed = {}, merge = {}, key } = declaration;
    const computedFields = Object.entries(computed);
    this.name = rows.name;
    this.listName = listName;
    this.key = key ?? "id";
    this.bundleFields = {
      ...rows.fields,
      ...Object.fromEntries(computedFields.map(([field, { schema }]) => [field, schema])),
    };
    this.fields = Object.fromEntries(
      Object.entries({ ...this.bundleFields, ...parent && { [parent.column]: ID } })
        .filter(([field]) => !(field in bundleOnly) && field !== this.key),
    );
    this.defaults = Object.fromEntries(
      Object.entries({ ...this.bundleFields, ...this.fields }).map(([field, schema]) => [field, v.getDefault(schema)]),
    );
    const groupedFields = new Set(Object.values(merge).flatMap((rule) => rule.with ?? []));
    this.rules = new Map(
      Object.keys(this.fields).filter((field) => !groupedFields.has(field)).map((field) => [field, merge[field] ?? {}]),
    );
    this.selection = [
      rows.selection,
      ...computedFields.map(([field, { sql }]) => `'${field}', ${sql}`),
      ...parent ? [`'${parent.column}', ${parent.column}`] : [],
    ].join(", ");
  }

  /** Returns the entries of `values` that are among `fields` and differ from their default. */
  omitDefaults(values: Values, fields: v.ObjectEntries = this.fields): Values {
    const result: Values = {};
    for (const field in fields) {
      const value = values[field];
      if (value !== undefined && !isJsonEqual(value, this.defaults[field])) result[field] = value;
    }
    return result;
  }
}
