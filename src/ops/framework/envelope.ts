import type { ErrorReport } from "../../base/errors.ts";

export type OperationResponse<Result = unknown> = { result: Result } | { error: ErrorReport };

/** Wraps `response` in the envelope of `--json` output and HTTP API responses. */
export function toEnvelope<Result>(
  response: OperationResponse<Result>,
): { schema_version: "1" } & OperationResponse<Result> {
  return { schema_version: "1", ...response };
}
