import { KIB } from "../base/limits.ts";

const encoder = new TextEncoder();

// Control characters other than tab and line feed, and bidirectional formatting characters.
// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export function getByteLength(text: string): number {
  return encoder.encode(text).length;
}

/** Returns the longest prefix of `text` that fits in `maxBytes` of UTF-8, without splitting a character. */
export function truncateToBytes(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes) return text;
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(0, maxBytes))).read);
}

/** Collapses whitespace in `text` to single spaces, and truncates it with an ellipsis if it exceeds `maxBytes`. */
export function truncateToLine(text: string, maxBytes: number = Infinity): string {
  const line = text.replace(/\s+/g, " ").trim();
  const truncated = truncateToBytes(line, maxBytes);
  return truncated === line ? line : `${truncated}…`;
}

/** Escapes the characters in `text` that a terminal would interpret. */
export function escapeControlCharacters(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

export function pluralize(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Formats up to `maxItems` items, as in `a, b, c and 4 more`. */
export function formatList(items: readonly string[], maxItems: number = 10): string {
  const displayed = items.slice(0, maxItems).join(", ");
  return items.length > maxItems ? `${displayed} and ${items.length - maxItems} more` : displayed;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log(Math.max(1, bytes)) / Math.log(KIB)));
  return `${Number((bytes / KIB ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, which Windows PowerShell writes. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}
