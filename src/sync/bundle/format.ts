import * as v from "valibot";
import { BUNDLE } from "../input/formats.ts";
import { ImportValidationError, type JsonPath } from "../input/source.ts";
import { ID, listSchema, nullableSchema, validateValue } from "../input/values.ts";
import { type Change, validateChange } from "../log/change.ts";
import type { PROJECTS } from "../rows/projects.ts";
import { SNAPSHOTS } from "../rows/runs.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import { getSharedTable, listChildTables } from "../rows/shared_tables.ts";
import type { RowOf } from "../rows/table.ts";

// Unknown fields are rejected, since ignoring them would lose data. A new field requires a new format version.
// Format 1 is format 2 without `changes` and without the fields that have been added since.

/** A project's fields, its change log, and a list of rows for each table that it owns. */
export type BundledProject = RowOf<typeof PROJECTS> & Values & { changes: Change[] };

export interface Bundle {
  projects: BundledProject[];
  /** An execution's log or an artifact's content, keyed by the ID of that execution or artifact. */
  files: { id: string; content: Uint8Array }[];
}

const EXTRA_FIELDS: Record<string, v.ObjectEntries> = {
  projects: { changes: listSchema(v.unknown()) },
  runs: { snapshot: nullableSchema(SNAPSHOTS.fields.content) },
};

const BASE64 = v.pipe(
  v.string(),
  v.rawTransform(({ dataset, addIssue, NEVER }) => {
    try {
      return Uint8Array.fromBase64(dataset.value);
    } catch {
      addIssue({ message: "must be in Base64" });
      return NEVER;
    }
  }),
);

const BUNDLE_SCHEMA = v.strictObject({
  format: v.literal(BUNDLE.format),
  version: v.picklist([1, BUNDLE.version]),
  projects: v.array(buildRowSchema(getSharedTable("projects"))),
  files: listSchema(v.strictObject({ id: ID, content: BASE64 })),
});

/** Validates every value in `document`, and that its task references resolve within the bundle. */
export function readBundle(document: unknown): Bundle {
  const bundle = validateValue(BUNDLE_SCHEMA, document) as unknown as Bundle;
  assertNoDuplicates(bundle.projects, "id", ["projects"]);
  for (const [projectIndex, project] of bundle.projects.entries()) {
    const jsonPath = ["projects", projectIndex];
    for (const [index, change] of project.changes.entries()) validateChange(change, [...jsonPath, "changes", index]);
    const tasks = listNestedRows(project, "tasks");
    assertNoDuplicates(tasks, "number", [...jsonPath, "tasks"]);
    const ids = new Set(tasks.map(({ id }) => id));
    for (const [taskIndex, { blockers, parent_id }] of tasks.entries()) {
      const missingId = [blockers, parent_id].flat().find((id) => id && !ids.has(id));
      if (missingId) {
        throw new ImportValidationError(`task ${missingId} is not in the project`, [...jsonPath, "tasks", taskIndex]);
      }
    }
  }
  return bundle;
}

export function listNestedRows(row: Values, listName: string): Values[] {
  return row[listName] as Values[] | undefined ?? [];
}

function buildRowSchema(table: SharedTable): v.GenericSchema<unknown, Values> {
  const lists = listChildTables(table).map((child) => [child.listName, listSchema(buildRowSchema(child))]);
  return v.strictObject({ ...table.bundleFields, ...EXTRA_FIELDS[table.name], ...Object.fromEntries(lists) });
}

function assertNoDuplicates(items: Values[], key: string, jsonPath: JsonPath): void {
  const seen = new Set();
  const duplicateIndex = items.findIndex((item) => seen.size === seen.add(item[key]).size);
  if (duplicateIndex >= 0) {
    throw new ImportValidationError(`${key} ${items[duplicateIndex][key]} is used twice`, [
      ...jsonPath,
      duplicateIndex,
    ]);
  }
}
