import { dropPartialLine, findCharacterBoundary, NEWLINE } from "./log_format.ts";
import { searchLog } from "./log_search.ts";
import { StoredLog } from "./stored_log.ts";

export { LOG_LIMITS } from "./log_format.ts";
export { toPlainText } from "./plain_text.ts";

export interface LogQuery {
  /** Returns only this many final lines or matches. `Infinity` returns as many as fit in `maxBytes`. */
  tail?: number;
  /** A case-insensitive regular expression; an invalid one is read as plain text. */
  grep?: string;
  /** The `nextByte` of an earlier result. */
  fromByte?: number;
  maxBytes: number;
}

export interface LogPart {
  /** The text as stored, with color escapes. Matches are plain text, each as `number: line`. */
  text: string;
  /** The offset at which to resume reading. It stays valid when the middle of the log is dropped. */
  nextByte: number;
  /** Whether `maxBytes` truncated the requested text: at its start with `tail`, otherwise at its end. */
  truncated: boolean;
}

const decoder = new TextDecoder();

export function readLog(path: string, query: LogQuery): LogPart {
  using log = new StoredLog(path);
  const startPosition = log.toFilePosition(query.fromByte ?? 0);
  if (query.grep) return searchLog(log, query.grep, startPosition, query);
  return query.tail === undefined
    ? readForward(log, startPosition, query.maxBytes)
    : readTail(log, startPosition, query.tail, query.maxBytes);
}

function readForward(log: StoredLog, startPosition: number, maxBytes: number): LogPart {
  const bytes = log.read(startPosition, startPosition + maxBytes + 1);
  const truncated = bytes.length > maxBytes;
  const length = truncated
    ? bytes.subarray(0, maxBytes).lastIndexOf(NEWLINE) + 1 || findCharacterBoundary(bytes, maxBytes, -1)
    : bytes.length;
  return {
    text: decoder.decode(bytes.subarray(0, length)),
    nextByte: log.toOutputOffset(startPosition + length),
    truncated,
  };
}

function readTail(log: StoredLog, startPosition: number, lineCount: number, maxBytes: number): LogPart {
  // Reading `maxBytes + 1` bytes shows whether the last `maxBytes` begin at a line start.
  const bytes = log.read(Math.max(startPosition, log.size - maxBytes - 1), log.size);
  let start = bytes.length;
  for (let count = 0; count < lineCount && start > 0; count++) {
    start = bytes.subarray(0, start - 1).lastIndexOf(NEWLINE) + 1;
  }
  const truncated = bytes.length - start > maxBytes;
  const truncatedBytes = bytes[0] === NEWLINE ? bytes.subarray(1) : dropPartialLine(bytes.subarray(1));
  return {
    text: decoder.decode(truncated ? truncatedBytes : bytes.subarray(start)),
    nextByte: log.toOutputOffset(log.size),
    truncated,
  };
}
