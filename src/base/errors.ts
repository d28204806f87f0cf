import type { HintText } from "./hints.ts";

export type ErrorCode =
  | "invalid_argument"
  | "limit_exceeded"
  | "project_not_found"
  | "not_found"
  | "revision_conflict"
  | "invalid_transition"
  | "dependency_cycle"
  | "task_not_ready"
  | "task_changed"
  | "active_run_exists"
  | "lease_invalid"
  | "forbidden"
  | "evidence_required"
  | "evidence_stale"
  | "evidence_failed"
  | "no_changes"
  | "tests_weakened"
  | "tests_ineffective"
  | "tests_missing"
  | "merge_in_progress"
  | "execution_running"
  | "checkout_missing"
  | "context_budget"
  | "index_failed"
  | "git_failed"
  | "sync_failed"
  | "approval_required"
  | "setup_failed"
  | "incompatible_database"
  | "storage_failed"
  | "internal_error";

export interface ErrorReport {
  code: ErrorCode;
  message: string;
  hint: string;
  details: Record<string, unknown>;
}

const MAX_MESSAGE_LENGTH = 12_000;

/**
 * A user-facing error. `message` states what failed and the actual state. `hint` names the next step.
 * Both are strings in CLI syntax; other front ends render `structuredMessage` and `structuredHint`.
 */
export class IstokError extends Error {
  readonly hint: string;
  readonly structuredMessage: HintText;

  constructor(
    readonly code: ErrorCode,
    structuredMessage: HintText,
    readonly structuredHint: HintText,
    readonly details: Record<string, unknown> = {},
  ) {
    const message = String(structuredMessage);
    // A message may quote a long argument and state the problem at its end, so the middle is truncated.
    const halfLength = MAX_MESSAGE_LENGTH / 2;
    const truncated = message.length > MAX_MESSAGE_LENGTH
      ? `${message.slice(0, halfLength)} … ${message.slice(-halfLength)}`
      : message;
    super(truncated.toWellFormed());
    this.hint = String(structuredHint);
    this.structuredMessage = this.message === message ? structuredMessage : this.message;
  }

  toReport(): ErrorReport {
    return { code: this.code, message: this.message, hint: this.hint, details: this.details };
  }
}

/** The arguments are invalid regardless of the stored state. The CLI exits with code 2. */
export class UsageError extends IstokError {
  constructor(message: HintText, hint: HintText, details: Record<string, unknown> = {}) {
    super("invalid_argument", message, hint, details);
  }
}

/** Calls `callback`, and attributes an IstokError that it throws to the argument `field`. */
export function withErrorField<Result>(field: string, callback: () => Result): Result {
  try {
    return callback();
  } catch (error) {
    if (error instanceof IstokError) error.details.field ??= field;
    throw error;
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
