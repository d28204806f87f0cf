/** The range of a secret in a text: start offset (inclusive) and end offset (exclusive). */
export type Span = [start: number, end: number];

/**
 * What a text is known to be. In `config` and `command`, an unquoted word is a literal value. In `text`, it may also be
 * prose or an identifier.
 */
export type Syntax = "text" | "config" | "command";

export const MASK = "[REDACTED]";

/** Sorts `spans` and merges those that overlap, so that both are fully masked. */
export function mergeSpans(spans: Span[]): Span[] {
  const mergedSpans: Span[] = [];
  for (const span of spans.sort((a, b) => a[0] - b[0])) {
    const last = mergedSpans.at(-1);
    if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
    else mergedSpans.push(span);
  }
  return mergedSpans;
}

/** Replaces each line of each of the sorted, disjoint `spans` with MASK. */
export function maskSpans(text: string, spans: readonly Span[]): string {
  let masked = "";
  let copiedLength = 0;
  for (const [start, end] of spans) {
    masked += text.slice(copiedLength, start) + text.slice(start, end).replace(/[^\r\n]+/g, MASK);
    copiedLength = end;
  }
  return masked + text.slice(copiedLength);
}

export function findLiteralSpans(text: string, literals: Iterable<string>): Span[] {
  const spans: Span[] = [];
  for (const literal of literals) {
    if (literal === "" || MASK.includes(literal)) continue;
    for (let offset = text.indexOf(literal); offset >= 0; offset = text.indexOf(literal, offset + literal.length)) {
      spans.push([offset, offset + literal.length]);
    }
  }
  return spans;
}
