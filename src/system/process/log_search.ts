// deno-lint-ignore-file no-process-global -- an import of node:vm would slow every reader of a log, not only a search
import { IstokError } from "../../base/errors.ts";
import type { LogPart, LogQuery } from "./log.ts";
import { NEWLINE } from "./log_format.ts";
import { toPlainText } from "./plain_text.ts";
import type { StoredLog } from "./stored_log.ts";

const SEARCH_TIMEOUT_SECONDS = 3;
/** A longer line is truncated around the match. */
const MAX_LINE_LENGTH = 400;
const encoder = new TextEncoder();
const decoder = new TextDecoder();

interface Match {
  row: string;
  /** The position in the file of the matching line. */
  position: number;
}

export function searchLog(log: StoredLog, grep: string, from: number, { tail, maxBytes }: LogQuery): LogPart {
  const matches = findMatchingLines(log, compilePattern(grep), from);
  const { rows, truncated, resumeAt = log.size } = runWithTimeout(() =>
    tail === undefined ? takeFirstRows(matches, maxBytes) : takeLastRows(matches, tail, maxBytes)
  );
  return { text: rows.join(""), nextByte: log.toOutputOffset(resumeAt), truncated };
}

interface Selection {
  rows: string[];
  truncated: boolean;
  resumeAt?: number;
}

function takeFirstRows(matches: Iterable<Match>, remainingBytes: number): Selection {
  const rows: string[] = [];
  for (const { row, position } of matches) {
    remainingBytes -= encoder.encode(row).length;
    if (remainingBytes < 0) return { rows, truncated: true, resumeAt: position };
    rows.push(row);
  }
  return { rows, truncated: false };
}

function takeLastRows(matches: Iterable<Match>, count: number, remainingBytes: number): Selection {
  // No more rows than this can fit, as each takes several bytes.
  const maxRows = Math.min(count, Math.ceil(remainingBytes / 2));
  const latest: Match[] = [];
  for (const match of matches) if (latest.push(match) > 2 * maxRows) latest.splice(0, latest.length - maxRows);
  const { rows, truncated } = takeFirstRows(latest.reverse().slice(0, maxRows), remainingBytes);
  return { rows: rows.reverse(), truncated };
}

function* findMatchingLines(log: StoredLog, pattern: RegExp, from: number): Generator<Match> {
  let lineNumber = 1;
  for (const { start, bytes } of log.readBlocks()) {
    let offset = 0;
    for (const line of toPlainText(decoder.decode(bytes)).split("\n")) {
      if (offset === bytes.length) break;
      const next = bytes.indexOf(NEWLINE, offset) + 1;
      const column = start + (next || bytes.length) > from ? line.search(pattern) : -1;
      if (column >= 0) {
        yield { row: `${lineNumber}: ${truncateAroundColumn(line, column)}\n`, position: start + offset };
      }
      if (next > 0) lineNumber++;
      offset = next;
    }
  }
}

function truncateAroundColumn(line: string, column: number): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const start = Math.max(0, column - MAX_LINE_LENGTH / 4);
  const end = start + MAX_LINE_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}

function compilePattern(grep: string): RegExp {
  try {
    return new RegExp(grep, "i");
  } catch {
    return new RegExp(RegExp.escape(grep), "i");
  }
}

/** Uses node:vm, because only the engine can interrupt catastrophic backtracking in a regular expression. */
function runWithTimeout<Result>(work: () => Result): Result {
  try {
    return process.getBuiltinModule("node:vm").runInNewContext("work()", { work }, {
      timeout: SEARCH_TIMEOUT_SECONDS * 1000,
    });
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new IstokError(
      "limit_exceeded",
      `The log search timed out after ${SEARCH_TIMEOUT_SECONDS} s.`,
      "Use a simpler pattern: plain words, or one without a repetition inside a repetition, such as (a+)+.",
    );
  }
}
