import { KIB } from "../../base/limits.ts";
import { readLog, toPlainText } from "../../system/process/log.ts";
import { dropPartialLine } from "../../system/process/log_format.ts";
import { StoredLog } from "../../system/process/stored_log.ts";
import { getByteLength } from "../../text/format.ts";
import { FAILURE_PATTERNS, type FailurePattern, NOISE_PATTERN, SECTION_BOUNDARY } from "./failure_patterns.ts";

const MAX_LINE_LENGTH = 300;
const TAIL_LINE_COUNT = 10;
const TAIL_BUDGET_RATIO = 1 / 4;
const RECENT_LINE_COUNT = 64;
const ELLIPSIS = "…";
const ANY_FAILURE_PATTERN = new RegExp(FAILURE_PATTERNS.map(({ pattern }) => pattern.source).join("|"));
const encoder = new TextEncoder();

interface Line {
  /** Zero-based line index, not counting lines that match NOISE_PATTERN. */
  number: number;
  text: string;
}

/** Returns the last maxBytes of the log as plain text, starting at a line boundary if there is one. */
export function readOutputTail(logPath: string, maxBytes: number): string {
  // Read more than maxBytes, because plain text omits the log's escape sequences and overwritten lines.
  const { text } = readLog(logPath, { tail: Infinity, maxBytes: 4 * maxBytes + 64 * KIB });
  return truncateToTail(toPlainText(text), maxBytes);
}

function truncateToTail(text: string, maxBytes: number): string {
  const bytes = encoder.encode(text.trimEnd());
  return new TextDecoder().decode(
    bytes.length <= maxBytes ? bytes : dropPartialLine(bytes.subarray(-maxBytes - 1).subarray(1)),
  );
}

/** Returns the log's first failure messages and last lines as plain text, or the full log if it fits maxBytes. */
export function readFailureExcerpt(logPath: string, maxBytes: number): string {
  using log = new StoredLog(logPath);
  return (log.size > maxBytes && buildFailureExcerpt(log.readPlainTextBlocks(), maxBytes)) ||
    readOutputTail(logPath, maxBytes);
}

/** Reduces excerpt to maxBytes with the same line selection as readFailureExcerpt. */
export function shortenExcerpt(excerpt: string, maxBytes: number): string {
  return (getByteLength(excerpt) > maxBytes && buildFailureExcerpt([excerpt], maxBytes)) ||
    truncateToTail(excerpt, maxBytes);
}

/** Returns an empty string if no line in blocks matches a failure pattern. */
function buildFailureExcerpt(blocks: Iterable<string>, maxBytes: number): string {
  const { ranked, recent } = findFailures(blocks, maxBytes);
  if (ranked.every((lines) => lines.length === 0)) return "";

  const selectedLines = new Map<number, string>();
  let usedBytes = 0;
  const selectLines = (lines: Line[], limit: number): void => {
    for (const { number, text } of lines) {
      if (selectedLines.has(number)) continue;
      const isIsolated = !selectedLines.has(number - 1) && !selectedLines.has(number + 1);
      const cost = encoder.encode(isIsolated ? `${ELLIPSIS}\n${text}\n` : `${text}\n`).length;
      if (usedBytes + cost > limit) return;
      usedBytes += cost;
      selectedLines.set(number, text);
    }
  };
  selectLines(recent.slice(-TAIL_LINE_COUNT).reverse(), maxBytes * TAIL_BUDGET_RATIO);
  selectLines(ranked[0], maxBytes);
  selectLines(ranked[1], maxBytes);
  // Rank 2 matches are low-confidence, so part of maxBytes is reserved for the last lines of the output.
  if (ranked[0].length + ranked[1].length === 0) {
    selectLines(ranked[2], maxBytes * (1 - TAIL_BUDGET_RATIO));
    selectLines(recent.toReversed(), maxBytes);
  }
  const rows = [...selectedLines].sort(([a], [b]) => a - b)
    .map(([number, text]) => number === 0 || selectedLines.has(number - 1) ? text : `${ELLIPSIS}\n${text}`);
  return rows.join("\n");
}

/** Returns about maxBytes of the first failure lines per rank (ranked) and the last lines of blocks (recent). */
function findFailures(blocks: Iterable<string>, maxBytes: number): { ranked: Line[][]; recent: Line[] } {
  const ranked: Line[][] = [[], [], []];
  const sizes = [0, 0, 0];
  const remaining = [0, 0, 0];
  const recent: Line[] = [];
  const addLine = (rank: number, line: Line): void => {
    if (sizes[rank] > maxBytes || line.number <= (ranked[rank].at(-1)?.number ?? -1)) return;
    ranked[rank].push(line);
    sizes[rank] += line.text.length;
  };
  for (const line of iterateLines(blocks)) {
    const failurePattern = sizes[0] <= maxBytes && ANY_FAILURE_PATTERN.test(line.text) &&
      FAILURE_PATTERNS.find(({ pattern }) => pattern.test(line.text));
    if ((failurePattern || remaining.some(Boolean)) && SECTION_BOUNDARY.test(line.text)) remaining.fill(0);
    else if (failurePattern) {
      for (const precedingLine of getLeadingContext(recent, failurePattern)) {
        addLine(failurePattern.rank, precedingLine);
      }
      remaining[failurePattern.rank] = failurePattern.after + 1;
    }
    for (let rank = 0; rank < remaining.length; rank++) {
      if (remaining[rank] === 0) continue;
      remaining[rank]--;
      addLine(rank, line);
    }
    if (recent.push(line) === 2 * RECENT_LINE_COUNT) recent.splice(0, RECENT_LINE_COUNT);
  }
  return { ranked, recent };
}

function getLeadingContext(recent: Line[], { before = 0 }: FailurePattern): Line[] {
  const lines = recent.slice(Math.max(0, recent.length - before));
  return lines.slice(lines.findLastIndex(({ text }) => SECTION_BOUNDARY.test(text)) + 1);
}

function* iterateLines(blocks: Iterable<string>): Generator<Line> {
  let number = 0;
  for (const block of blocks) {
    for (const line of block.split("\n")) {
      const text = line.length > MAX_LINE_LENGTH ? line.slice(0, MAX_LINE_LENGTH).toWellFormed() + ELLIPSIS : line;
      if (text === ELLIPSIS) number++;
      else if (!NOISE_PATTERN.test(text)) yield { number: number++, text };
    }
  }
}
