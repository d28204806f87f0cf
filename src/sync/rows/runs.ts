import * as v from "valibot";
import { RUN_STATUSES } from "../../domain/run/runs.ts";
import { ANY_TEXT, HASH, ID, integerSchema, LINE, NAME, nullableSchema, TEXT, TIME } from "../input/values.ts";
import { COMMAND_SPEC } from "./projects.ts";
import { EVIDENCE, SNAPSHOT, TEST_COUNTS } from "./run_documents.ts";
import { type RowOf, Table } from "./table.ts";
import { LEVEL, REVISION } from "./tasks.ts";

// Leases, process identities and file manifests are specific to one machine, and are not exported.

export const RUNS = new Table(
  "runs",
  {
    id: ID,
    status: v.picklist(RUN_STATUSES),
    revision: REVISION,
    actor_id: LINE,
    actor_name: LINE,
    checkout: v.pipe(TEXT, v.regex(/^(?:\/|$)/, "must be an absolute path")),
    base_commit: nullableSchema(HASH),
    fingerprint: nullableSchema(HASH),
    started_at: TIME,
    ended_at: nullableSchema(TIME),
    evidence_level: nullableSchema(LEVEL),
    summary: nullableSchema(ANY_TEXT),
    evidence: nullableSchema(EVIDENCE),
  },
  "started_at, rowid",
  ["evidence"],
);

export const SNAPSHOTS = new Table("snapshots", { content: SNAPSHOT }, "run_id", ["content"]);

export const EXECUTIONS = new Table(
  "executions",
  {
    id: ID,
    validates: v.boolean(),
    check_name: nullableSchema(LINE),
    command: ANY_TEXT,
    spec: COMMAND_SPEC,
    checkout: TEXT,
    status: v.picklist(["succeeded", "failed", "timed_out", "cancelled", "interrupted", "not_started"]),
    exit_code: nullableSchema(integerSchema()),
    started_at: TIME,
    ended_at: nullableSchema(TIME),
    duration_ms: nullableSchema(integerSchema()),
    output_bytes: integerSchema(),
    output_tail: v.optional(v.string(), ""),
  },
  "started_at, id",
  ["spec"],
);

export const VALIDATIONS = new Table(
  "validations",
  {
    id: ID,
    execution_id: nullableSchema(ID),
    source: v.picklist(["executed", "reported", "ci"]),
    status: v.picklist(["passed", "failed", "void"]),
    command: ANY_TEXT,
    check_name: nullableSchema(LINE),
    summary: v.string(),
    tests: nullableSchema(TEST_COUNTS),
    fingerprint: nullableSchema(HASH),
    actor_name: LINE,
    created_at: TIME,
    dismissed_reason: nullableSchema(TEXT),
  },
  "rowid",
  ["tests"],
);

export const ARTIFACTS = new Table(
  "artifacts",
  { id: ID, name: NAME, sha256: HASH, bytes: integerSchema(), actor_name: LINE, created_at: TIME },
  "created_at, id",
);

export type RunRow = RowOf<typeof RUNS>;
