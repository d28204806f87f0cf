import { getErrorMessage } from "../../base/errors.ts";
import { sleep } from "../../base/time.ts";
import { statIfPresent } from "../fs/files.ts";
import { classifyGitFailure, GitError, type GitErrorKind } from "./errors.ts";

export interface GitOptions {
  /** Written to git's standard input. */
  input?: string | Uint8Array;
  /** The highest exit code treated as success: some commands exit with 1 for an empty result. */
  maxExitCode?: number;
  /** Variables that are added to the environment, and that override inherited ones. */
  env?: Record<string, string>;
  /** Terminates git when it aborts. */
  signal?: AbortSignal;
  /**
   * If true (the default), git runs no hook, takes no optional lock, fetches no missing object and inherits almost no
   * GIT_ variable. If false, the user's hooks, identity and transport settings apply.
   */
  readOnly?: boolean;
  /**
   * Starts git in its own session, which has no terminal and outlives this process or its group. `signal` then
   * terminates git's child processes too.
   */
  detached?: boolean;
}

const READ_ONLY_ARGS = [
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "log.showSignature=false",
  "core.quotePath=false",
  "i18n.logOutputEncoding=UTF-8",
]
  .flatMap((setting) => ["-c", setting]);
const READ_ONLY_ENV = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_FLUSH: "0" };

/** Inside a git hook, variables such as GIT_DIR select the hook's repository regardless of the working directory. */
const REDIRECTING_VARIABLE = /^GIT_(?!CONFIG_|EXEC_PATH$)/;
const IDENTITY_OR_TRANSPORT_VARIABLE =
  /^GIT_(?:(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL)$|SSH|SSL_|HTTP_|PROXY_|ASKPASS$|TERMINAL_PROMPT$|ALLOW_PROTOCOL$)/;

const STDERR_GRACE_MS = 200;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Returns git's stdout as text, or throws GitError. */
export async function runGit(directory: string, args: string[], options?: GitOptions): Promise<string> {
  return decoder.decode(await runGitBinary(directory, args, options));
}

/** Like `runGit`, but returns undefined for an error of one of `toleratedKinds`. */
export async function tryRunGit(
  directory: string,
  args: string[],
  toleratedKinds: readonly GitErrorKind[],
  options?: GitOptions,
): Promise<string | undefined> {
  try {
    return await runGit(directory, args, options);
  } catch (error) {
    if (error instanceof GitError && toleratedKinds.includes(error.kind)) return undefined;
    throw error;
  }
}

/** Returns git's stdout as bytes, or throws GitError. */
export async function runGitBinary(directory: string, args: string[], options: GitOptions = {}): Promise<Uint8Array> {
  const { input, signal, maxExitCode = 0 } = options;
  const createAbortError = (): GitError =>
    new GitError("aborted", { directory, args, stderr: getErrorMessage(signal?.reason) });
  if (signal?.aborted) throw createAbortError();
  const git = spawnGit(directory, args, options);
  // A child of git, such as ssh or a hook, can keep the pipes open after git has been terminated.
  const termination = Promise.withResolvers<undefined>();
  const handleAbort = (): void => {
    if (options.detached) terminateSession(git.pid);
    git.status.then(() => termination.resolve(undefined));
  };
  signal?.addEventListener("abort", handleAbort);
  // If git exits before it has read all of `input`, its exit code reports the cause.
  if (input !== undefined) writeAndClose(input, git.stdin).catch(() => {});
  const output = await Promise.race([options.readOnly === false ? readOutput(git) : git.output(), termination.promise])
    .finally(() => signal?.removeEventListener("abort", handleAbort));
  if (output && output.code <= maxExitCode) return output.stdout;
  if (!output || signal?.aborted) throw createAbortError();
  const failure = { directory, args, exitCode: output.code, stderr: decoder.decode(output.stderr) };
  throw new GitError(classifyGitFailure(failure), failure);
}

/** Like `git.output()`, but does not wait for a process that inherited stderr and stays, such as an ssh control master. */
async function readOutput(git: Deno.ChildProcess): Promise<Pick<Deno.CommandOutput, "code" | "stdout" | "stderr">> {
  let stderr = "";
  const stderrDecoder = new TextDecoder();
  const stderrReader = git.stderr.getReader();
  const stderrEnd = new AbortController();
  const stderrRead = (async () => {
    for (let chunk; (chunk = (await stderrReader.read()).value);) {
      stderr += stderrDecoder.decode(chunk, { stream: true });
    }
  })().finally(() => stderrEnd.abort());
  const [{ code }, stdout] = await Promise.all([git.status, git.stdout.bytes()]);
  await sleep(STDERR_GRACE_MS, stderrEnd.signal);
  await Promise.all([stderrReader.cancel(), stderrRead]);
  return { code, stdout, stderr: new TextEncoder().encode(stderr) };
}

function spawnGit(directory: string, args: string[], options: GitOptions): Deno.ChildProcess {
  const { input, env, signal, readOnly = true } = options;
  const inherited = Object.entries(Deno.env.toObject())
    .filter(([name]) => !REDIRECTING_VARIABLE.test(name) || (!readOnly && IDENTITY_OR_TRANSPORT_VARIABLE.test(name)));
  try {
    return new Deno.Command("git", {
      args: readOnly ? [...READ_ONLY_ARGS, ...args] : args,
      cwd: directory,
      clearEnv: true,
      // LANGUAGE=C disables the translation of messages and, unlike LC_ALL, leaves the rest of the locale unchanged.
      env: { ...Object.fromEntries(inherited), ...readOnly && READ_ONLY_ENV, LANGUAGE: "C", ...env },
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
      signal,
      detached: options.detached,
    }).spawn();
  } catch (error) {
    const failure = { directory, args, stderr: getErrorMessage(error) };
    if (!statIfPresent(directory)?.isDirectory) throw new GitError("directory_missing", failure);
    throw new GitError(error instanceof Deno.errors.NotFound ? "not_installed" : "failed", failure);
  }
}

function terminateSession(pid: number): void {
  try {
    Deno.kill(-pid, "SIGTERM");
  } catch {
    // Every process of the group has exited.
  }
}

async function writeAndClose(input: string | Uint8Array, stream: WritableStream<Uint8Array>): Promise<void> {
  const writer = stream.getWriter();
  await writer.write(typeof input === "string" ? new TextEncoder().encode(input) : input);
  await writer.close();
}

/** Splits the NUL-terminated records that git prints with `-z`. */
export function splitNulRecords(output: string): string[] {
  return output.split("\0").slice(0, -1);
}
