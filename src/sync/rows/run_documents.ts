import * as v from "valibot";
import type { TestCounts } from "../../checks/results/test_results.ts";
import type { Evidence } from "../../domain/evidence/evidence.ts";
import { HASH, ID, jsonSchema } from "../input/values.ts";
import { VERIFICATION_FIELDS } from "./verification.ts";

// Schemas of a run's JSON columns. The UI and commands read them without validation, so they are validated on import.

const text = v.string();
const texts = v.array(text);
const count = v.number();
const usage = v.object({ used: count, limit: count });
const objectListSchema = (fields: v.ObjectEntries): v.GenericSchema => v.array(v.object(fields));

export const TEST_COUNTS = jsonSchema<TestCounts>(
  v.object({ runner: text, total: count, passed: count, failed: count, skipped: count }),
);

export const EVIDENCE = jsonSchema<Evidence>(v.object({
  run_id: ID,
  level: v.picklist(["required", "checked", "unvalidated"]),
  commands: texts,
  checks: objectListSchema({ command: text, name: v.nullable(text), status: text, summary: v.nullable(text) }),
  waived: texts,
  override_reason: v.nullable(text),
  checkout: text,
  fingerprint: HASH,
  changed_files: objectListSchema({ path: text, change: text }),
  changed_count: count,
  commit_count: v.optional(count),
  commits: objectListSchema({ hash: HASH, subject: text }),
  ...{ changed_tests: texts, deleted_tests: texts, changed_check_scripts: texts },
  ...{ failing_at_claim: texts, flaky: texts, fixed: texts },
  test_count_drops: objectListSchema({ command: text, before: count, after: count }),
  ...VERIFICATION_FIELDS,
}));

const locationFields = { path: text, line_start: count, line_end: count };
const snippetFields = { ...locationFields, symbol: v.nullable(text), snippet: text, score: count, reasons: texts };
const entryFields = { id: ID, title: text, bytes: count, why: text };

export const SNAPSHOT = jsonSchema<Record<string, unknown>>(v.object({
  records: objectListSchema({ ...entryFields, revision: count, kind: text, body: text }),
  files: texts,
  likely_files: v.optional(texts),
  retrieval: objectListSchema(snippetFields),
  outline: v.optional(objectListSchema({ ...locationFields, symbol: text })),
  nearest_test: v.nullish(v.object({ ...snippetFields, command: v.nullable(text) })),
  knowledge: objectListSchema({ ...entryFields, revision: count, kind: text, summary: text, changed_sources: texts }),
  bytes: count,
  budgets: v.object({ records: usage, code: usage, knowledge: usage }),
  left_out: objectListSchema({ ...entryFields, type: text }),
  left_out_total: count,
  override_reason: v.nullable(text),
}));
