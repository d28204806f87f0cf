import assert from "node:assert/strict";
import { runCheck } from "./run_check.ts";

/** Runs `argv` in a temporary directory that is no repository or project. Adds the log's text to the result. */
async function runInTempDirectory(argv, signal = undefined) {
  const checkout = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-test-" }));
  try {
    const spec = { argv, shell: false, cwd: ".", env: {}, timeout_ms: 60_000 };
    const result = await runCheck(spec, { checkout, logPath: `${checkout}/check.log`, signal });
    return { ...result, log: Deno.readTextFileSync(result.logPath) };
  } finally {
    Deno.removeSync(checkout, { recursive: true });
  }
}

Deno.test("a passing check returns its test counts and log", async () => {
  const { verdict, tests, log } = await runInTempDirectory(["echo", "===== 2 passed in 0.01s ====="]);
  assert.deepEqual(verdict, { status: "passed", summary: "2 tests passed" });
  assert.equal(tests.total, 2);
  assert.match(log, /2 passed/);
});

Deno.test("a failing check returns its exit code and an excerpt", async () => {
  const { verdict, exitCode, excerpt } = await runInTempDirectory(["sh", "-c", "echo invalid total; exit 3"]);
  assert.deepEqual([verdict, exitCode], [{ status: "failed", summary: "exit code 3" }, 3]);
  assert.match(excerpt, /invalid total/);
});

Deno.test("a check that is cancelled or cannot start has no verdict", async () => {
  const cancelled = await runInTempDirectory(["echo"], AbortSignal.abort());
  assert.deepEqual([cancelled.ending, cancelled.verdict], ["cancelled", null]);
  const notStarted = await runInTempDirectory(["./missing"]);
  assert.deepEqual([notStarted.ending, notStarted.verdict], ["not_started", null]);
  assert.match(notStarted.excerpt, /Cannot start/);
});
