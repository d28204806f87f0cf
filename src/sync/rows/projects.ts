import * as v from "valibot";
import { DAY } from "../../base/time.ts";
import type { MaskedSpec } from "../../checks/command.ts";
import { findVacuousReason } from "../../checks/policy/policy.ts";
import type { CheckOptions } from "../../domain/evidence/checks.ts";
import { SETTINGS } from "../../domain/project/config.ts";
import {
  HASH,
  ID,
  integerSchema,
  jsonSchema,
  LINE,
  listSchema,
  NAME,
  nullableSchema,
  TEXT,
  TIME,
} from "../input/values.ts";
import { Table } from "./table.ts";

const CONFIG = v.strictObject(Object.fromEntries(
  Object.entries(SETTINGS).map((
    [key, { unit }],
  ) => [key, v.optional(v.custom(unit.isValid, `must be ${unit.expected}`))]),
));

export const PROJECTS = new Table(
  "projects",
  {
    id: ID,
    name: NAME,
    known_commit: nullableSchema(HASH),
    config: v.optional(jsonSchema<Record<string, number | string>>(CONFIG), () => ({})),
    removed_checks: listSchema(ID),
    created_at: TIME,
    deleted_at: nullableSchema(TIME),
  },
  "id",
  ["config", "removed_checks"],
);

const SPEC_FIELDS = {
  argv: v.pipe(v.array(TEXT), v.nonEmpty()),
  shell: v.boolean(),
  cwd: TEXT,
  env: v.record(v.pipe(v.string(), v.regex(/^[A-Za-z_]\w*$/)), TEXT),
  timeout_ms: integerSchema(1, 24 * DAY),
  reports: v.optional(v.array(TEXT)),
  masked: v.boolean(),
};

export const COMMAND_SPEC = jsonSchema<MaskedSpec>(v.object(SPEC_FIELDS));

export type CheckSpec = MaskedSpec & CheckOptions;

// Strict, since an extra key would override the check's name or title when the spec is read.
const CHECK_SPEC = v.pipe(
  jsonSchema<CheckSpec>(
    v.strictObject({
      ...SPEC_FIELDS,
      ignore: v.array(TEXT),
      paths: v.optional(v.array(TEXT)),
      task_id: v.optional(ID),
      allow_base_failures: v.optional(v.boolean()),
    }),
  ),
  v.check(({ argv, shell }) => !findVacuousReason(argv, shell), "must be a command that can fail"),
);

export const CHECKS = new Table(
  "checks",
  { id: ID, name: NAME, spec: CHECK_SPEC, created_by: LINE, created_at: TIME },
  "created_at, id",
  ["spec"],
);
