import assert from "node:assert/strict";
import { runWithCpuTimeout } from "./cpu_timeout.ts";

Deno.test("time in which the thread does not run does not count toward the timeout", () => {
  const { now } = performance;
  let suspendedMs = 0;
  performance.now = () => now.call(performance) + suspendedMs;
  try {
    const result = runWithCpuTimeout(1000, (isPastDeadline) =>
      Array.from({ length: 3 }, () => {
        suspendedMs += 60_000;
        return isPastDeadline();
      }));
    assert.deepEqual(result, [false, false, false]);
  } finally {
    performance.now = now;
  }
});

Deno.test("a computation that never ends is stopped", () => {
  const result = runWithCpuTimeout(1, (isPastDeadline) => {
    while (!isPastDeadline());
    return "stopped";
  });
  assert.equal(result, undefined);
});
