import * as v from "valibot";
import { REJECTION_CODES, VERIFICATION_STATUSES, WEAKENING_KINDS } from "../../domain/verification/verification.ts";

// Every field is optional, because evidence from `run finish` or from format 1 has none.

const text = v.string();

export const VERIFICATION_SUMMARY_FIELDS = {
  verification: v.optional(v.object({ status: v.picklist(VERIFICATION_STATUSES), tests: v.array(text), reason: text })),
  justification: v.nullish(v.object({ text, lifted: v.array(v.picklist(REJECTION_CODES)) })),
};

export const VERIFICATION_FIELDS = {
  ...VERIFICATION_SUMMARY_FIELDS,
  criteria: v.optional(
    v.array(
      v.object({
        text,
        status: v.picklist(["verified", "unverified"]),
        by: v.nullable(text),
        reason: v.optional(text),
      }),
    ),
  ),
  weakened_tests: v.optional(
    v.array(v.object({ name: text, file: v.nullable(text), kind: v.picklist(WEAKENING_KINDS) })),
  ),
  changed_assertions: v.optional(
    v.array(v.object({ file: text, test: v.nullable(text), line: v.number(), before: text, after: v.nullable(text) })),
  ),
};
