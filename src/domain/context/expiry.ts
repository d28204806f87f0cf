import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { parseDuration } from "../../base/time.ts";
import type { Tx } from "../../store/store.ts";
import { truncateToLine } from "../../text/format.ts";

/** Parses a date, a date-time (UTC unless it has an offset) or a duration from `now` into an ISO 8601 timestamp. */
export function parseExpiry(text: string, now: string): string {
  const time = new Date(/[dhms]$/i.test(text) ? Date.parse(now) + parseDuration(text) : parseEpochMilliseconds(text));
  // Timestamps are compared as strings, which requires four-digit years.
  if (time.getUTCFullYear() >= 0 && time.getUTCFullYear() <= 9999) return time.toISOString();
  const hint = createHint`Give ${
    citeArgument("expires_at")
  } a date (2030-01-31), a time (2030-01-31T18:00Z) or a duration (30d).`;
  throw new UsageError(`Cannot read "${truncateToLine(text, 60)}" as a time.`, hint, { field: "expires_at" });
}

function parseEpochMilliseconds(text: string): number {
  try {
    const hasOffset = /:\d\d[\d.]*(z|[+-][\d:]+)$/i.test(text);
    const instant = hasOffset ? Temporal.Instant.from(text) : Temporal.PlainDateTime.from(text).toZonedDateTime("UTC");
    return instant.epochMilliseconds;
  } catch {
    return NaN;
  }
}

/** Returns the earliest future time at which a record of any project expires. */
export function findNextRecordExpiry(tx: Tx): string | undefined {
  return tx.db.value<string | null>("SELECT min(expires_at) FROM records WHERE expires_at > ?", tx.now) ?? undefined;
}
