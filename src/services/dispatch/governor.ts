import { formatDuration } from "../../base/time.ts";
import { Backoff, CircuitBreaker, CostBudget } from "./limits.ts";
import type { Verdict } from "./evaluate_attempt.ts";
import type { DispatchSession } from "./session.ts";

export interface StopReason {
  reason: "interrupted" | "cost_limit" | "rate_limit" | "agent_unavailable" | "error";
  message: string;
}

/** Decides from the attempts so far whether another may start. */
export class Governor {
  readonly backoff = new Backoff();
  readonly breaker = new CircuitBreaker();
  readonly budget: CostBudget;
  #stopReason: StopReason | undefined;

  constructor(private readonly session: DispatchSession) {
    this.budget = new CostBudget(session.maxCostUsd, session.parallel);
  }

  /** Once this is set, the running attempts finish and no other starts. */
  get stopReason(): StopReason | undefined {
    if (this.session.context.signal?.aborted) return { reason: "interrupted", message: "It was interrupted." };
    return this.#stopReason;
  }

  get isPaused(): boolean {
    return this.session.context.clock.now() < this.backoff.resumeAt;
  }

  get canStartAttempt(): boolean {
    return !this.stopReason && !this.isPaused && !this.breaker.isOpen && !this.budget.isExhausted;
  }

  stop(reason: StopReason["reason"], message: string): void {
    this.#stopReason ??= { reason, message };
  }

  /** Delays new attempts after a failure that may pass, and stops with `reason` if it does not. */
  pause(reason: StopReason["reason"], message: string): void {
    const pauseMs = this.backoff.recordFailure(this.session.context.clock.now());
    if (this.backoff.isExhausted) this.stop(reason, message);
    else if (pauseMs) this.session.presenter.reportNotice(`Waiting ${formatDuration(pauseMs)}. ${message}`);
  }

  recordVerdict(taskId: string, attemptId: string, { outcome, detail }: Verdict): void {
    this.breaker.recordAttempt(taskId, attemptId, outcome, detail);
    if (outcome === "unavailable") this.stop("agent_unavailable", detail ?? "");
    else if (outcome === "rate_limited") this.pause("rate_limit", `The agent is rate limited. ${detail}`);
    else if (outcome !== "failed") this.backoff.reset();
  }
}
