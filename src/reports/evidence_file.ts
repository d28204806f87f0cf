import * as v from "valibot";
import { EVIDENCE_FILE } from "../sync/input/formats.ts";
import { HASH, LINE, nullableSchema, validateValue } from "../sync/input/values.ts";
import { VALIDATIONS } from "../sync/rows/runs.ts";
import type { PipelineResult } from "./pipeline_result.ts";

const { id, status, command, check_name, summary, tests, created_at } = VALIDATIONS.fields;

/** The fields that `import` reads. The other fields are for users and their scripts. */
const EVIDENCE_FILE_SCHEMA = v.object({
  version: v.literal(EVIDENCE_FILE.version),
  fingerprint: HASH,
  url: nullableSchema(LINE),
  validations: v.array(v.object({ id, status, command, check_name, summary, tests, created_at })),
});

export type EvidenceFile = Omit<v.InferOutput<typeof EVIDENCE_FILE_SCHEMA>, "version">;

export function serializeEvidenceFile(result: PipelineResult): string {
  return `${JSON.stringify({ ...EVIDENCE_FILE, ...result }, null, 2)}\n`;
}

export function readEvidenceFile(document: unknown): EvidenceFile {
  return validateValue(EVIDENCE_FILE_SCHEMA, document);
}
