// deno-lint-ignore-file no-process-global

/** Reading the thread's CPU time first loads `process`, which takes longer than most calls of `run`. */
const UNMETERED_MS = 500;

/**
 * Returns the result of `run`, or undefined if `isPastDeadline` told it to stop. That happens once it has used
 * `timeoutMs` of CPU time after its first `UNMETERED_MS`, so that neither load nor a suspended process causes a timeout.
 */
export function runWithCpuTimeout<Result>(
  timeoutMs: number,
  run: (isPastDeadline: () => boolean) => Result,
): Result | undefined {
  let nextCheckAt = performance.now() + Math.min(timeoutMs, UNMETERED_MS);
  let cpuDeadline: number | undefined;
  let hasTimedOut = false;
  const result = run(() => {
    if (hasTimedOut || performance.now() < nextCheckAt) return hasTimedOut;
    const { user, system } = process.threadCpuUsage();
    const cpuMs = (user + system) / 1000;
    cpuDeadline ??= cpuMs + timeoutMs;
    nextCheckAt = performance.now() + cpuDeadline - cpuMs;
    return hasTimedOut = cpuMs >= cpuDeadline;
  });
  return hasTimedOut ? undefined : result;
}
