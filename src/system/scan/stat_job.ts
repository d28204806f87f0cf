import { StatReader } from "./stat_reader.ts";

/** NUL-terminated records, each of which ends with a path. */
export interface PathRecords {
  bytes: Uint8Array;
  count: number;
  /** The number of space-terminated fields before each path. */
  skippedFieldCount: number;
}

/** The results of `lstat`, by the index of each record. */
export interface FileStats {
  signatures: Float64Array;
  racyFlags: Uint8Array;
}

/** Two threads can share a job: one takes blocks of records from the start, and the other from the end. */
export interface StatJob extends PathRecords, FileStats {
  root: string;
  /** The counts at UNCLAIMED_INDEX and UNFINISHED_INDEX. */
  counters: Int32Array;
}

const UNCLAIMED_INDEX = 0;
export const UNFINISHED_INDEX = 1;
const BLOCK_LENGTH = 256;
const SPACE = 0x20;

/** Reads the stats of job's records until none is unclaimed. */
export function runStatJob(job: StatJob, direction: "forward" | "backward"): void {
  const { bytes, skippedFieldCount, signatures, racyFlags, counters } = job;
  using reader = new StatReader(job.root);
  const isForward = direction === "forward";
  let [index, offset] = isForward ? [0, 0] : [job.count - 1, bytes.length];
  for (let claimed; (claimed = Math.min(BLOCK_LENGTH, Atomics.sub(counters, UNCLAIMED_INDEX, BLOCK_LENGTH))) > 0;) {
    for (let remaining = claimed; remaining > 0; remaining--) {
      if (!isForward) offset = bytes.lastIndexOf(0, offset - 2) + 1;
      let start = offset;
      for (let field = 0; field < skippedFieldCount; field++) start = bytes.indexOf(SPACE, start) + 1;
      const end = bytes.indexOf(0, start) + 1;
      signatures[index] = reader.readSignature(bytes.subarray(start, end));
      racyFlags[index] = reader.isRacy ? 1 : 0;
      if (isForward) offset = end;
      index += isForward ? 1 : -1;
    }
    if (Atomics.sub(counters, UNFINISHED_INDEX, claimed) === claimed) Atomics.notify(counters, UNFINISHED_INDEX);
  }
}
