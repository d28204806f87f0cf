import { UsageError } from "./errors.ts";
import { sleep } from "./time.ts";

/** The source of wall time. Code that compares a time with a file's timestamps uses `Date.now()` instead. */
export interface Clock {
  /** Returns the time in milliseconds since the Unix epoch. */
  now(): number;
  /** Resolves after `milliseconds`, or as soon as `signal` aborts. */
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = { now: () => Date.now(), sleep };

/**
 * Returns the system clock shifted by the number of milliseconds in the file `offsetPath`. The file is read on every
 * call, so that a test can advance the time of a running process. A missing or empty file means no offset.
 */
export function createOffsetClock(offsetPath: string): Clock {
  return { now: () => Date.now() + readOffset(offsetPath), sleep };
}

function readOffset(offsetPath: string): number {
  let offsetMs = NaN;
  try {
    offsetMs = Number(Deno.readTextFileSync(offsetPath));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return 0;
  }
  if (Number.isSafeInteger(offsetMs)) return offsetMs;
  throw new UsageError(
    `The clock offset file ${offsetPath} must contain an integer number of milliseconds.`,
    "Correct the file, or unset ISTOK_CLOCK_OFFSET_FILE.",
  );
}

/** Timestamps are stored and displayed as ISO 8601 in UTC, which sorts lexicographically. */
export function getCurrentTime(clock: Clock): string {
  return new Date(clock.now()).toISOString();
}
