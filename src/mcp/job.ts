import {
  createOperationContext,
  type OperationContext,
  type OperationContextOptions,
} from "../ops/framework/operation_context.ts";
import { type RequestTracker, requireWaitingRequest } from "../services/runtime/service_context.ts";

/** A request that waits for a job. */
export interface PendingRequest {
  /** Aborts when the client cancels the request. */
  signal: AbortSignal;
  reportProgress?(message: string): void;
}

/** The time that an operation has to return its own result after `timeoutSignal` aborts. */
const GRACE_MS = 1000;

/**
 * An operation that may outlive the request that started it. Slow work, such as indexing, continues in the
 * background, but writes need a pending request: without one, a job that has not written yet is canceled, and any
 * other job waits for the next request.
 */
export class Job<Result> implements RequestTracker {
  readonly startedAt: number = performance.now();
  /** The most recent progress message. */
  progressMessage: string | undefined;
  /** Timeout signal of the current request; waitForResult() replaces it. */
  timeoutSignal: AbortSignal | undefined = undefined;
  readonly #context: OperationContext;
  readonly #result: Promise<Result>;
  readonly #cancelController = new AbortController();
  readonly #pendingRequests = new Set<PendingRequest>();
  #requestAttached = Promise.withResolvers<void>();
  #hasWritten = false;
  #isDiscarded = false;

  /** If `runsCommands` is true, writes are not gated, so that exits are recorded; `work` checks for a request itself. */
  constructor(
    options: OperationContextOptions,
    private readonly runsCommands: boolean,
    work: (context: OperationContext) => Promise<Result>,
  ) {
    this.#context = createOperationContext({
      ...options,
      requests: this,
      signal: AbortSignal.any([this.#cancelController.signal, ...options.signal ? [options.signal] : []]),
      progress: (message, done, total) => this.#reportProgress(total ? `${message} (${done} of ${total})` : message),
    });
    this.#result = Promise.resolve().then(() => work(this.#context));
    this.#result.then(() => this.#isDiscarded = !this.#hasWritten, () => this.#isDiscarded = true);
  }

  get hasPendingRequest(): boolean {
    return this.#pendingRequests.size > 0;
  }

  /** False if the job failed, or ended without writing: that result is stale, and a new call will be fast. */
  get isResumable(): boolean {
    return !this.#isDiscarded;
  }

  /** Returns the result, or undefined if the job is still running after `timeoutMs` plus GRACE_MS. */
  async waitForResult(pendingRequest: PendingRequest, timeoutMs: number): Promise<Result | undefined> {
    const gracePeriod = Promise.withResolvers<undefined>();
    const timeoutController = new AbortController();
    this.timeoutSignal = timeoutController.signal;
    let timer = setTimeout(() => {
      timeoutController.abort();
      timer = setTimeout(() => gracePeriod.resolve(undefined), GRACE_MS);
    }, timeoutMs);
    const handleAbort = (): void => {
      this.#cancelController.abort();
      // A job that only waits for a command stops waiting; a later call reads the command's result.
      if (!this.runsCommands) timeoutController.abort();
    };
    if (pendingRequest.signal.aborted) handleAbort();
    pendingRequest.signal.addEventListener("abort", handleAbort);
    this.#pendingRequests.add(pendingRequest);
    this.#requestAttached.resolve();
    try {
      return await Promise.race([this.#result, gracePeriod.promise]);
    } finally {
      clearTimeout(timer);
      pendingRequest.signal.removeEventListener("abort", handleAbort);
      this.#pendingRequests.delete(pendingRequest);
      if (this.#pendingRequests.size === 0) this.#requestAttached = Promise.withResolvers();
    }
  }

  async guardWrite<Value>(write: () => Promise<Value>): Promise<Value> {
    if (!this.runsCommands) {
      if (this.#hasWritten) await this.#requestAttached.promise;
      requireWaitingRequest(this.#context);
    }
    const value = await write();
    this.#hasWritten = true;
    return value;
  }

  #reportProgress(message: string): void {
    this.progressMessage = message;
    for (const pendingRequest of this.#pendingRequests) pendingRequest.reportProgress?.(message);
  }
}
