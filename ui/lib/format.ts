// The first Intl formatter of a page loads ICU data, which takes longer than the rest of the script's evaluation.
const TIME_UNITS = [["d", 86_400], ["h", 3600], ["m", 60]] as const;

export function formatRelativeTime(now: number, time: string): string {
  const seconds = (Date.parse(time) - now) / 1000;
  const unit = TIME_UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return seconds > 15 ? "in under a minute" : "just now";
  const amount = formatNumber(Math.round(Math.abs(seconds) / unit[1])) + unit[0];
  return seconds > 0 ? `in ${amount}` : `${amount} ago`;
}

/** Formats value with thousands separators and at most one decimal. */
function formatNumber(value: number): string {
  return String(Math.round(value * 10) / 10).replace(/\B(?=(\d{3})+\b)/g, ",");
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 60) return `${seconds < 10 ? formatNumber(seconds) : Math.floor(seconds)}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${Math.floor(seconds % 60)}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${formatNumber(bytes / 2 ** 10)} KiB` : `${formatNumber(bytes / 2 ** 20)} MiB`;
}

export function formatCount(count: number, noun?: string): string {
  return formatNumber(count) + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");
}

/** Converts `in_progress` to `In progress`. */
export function toSentenceCase(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

/** Returns the last 8 characters of id, the short form that the CLI prints and accepts. */
export function getShortId(id: string): string {
  return id.slice(-8);
}

/** Hashes text, ignoring case, to a hue from 0 to 359. */
export function computeHue(text: string): number {
  return [...text.toLowerCase()].reduce((hue, character) => (hue * 37 + character.codePointAt(0)! * 11) % 360, 0);
}

export function formatTaskNumbers(numbers: number[]): string {
  return numbers.map((number) => `#${number}`).join(", ");
}
