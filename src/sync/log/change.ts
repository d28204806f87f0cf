import * as v from "valibot";
import { ImportValidationError, type JsonPath } from "../input/source.ts";
import { ID, integerSchema, LINE, NAME, TIME, validateValue } from "../input/values.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable, SHARED_TABLES } from "../rows/shared_tables.ts";

/** One write to one row. A row's changes form a directed acyclic graph, and its values are a function of that graph. */
export interface Change {
  table: string;
  /** The row's key. */
  row: string;
  id: string;
  /** The row's latest changes that the writer had. A root change, which holds the entire row, has none. */
  parents?: string[];
  /** One more than the greatest depth of `parents`. A root's is 0. */
  depth?: number;
  /** The writer's time. It only breaks ties between concurrent changes. */
  at: string;
  machine?: string;
  /** A root omits default values. Otherwise a counter has its increment, and a map its changed keys. */
  values: Values;
  /** The elements that each set gained. */
  added?: Record<string, string[]>;
  /** In a root: the IDs of the history rows that had changed each field. They order roots of the same row. */
  history?: Record<string, string[]>;
  /** In a deletion: the number of the row's history rows that record work. */
  work_count?: number;
  /** The ID of the task that each task number in `values` meant. */
  mentions?: Record<string, string>;
  /** The values that this change replaced to restore an invariant. They are listed as a conflict. */
  displaced?: Displacement;
  /** How many times a secret was erased from this change. The version with the highest count replaces the others. */
  erasures?: number;
}

export interface Displacement {
  field: string;
  /** For a set, only the removed elements. */
  values: Values;
  reason: string;
}

const CHANGE_ID = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/, "must be 16 hexadecimal digits"));
const VALUES = v.custom<Values>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "must be an object",
);

const CHANGE = v.strictObject({
  table: v.picklist([...SHARED_TABLES.keys()]),
  row: NAME,
  id: CHANGE_ID,
  parents: v.optional(v.pipe(v.array(CHANGE_ID), v.nonEmpty("must not be empty"))),
  depth: v.optional(integerSchema(1)),
  at: TIME,
  machine: v.optional(NAME),
  values: VALUES,
  added: v.optional(v.record(LINE, v.array(LINE))),
  history: v.optional(v.record(LINE, v.array(ID))),
  work_count: v.optional(integerSchema()),
  mentions: v.optional(v.record(v.pipe(v.string(), v.digits("must be a task number")), ID)),
  displaced: v.optional(v.strictObject({ field: LINE, values: VALUES, reason: LINE })),
  erasures: v.optional(integerSchema(1)),
});

const ROOT_SCHEMAS = new Map(SHARED_TABLES.values().map(({ name, fields }) => [name, v.strictObject(fields)]));

/** Returns `value` if it is a valid change. Otherwise throws ImportValidationError. */
export function validateChange(value: unknown, jsonPath: JsonPath = []): Change {
  const { table: tableName, row, parents, depth, values, displaced } = validateValue(CHANGE, value, jsonPath);
  const table = getSharedTable(tableName);
  const valuesPath = [...jsonPath, "values"];
  if (table.key === "id") validateValue(ID, row, [...jsonPath, "row"]);
  if (!parents !== !depth) throw new ImportValidationError("parents and depth must be given together", jsonPath);
  if (!parents) validateValue(ROOT_SCHEMAS.get(tableName)!, values, valuesPath);
  else if (table.declaration.appendOnly) throw new ImportValidationError(`${tableName} are never updated`, jsonPath);
  else validatePartialValues(table, values, valuesPath);
  if (displaced) {
    validateValue(v.picklist([...table.rules.keys()]), displaced.field, [...jsonPath, "displaced", "field"]);
    validatePartialValues(table, displaced.values, [...jsonPath, "displaced", "values"]);
  }
  return value as Change;
}

function validatePartialValues(table: SharedTable, values: Values, jsonPath: JsonPath): void {
  for (const [field, value] of Object.entries(values)) {
    const fieldPath = [...jsonPath, field];
    if (!Object.hasOwn(table.fields, field) || field === table.declaration.parent?.column) {
      throw new ImportValidationError(`${field.slice(0, 80)} is not a field that can change`, fieldPath);
    }
    if (table.declaration.deletable && values.id === null && value === null) continue;
    const isMap = table.rules.get(field)?.type === "map";
    const entries = isMap && Object.entries(validateValue(VALUES, value, fieldPath));
    const assignedValue = entries ? Object.fromEntries(entries.filter(([, entry]) => entry !== null)) : value;
    validateValue(table.fields[field], assignedValue, fieldPath);
  }
}

export function generateChangeId(): string {
  return crypto.getRandomValues(new Uint8Array(8)).toHex();
}

/**
 * Returns a 64-bit hash of `text`, in the format of a change ID. It is not cryptographic: it only has to tell apart
 * the changes of one row, and Web Crypto cannot be called inside a transaction.
 */
export function hashToChangeId(text: string): string {
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    high = Math.imul(high ^ text.charCodeAt(index), 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low + high, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}

/** Compares by UTF-16 code unit, which gives the same order in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The root of a project that has only default settings is empty, and is not recorded. */
export function isEmptyChange({ values }: Change): boolean {
  return Object.keys(values).length === 0;
}
