import { getErrorMessage } from "../../base/errors.ts";
import { extractArgumentSecrets, extractSecretValues, maskSecrets } from "../../text/masking.ts";
import { OutputCapture } from "./capture.ts";
import { getChildIdentity } from "./identity.ts";
import { launchCommand, type LaunchOptions, releaseCommand } from "./launch.ts";
import { LogWriter } from "./log_writer.ts";
import { ProcessTree } from "./process_tree.ts";
import { Watchdog } from "./watchdog.ts";

export interface SupervisionOptions extends LaunchOptions {
  timeoutMs: number;
  logPath: string;
  signal?: AbortSignal;
  /** Receives the identity to pass to `killProcessGroup` and `isProcessAlive`. */
  onStart?(groupIdentity: string): void;
  onOutput?(maskedText: string): void;
  /** Receives the values that are masked in the output. */
  createOutputFilter?(secrets: readonly string[]): OutputFilter;
}

/** Sees the whole masked output, and returns the text to log and display. */
export interface OutputFilter {
  push(maskedText: string): string;
  /** Returns the text that is still buffered. */
  end(): string;
}

export interface Outcome {
  ending: "exited" | "timed_out" | "cancelled" | "not_started";
  /** 124 on a timeout, 127 if it did not start, 130 if it was cancelled, 128 + n if signal n ended it. */
  exitCode: number;
  durationMs: number;
  /** The total size of the command's output, including bytes dropped from the log. */
  outputBytes: number;
  /** Why the command could not start, with the PATH that was used. */
  problem?: string;
}

type Result = Omit<Outcome, "durationMs">;
type Interruption = "timed_out" | "cancelled";

const EXIT_CODES = { timed_out: 124, not_started: 127, cancelled: 130 } as const;
/** A longer delay overflows the timer, which then fires immediately. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const WAIT_STEP_MS = 25;

/** Runs `command` to completion and terminates its remaining processes. Rejects if the log or a callback fails. */
export async function superviseCommand(command: SupervisionOptions): Promise<Outcome> {
  const startedAt = performance.now();
  const log = new LogWriter(command.logPath);
  let result: Result = { ending: "cancelled", exitCode: EXIT_CODES.cancelled, outputBytes: 0 };
  let watchdog: Watchdog | undefined;
  try {
    if (!command.signal?.aborted) result = await runCommand(command, log, watchdog = Watchdog.acquire());
  } finally {
    await watchdog?.release();
    log.close();
  }
  return { ...result, durationMs: Math.round(performance.now() - startedAt) };
}

async function runCommand(command: SupervisionOptions, log: LogWriter, watchdog: Watchdog): Promise<Result> {
  const inherited = Deno.env.toObject();
  const environment = { ...inherited, ...command.env };
  const secrets = [
    ...extractSecretValues(command.env ?? {}),
    ...extractArgumentSecrets(command.argv),
  ];
  const buildNotStartedResult = (reason: string): Result => {
    const problem = `Cannot start "${command.argv[0] ?? ""}": ${reason}. PATH=${environment.PATH ?? "(not set)"}`;
    return {
      ending: "not_started",
      exitCode: EXIT_CODES.not_started,
      outputBytes: 0,
      problem: maskSecrets(problem, secrets),
    };
  };

  let child: Deno.ChildProcess;
  try {
    child = launchCommand(command, environment);
  } catch (error) {
    return buildNotStartedResult(getErrorMessage(error));
  }
  const filter = command.createOutputFilter?.(secrets);
  const writeOutput = (text: string): void => {
    if (text === "") return;
    log.write(text);
    command.onOutput?.(text);
  };
  const capture = new OutputCapture(child.stdout, secrets, (text) => writeOutput(filter?.push(text) ?? text));

  let interruption: Interruption | undefined;
  let hasFinished = false;
  try {
    const group = getChildIdentity(child.pid);
    await watchdog.watchGroup(child.pid);
    await releaseCommand(child);
    command.onStart?.(group);
    // A capture error ends the wait; EOF on the pipe does not.
    interruption = await waitForInterruption(
      command,
      Promise.race([child.status, capture.done.then(() => child.status)]),
    );
    // A filter such as `> >(tee x)` may still be forwarding the last output.
    hasFinished = !interruption && await waitUntilSettled(capture.done, 2);
  } finally {
    const processTree = new ProcessTree(child.pid);
    if (!hasFinished || processTree.hasGroup()) await processTree.terminate();
    // A daemon that left the process tree may keep the pipe open indefinitely.
    if (!await waitUntilSettled(capture.done, 8)) await capture.cancel();
  }
  await capture.done;
  writeOutput(filter?.end() ?? "");

  const { code } = await child.status;
  if (interruption) return { ending: interruption, exitCode: EXIT_CODES[interruption], outputBytes: capture.byteCount };
  if (capture.launchFailure !== undefined) return buildNotStartedResult(capture.launchFailure);
  return { ending: "exited", exitCode: code, outputBytes: capture.byteCount };
}

/** Resolves to undefined if `exit` resolves before the timeout or cancellation. */
function waitForInterruption(
  { timeoutMs, signal }: SupervisionOptions,
  exit: Promise<unknown>,
): Promise<Interruption | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<Interruption | undefined>();
  const handleAbort = (): void => resolve("cancelled");
  const timer = setTimeout(() => resolve("timed_out"), Math.min(timeoutMs, MAX_TIMER_MS));
  if (signal?.aborted) handleAbort();
  signal?.addEventListener("abort", handleAbort);
  exit.then(() => resolve(undefined), reject);
  return promise.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", handleAbort);
  });
}

/** Counts timer ticks, so that suspending this process cannot exhaust the timeout before `work` is scheduled. */
async function waitUntilSettled(work: Promise<unknown>, stepCount: number): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const timer = setInterval(() => --stepCount === 0 && resolve(false), WAIT_STEP_MS);
  work.then(() => resolve(true), () => resolve(true));
  const isSettled = await promise;
  clearInterval(timer);
  return isSettled;
}
