import { MINUTE, SECOND } from "../../base/time.ts";
import { addUsage, type AttemptOutcome, UNREPORTED_USAGE, type Usage } from "../../domain/dispatch/attempts.ts";

const FIRST_PAUSE_MS = 5 * SECOND;
const MAX_PAUSE_MS = 30 * MINUTE;
/** These add up to about six hours, which outlasts a five-hour usage window. */
const MAX_PAUSE_COUNT = 20;
const MAX_FAILING_TASKS = 3;
const MIN_BUDGET_USD = 0.01;

/** Pauses new attempts, for twice as long after each consecutive failure. */
export class Backoff {
  resumeAt = 0;
  #pauseCount = 0;

  get isExhausted(): boolean {
    return this.#pauseCount > MAX_PAUSE_COUNT;
  }

  /** Returns the length of the new pause, or undefined if the failure belongs to the current pause. */
  recordFailure(now: number): number | undefined {
    if (now < this.resumeAt) return undefined;
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** this.#pauseCount++, MAX_PAUSE_MS);
    this.resumeAt = now + pauseMs;
    return pauseMs;
  }

  reset(): void {
    this.#pauseCount = 0;
  }
}

/** Tells an agent that fails on every task from tasks on which a working agent fails. */
export class CircuitBreaker {
  /** The failed attempts since the agent last did any work, by task. */
  readonly #failures = new Map<string, string[]>();
  /** The agent has worked on another task since it failed on these. */
  readonly #failingTaskIds = new Set<string>();
  #hasWorked = false;
  lastDetail: string | null = null;

  get isOpen(): boolean {
    return this.#failures.size >= MAX_FAILING_TASKS;
  }

  get attemptIds(): string[] {
    return [...this.#failures.values()].flat();
  }

  /** Whether the failures on task `taskId` may be those of the agent. */
  isSuspect(taskId: string): boolean {
    return this.#failures.has(taskId);
  }

  /** Whether the agent has done nothing but fail, on more than one task. */
  get hasOnlyFailed(): boolean {
    return !this.#hasWorked && this.#failures.size > 1;
  }

  recordAttempt(taskId: string, attemptId: string, outcome: AttemptOutcome, detail: string | null): void {
    if (outcome === "failed" && !this.#failingTaskIds.has(taskId)) {
      this.#failures.set(taskId, [...this.#failures.get(taskId) ?? [], attemptId]);
      this.lastDetail = detail;
    } else if (outcome === "completed" || outcome === "rejected" || outcome === "timed_out") {
      for (const id of this.#failures.keys()) this.#failingTaskIds.add(id);
      this.#failures.clear();
      this.#hasWorked = true;
    }
  }
}

/** Divides the cost limit among concurrent attempts, so that together they cannot exceed it. */
export class CostBudget {
  usage: Usage = UNREPORTED_USAGE;
  readonly #reservations = new Map<string, number>();

  constructor(private readonly maxCostUsd: number | undefined, private readonly parallel: number) {}

  get isExhausted(): boolean {
    return this.maxCostUsd !== undefined && (this.usage.cost_usd ?? 0) >= this.maxCostUsd;
  }

  /** Returns the budget of the attempt `attemptId` in USD, or undefined if there is no limit. */
  reserve(attemptId: string): number | undefined {
    if (this.maxCostUsd === undefined) return undefined;
    const committedUsd = this.#reservations.values().reduce((sum, usd) => sum + usd, this.usage.cost_usd ?? 0);
    const shareUsd = (this.maxCostUsd - committedUsd) / Math.max(1, this.parallel - this.#reservations.size);
    const budgetUsd = Math.max(MIN_BUDGET_USD, Math.floor(shareUsd * 100) / 100);
    this.#reservations.set(attemptId, budgetUsd);
    return budgetUsd;
  }

  recordUsage(attemptId: string, usage: Usage): void {
    this.#reservations.delete(attemptId);
    this.usage = addUsage(this.usage, usage);
  }
}
