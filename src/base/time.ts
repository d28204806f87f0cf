export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const DURATION_PART = /(\d+(?:\.\d+)?)\s*(ms|[dhms])\s*/gi;

export function addMilliseconds(time: string, milliseconds: number): string {
  return new Date(Date.parse(time) + milliseconds).toISOString();
}

/** Parses `90s`, `30m` or `1h30m` to milliseconds; a bare number is seconds. Returns NaN for other input. */
export function parseDuration(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Math.round(Number(text) * SECOND);
  if (text.length > 32 || text.replace(DURATION_PART, "") !== "") return NaN;
  const parts = [...text.matchAll(DURATION_PART)].map(([, amount, unit]) => Number(amount) * UNITS[unit.toLowerCase()]);
  return Math.round(parts.reduce((sum, part) => sum + part, 0));
}

/** Formats the two largest units, in the syntax of `parseDuration`: `1h30m`, `45s`, `1.2s`, `80ms`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < SECOND) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < MINUTE) return `${Number((milliseconds / SECOND).toFixed(1))}s`;
  const [majorUnit, minorUnit] = milliseconds < HOUR ? "ms" : milliseconds < DAY ? "hm" : "dh";
  const minorCount = Math.floor(milliseconds % UNITS[majorUnit] / UNITS[minorUnit]);
  return `${Math.floor(milliseconds / UNITS[majorUnit])}${majorUnit}${minorCount ? `${minorCount}${minorUnit}` : ""}`;
}

/** Formats `time` relative to `now`: `5m ago`, `in 2h` or `just now`. */
export function formatRelativeTime(time: string, now: number): string {
  const offsetMs = Date.parse(time) - now;
  if (offsetMs <= 0 && offsetMs > -10 * SECOND) return "just now";
  const unit = ["d", "h", "m"].find((name) => Math.abs(offsetMs) >= UNITS[name]) ?? "s";
  const amount = `${Math.round(Math.abs(offsetMs) / UNITS[unit])}${unit}`;
  return offsetMs > 0 ? `in ${amount}` : `${amount} ago`;
}

/** Resolves after `milliseconds`, or as soon as `signal` aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const resolveAndCleanUp = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", resolveAndCleanUp);
      resolve();
    };
    const timer = setTimeout(resolveAndCleanUp, milliseconds);
    signal?.addEventListener("abort", resolveAndCleanUp);
  });
}
