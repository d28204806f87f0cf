import { type ErrorCode, type ErrorReport, IstokError } from "../base/errors.ts";
import { getHintParts, Hint, type HintPart } from "../base/hints.ts";
import { toEnvelope } from "../ops/framework/envelope.ts";

const HTTP_STATUS_BY_ERROR_CODE: Record<ErrorCode, number> = {
  invalid_argument: 400,
  forbidden: 403,
  project_not_found: 404,
  not_found: 404,
  revision_conflict: 409,
  invalid_transition: 409,
  dependency_cycle: 409,
  task_not_ready: 409,
  task_changed: 409,
  active_run_exists: 409,
  lease_invalid: 409,
  evidence_required: 409,
  evidence_stale: 409,
  evidence_failed: 409,
  no_changes: 409,
  tests_weakened: 409,
  tests_ineffective: 409,
  tests_missing: 409,
  merge_in_progress: 409,
  execution_running: 409,
  checkout_missing: 409,
  context_budget: 409,
  limit_exceeded: 413,
  index_failed: 500,
  sync_failed: 502,
  approval_required: 409,
  git_failed: 500,
  setup_failed: 500,
  incompatible_database: 500,
  storage_failed: 500,
  internal_error: 500,
};

export interface HttpErrorReport extends ErrorReport {
  message_parts: readonly HintPart[];
  hint_parts: readonly HintPart[];
}

export const API_HINT = "docs/web-ui.md describes the API; `istok COMMAND --help` lists each command's arguments.";

/** With `hasHintParts`, each structured hint in `result` is `{parts}` instead of text in CLI syntax. */
export function createResultResponse(result: unknown, hasHintParts: boolean = false): Response {
  const body = JSON.stringify(toEnvelope({ result }), hasHintParts ? keepHintParts : undefined);
  return new Response(body, { headers: { "Content-Type": "application/json" } });
}

/** A JSON replacer. `value` has already been through `toJSON`, so the original is read from its holder. */
function keepHintParts(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  return original instanceof Hint ? { parts: original.parts } : value;
}

export function createErrorResponse(error: IstokError, init: ResponseInit = {}): Response {
  const report: HttpErrorReport = {
    ...error.toReport(),
    message_parts: getHintParts(error.structuredMessage),
    hint_parts: getHintParts(error.structuredHint),
  };
  return Response.json(toEnvelope({ error: report }), {
    status: HTTP_STATUS_BY_ERROR_CODE[error.code],
    ...init,
  });
}

export function createUnauthorizedResponse(message: string): Response {
  const error = new IstokError("forbidden", message, "Run `istok ui` and open the link that it prints.");
  return createErrorResponse(error, { status: 401, headers: { "WWW-Authenticate": "Bearer" } });
}
