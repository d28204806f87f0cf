import { SECOND } from "../../base/time.ts";
import { getWorkerUrl } from "../runtime.ts";
import { type FileStats, type PathRecords, runStatJob, type StatJob, UNFINISHED_INDEX } from "./stat_job.ts";

/** Starting a thread takes as long as reading about 7,000 stats, and it then reads half of them. */
const MIN_PARALLEL_COUNT = 20_000;
const MIN_COUNT_FOR_RUNNING_WORKER = 2000;
const WORKER_IDLE_TIMEOUT_MS = 10 * SECOND;
const WORKER_RESPONSE_TIMEOUT_MS = SECOND;

let worker: Worker | undefined;
let idleTimeout: AbortSignal | undefined;
/** The worker frees shared memory only in its rare garbage collections, so that memory is reused. */
let sharedMemory = new SharedArrayBuffer(0);

/** Calls `lstat` for each path, which is absolute or relative to `root`. The next call may overwrite the result. */
export function readFileStats(root: string, records: PathRecords, minParallelCount?: number): FileStats {
  minParallelCount ??= worker ? MIN_COUNT_FOR_RUNNING_WORKER : MIN_PARALLEL_COUNT;
  const { count } = records;
  const stats = count >= minParallelCount && navigator.hardwareConcurrency > 1 && readInParallel(root, records);
  if (stats) return stats;
  const job = {
    ...records,
    root,
    signatures: new Float64Array(count),
    racyFlags: new Uint8Array(count),
    counters: Int32Array.of(count, count),
  };
  runStatJob(job, "forward");
  return job;
}

/** Returns undefined if the worker has not finished a block that it claimed. */
function readInParallel(root: string, records: PathRecords): FileStats | undefined {
  const job = createSharedJob(root, records);
  worker ??= new Worker(getWorkerUrl("stat"), { type: "module" });
  // The first use of setTimeout loads node:timers, which takes longer than the worker saves.
  idleTimeout?.removeEventListener("abort", stopStatWorker);
  (idleTimeout = AbortSignal.timeout(WORKER_IDLE_TIMEOUT_MS)).addEventListener("abort", stopStatWorker);
  worker.postMessage(job);
  runStatJob(job, "forward");
  const unfinishedCount = Atomics.load(job.counters, UNFINISHED_INDEX);
  if (unfinishedCount > 0) Atomics.wait(job.counters, UNFINISHED_INDEX, unfinishedCount, WORKER_RESPONSE_TIMEOUT_MS);
  if (Atomics.load(job.counters, UNFINISHED_INDEX) === 0) return job;
  stopStatWorker();
  return undefined;
}

function createSharedJob(root: string, { bytes, count, skippedFieldCount }: PathRecords): StatJob {
  const flagsOffset = count * Float64Array.BYTES_PER_ELEMENT;
  const byteLength = flagsOffset + count + bytes.length;
  if (sharedMemory.byteLength < byteLength) sharedMemory = new SharedArrayBuffer(byteLength * 2);
  const job = {
    root,
    count,
    skippedFieldCount,
    signatures: new Float64Array(sharedMemory, 0, count),
    racyFlags: new Uint8Array(sharedMemory, flagsOffset, count),
    bytes: new Uint8Array(sharedMemory, flagsOffset + count, bytes.length),
    // Each job has its own counters, so a worker that receives one late finds nothing to claim.
    counters: new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT)).fill(count),
  };
  job.bytes.set(bytes);
  return job;
}

export function stopStatWorker(): void {
  worker?.terminate();
  [worker, sharedMemory] = [undefined, new SharedArrayBuffer(0)];
}
