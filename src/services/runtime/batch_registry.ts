import type { Run } from "../../domain/run/runs.ts";
import type { Inputs } from "../../system/scan/inputs.ts";

/** The commands of one request, run sequentially. In a server they continue after the request's response timeout. */
export interface Batch {
  readonly run: Run;
  /** Equal for batches that run the same commands in the same checkout. */
  readonly signature: string;
  readonly validates: boolean;
  /** The executions that have started so far. */
  readonly executionIds: string[];
  /** Resolves when the last command is recorded, to the inputs after it if it is a check. */
  readonly completion: Promise<Inputs | undefined>;
}

/** The open batches of a process: those whose result has not yet been returned to a caller. */
export class BatchRegistry {
  readonly #hasEndedByBatch = new Map<Batch, boolean>();

  add(batch: Batch): void {
    this.#hasEndedByBatch.set(batch, false);
    // Handling a rejection here prevents an unhandled rejection if there is no waiter; wait() propagates the error.
    const markEnded = (): unknown => this.#hasEndedByBatch.set(batch, true);
    batch.completion.then(markEnded, markEnded);
  }

  /** Returns the open batches of the run, oldest first. */
  listOpen(runId: string): Batch[] {
    return [...this.#hasEndedByBatch.keys()].filter(({ run }) => run.id === runId);
  }

  hasEnded(batch: Batch): boolean {
    return this.#hasEndedByBatch.get(batch) ?? true;
  }

  /** Waits until batch ends or timeoutSignal aborts. If batch has ended, removes it and returns true. */
  async wait(batch: Batch, timeoutSignal: AbortSignal | undefined): Promise<boolean> {
    const timedOut = new Promise<void>((resolve) => {
      if (timeoutSignal?.aborted) resolve();
      timeoutSignal?.addEventListener("abort", () => resolve(), { once: true });
    });
    try {
      await Promise.race([batch.completion, timedOut]);
      return this.hasEnded(batch);
    } finally {
      if (this.hasEnded(batch)) this.#hasEndedByBatch.delete(batch);
    }
  }

  /** Resolves when every batch has ended, so that a server records all executions before it exits. */
  async waitForAll(): Promise<void> {
    await Promise.allSettled(this.#hasEndedByBatch.keys().map(({ completion }) => completion));
  }
}
