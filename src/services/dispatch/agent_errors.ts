import type { Transcript } from "./transcript.ts";

/** EX_TEMPFAIL in sysexits.h. */
const TEMPORARY_FAILURE_EXIT_CODE = 75;
const MAX_ERROR_LINES = 3;
const RATE_LIMIT_PATTERN =
  /\b(?:429|529)\b|rate.?limit|too many requests|(?:usage|session|weekly|your) limit|overloaded|resource.?exhausted|exhausted your|quota/i;
const AUTHENTICATION_PATTERN =
  /\b401\b|not logged in|logged out|\/login|(?:log|sign) ?in again|unauthori[sz]ed|unauthenticated|authenticat(?:e|ion)|auth method|ProviderAuth|api.?key|credit balance/i;

/** Returns the error that the agent reported, or else the last lines of its output, omitting any that echo `prompt`. */
export function extractErrorText({ error, plainTail }: Transcript, prompt: string): string {
  return error ?? plainTail.split("\n").map((line) => line.trim())
    .filter((line) => line && !prompt.includes(line)).slice(-MAX_ERROR_LINES).join("\n");
}

/** Recognizes the failures that would recur on any task. */
export function classifyAgentError(errorText: string, exitCode: number): "rate_limited" | "unavailable" | undefined {
  // A stack frame's line number or path is no status code or message.
  const message = errorText.replace(/^at .*$|\S+:\d+(?::\d+)?/gm, "");
  if (exitCode === TEMPORARY_FAILURE_EXIT_CODE || RATE_LIMIT_PATTERN.test(message)) return "rate_limited";
  return AUTHENTICATION_PATTERN.test(message) ? "unavailable" : undefined;
}
