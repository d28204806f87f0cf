import * as v from "valibot";
import { EVENT_KINDS, type EventData } from "../../domain/task/events.ts";
import { LOWEST_PRIORITY } from "../../domain/task/priority.ts";
import { type EvidenceSummary, MERGE_STATUSES, REVIEW_STATUSES } from "../../domain/task/tasks.ts";
import {
  ANY_TEXT,
  HASH,
  ID,
  integerSchema,
  jsonSchema,
  LINE,
  NAME,
  NAMES,
  nullableSchema,
  TEXT,
  TIME,
} from "../input/values.ts";
import { type RowOf, Table } from "./table.ts";
import { VERIFICATION_SUMMARY_FIELDS } from "./verification.ts";

/** The `rank` column, which orders task lists, supports task numbers below ten times this value. */
const MAX_NUMBER = 1_000_000_000;

export const OPTIONAL_TEXT = v.optional(TEXT, "");
export const TAGS = v.optional(NAMES, () => []);
export const PRIORITY = integerSchema(0, LOWEST_PRIORITY);
export const REVISION = integerSchema(1, MAX_NUMBER);
export const LEVEL = v.picklist(["required", "checked", "unvalidated", "imported"]);
export const CHANGES = v.record(v.string(), v.object({ from: v.unknown(), to: v.unknown() }));

export const TASKS = new Table(
  "tasks",
  {
    id: ID,
    number: integerSchema(1, MAX_NUMBER),
    title: NAME,
    description: OPTIONAL_TEXT,
    acceptance_criteria: OPTIONAL_TEXT,
    notes: OPTIONAL_TEXT,
    priority: PRIORITY,
    labels: TAGS,
    assignee: nullableSchema(NAME),
    parent_id: nullableSchema(ID),
    outcome: nullableSchema(v.picklist(["done", "cancelled"])),
    blocked_reason: nullableSchema(TEXT),
    evidence: nullableSchema(
      jsonSchema<EvidenceSummary>(
        v.object({ level: LEVEL, commands: v.array(v.string()), ...VERIFICATION_SUMMARY_FIELDS }),
      ),
    ),
    review: nullableSchema(v.picklist(REVIEW_STATUSES)),
    review_flags: nullableSchema(v.array(NAME)),
    review_risk: nullableSchema(integerSchema()),
    diff_id: nullableSchema(HASH),
    merge_status: nullableSchema(v.picklist(MERGE_STATUSES)),
    branch: nullableSchema(LINE),
    merged_commit: nullableSchema(HASH),
    origin: nullableSchema(TEXT),
    revision: REVISION,
    created_by: LINE,
    created_at: TIME,
    updated_at: TIME,
    closed_at: nullableSchema(TIME),
    deleted_at: nullableSchema(TIME),
  },
  "number",
  ["labels", "evidence", "review_flags"],
);

const LINE_COMMENT = v.object({
  path: v.string(),
  side: v.picklist(["old", "new"]),
  line: integerSchema(1),
  end_line: integerSchema(1),
  body: v.string(),
  lines: v.array(v.string()),
});

const EVENT_DATA = v.object({
  changes: v.optional(CHANGES),
  blocker: v.optional(v.number()),
  checkout: v.optional(v.string()),
  status: v.optional(v.string()),
  source: v.optional(v.string()),
  command: v.optional(v.string()),
  diff_id: v.optional(v.string()),
  comments: v.optional(v.array(LINE_COMMENT)),
  branch: v.optional(v.string()),
  commit: v.optional(v.string()),
  paths: v.optional(v.array(v.string())),
  task: v.optional(v.number()),
});

export const EVENTS = new Table(
  "events",
  {
    id: ID,
    kind: v.picklist(EVENT_KINDS),
    run_id: nullableSchema(ID),
    actor_id: LINE,
    actor_name: LINE,
    created_at: TIME,
    // No size limit: some bodies embed a text that is itself at the limit.
    body: v.optional(ANY_TEXT, ""),
    data: v.optional(jsonSchema<EventData>(EVENT_DATA), () => ({})),
  },
  "created_at, seq",
  ["data"],
);

export type TaskRow = RowOf<typeof TASKS>;
export type EventRow = RowOf<typeof EVENTS>;
