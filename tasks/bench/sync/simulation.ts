import { MINUTE } from "../../../src/base/time.ts";
import { computeBackoffMs, MAX_PUSH_ATTEMPTS } from "../../../src/services/sync/push.ts";
import { REQUEST_SESSION } from "../../../src/services/sync/synchronize.ts";
import { SeededRandom } from "../../stress/random.ts";

export interface SimulationResult {
  claimsPerMinute: number;
  /** The fraction of claims that timed out or lost too many races. */
  failureRate: number;
  medianWaitMs: number;
}

/** Yields the delays between its steps. */
type Process<Result = void> = Generator<number, Result>;

const SIMULATED_MS = 120 * MINUTE;
const RANDOM_RANGE = 1e9;

/**
 * Simulates machines that claim through one ref, with Istok's retry policy. Each git command takes `latencyMs`, give
 * or take a fifth, and reads or swaps the ref halfway. After a claim, a machine works for an exponentially distributed
 * time with mean `workMs`, and then pushes once more, as finishing the task does.
 */
export function simulateClaims(machineCount: number, latencyMs: number, workMs: number): SimulationResult {
  const seededRandom = new SeededRandom("claims");
  const getRandom = (): number => seededRandom.nextInt(RANDOM_RANGE) / RANDOM_RANGE;
  const waits: number[] = [];
  let [now, tip, failureCount] = [0, 0, 0];

  function* runGitCommand<Result>(effect: () => Result): Process<Result> {
    const halfMs = latencyMs * (0.4 + 0.2 * getRandom());
    yield halfMs;
    const result = effect();
    yield halfMs;
    return result;
  }

  function* pushWithRetries(knownTip: number, deadline: number): Process<number | undefined> {
    for (let attempt = 1; attempt <= MAX_PUSH_ATTEMPTS && now < deadline; attempt++) {
      const newTip = yield* runGitCommand(() => tip === knownTip ? ++tip : undefined);
      // The verification is one more command.
      if (newTip) return yield* runGitCommand(() => newTip);
      yield computeBackoffMs(attempt, latencyMs, getRandom());
      knownTip = yield* runGitCommand(() => tip);
    }
  }

  function* runMachine(): Process {
    for (;;) {
      const startedAt = now;
      const fetchedTip = yield* runGitCommand(() => tip);
      const deadline = now + REQUEST_SESSION.timeoutMs;
      const claimTip = yield* pushWithRetries(fetchedTip, deadline);
      if (claimTip && now <= deadline) waits.push(now - startedAt);
      else failureCount++;
      yield -workMs * Math.log(1 - getRandom());
      if (claimTip) yield* pushWithRetries(claimTip, Infinity);
    }
  }

  const machines = Array.from(
    { length: machineCount },
    () => ({ process: runMachine(), wakeAt: getRandom() * workMs }),
  );
  while (now < SIMULATED_MS) {
    const next = machines.reduce((earliest, machine) => machine.wakeAt < earliest.wakeAt ? machine : earliest);
    now = next.wakeAt;
    next.wakeAt += next.process.next().value!;
  }
  return {
    claimsPerMinute: waits.length / (SIMULATED_MS / MINUTE),
    failureRate: failureCount / (failureCount + waits.length),
    medianWaitMs: waits.sort((a, b) => a - b)[waits.length >> 1],
  };
}
