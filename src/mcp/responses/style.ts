import type { Clock } from "../../base/clock.ts";
import { formatRelativeTime } from "../../base/time.ts";
import { formatBytes, getByteLength, truncateToBytes } from "../../text/format.ts";
import { PLAIN_STYLE, type Style } from "../../views/style.ts";

/** Returns the compact text style for a model. `hint` renders commands as tool calls. */
export function createModelStyle(clock: Clock, hint: Style["hint"]): Style {
  return {
    ...PLAIN_STYLE,
    reader: "model",
    formatTime: (time) => formatRelativeTime(time, clock.now()),
    hint,
    renderTable: (headers, rows) => PLAIN_STYLE.renderTable([], rows.length > 0 ? [headers, ...rows] : []),
    truncate(text, maxBytes, more): string {
      const prefix = truncateAtLineBreak(text, maxBytes);
      if (prefix === text) return text;
      const rest = more ? `: ${hint(more)}` : "";
      return `${prefix.trimEnd()} … [${formatBytes(getByteLength(text) - getByteLength(prefix))} more${rest}]`;
    },
  };
}

/** Returns a prefix of `text` within `maxBytes`, ending at a line break if there is one in its last 20%. */
export function truncateAtLineBreak(text: string, maxBytes: number): string {
  const prefix = truncateToBytes(text, maxBytes);
  const lineEnd = prefix.lastIndexOf("\n") + 1;
  return prefix.length < text.length && lineEnd > prefix.length * 0.8 ? prefix.slice(0, lineEnd) : prefix;
}
