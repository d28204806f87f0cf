import { KIB } from "../../base/limits.ts";
import { getWorkerUrl } from "../../system/runtime.ts";
import { loadKnownSecrets } from "../../text/secrets/registry.ts";
import type { Analysis } from "./analysis.ts";
import { BATCH_COST, type Job, JobQueue } from "./jobs.ts";
import type { WorkerRequest } from "./worker.ts";

export type BatchHandler = (jobs: Job[], analyses: (Analysis | undefined)[]) => void;

/** Below this cost, starting and warming up a worker takes more time than it saves. */
const MIN_COST_PER_THREAD = 750 * KIB;
/** With more threads than this, the single writer thread is the bottleneck. */
const MAX_THREADS = 12;
/** Batches queued per worker, so that it does not idle while the main thread commits. A long queue delays the end. */
const BATCHES_IN_FLIGHT = { min: 3, max: 48, maxShare: 1 / 50 };

/** Analyzes `jobs` on this thread and on workers, by total cost, and passes each finished batch to `handleBatch`. */
export async function analyzeInParallel(
  root: string,
  jobs: Job[],
  handleBatch: BatchHandler,
  maxThreads: number = MAX_THREADS,
): Promise<void> {
  const queue = new JobQueue(jobs);
  const threadCount = Math.min(
    navigator.hardwareConcurrency,
    maxThreads,
    Math.floor(queue.totalCost / MIN_COST_PER_THREAD),
  );
  const workers = Array.from({ length: threadCount - 1 }, () => new Worker(getWorkerUrl("parse"), { type: "module" }));
  try {
    await Promise.all([
      ...workers.map((worker) => analyzeOnWorker(worker, root, queue, handleBatch)),
      analyzeOnMainThread(root, queue, handleBatch),
    ]);
  } finally {
    queue.clear();
    for (const worker of workers) worker.terminate();
  }
}

async function analyzeOnMainThread(root: string, queue: JobQueue, handleBatch: BatchHandler): Promise<void> {
  const { analyzeFiles } = await import("./analysis.ts");
  for (let jobs; (jobs = queue.takeSmallestBatch()).length > 0;) handleBatch(jobs, await analyzeFiles(root, jobs));
}

async function analyzeOnWorker(
  worker: Worker,
  root: string,
  queue: JobQueue,
  handleBatch: BatchHandler,
): Promise<void> {
  const pendingResponses: PromiseWithResolvers<(Analysis | undefined)[]>[] = [];
  worker.onmessage = ({ data }): void => pendingResponses.shift()!.resolve(data);
  worker.onerror = (event): void => {
    event.preventDefault();
    for (const response of pendingResponses) response.reject(new Error(`a parse worker stopped: ${event.message}`));
  };
  const { min, max, maxShare } = BATCHES_IN_FLIGHT;
  const batchCount = Math.max(min, Math.min(max, maxShare * queue.totalCost / BATCH_COST));
  const { values, fingerprints } = loadKnownSecrets();
  worker.postMessage({ values: [...values], fingerprints: [...fingerprints] } satisfies WorkerRequest);
  await Promise.all(Array.from({ length: batchCount }, async () => {
    for (let jobs; (jobs = queue.takeLargestBatch()).length > 0;) {
      pendingResponses.push(Promise.withResolvers());
      worker.postMessage({ root, jobs } satisfies WorkerRequest);
      handleBatch(jobs, await pendingResponses.at(-1)!.promise);
    }
  }));
}
