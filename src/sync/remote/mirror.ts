import { LIMITS, MIB } from "../../base/limits.ts";
import { SECOND } from "../../base/time.ts";
import { PRIVATE_DIRECTORY_OPTIONS, removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { GitError } from "../../system/git/errors.ts";
import { type GitOptions, runGitBinary } from "../../system/git/run_git.ts";
import { formatBytes, getByteLength, truncateToLine } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import { BATCH_FILE } from "./batch.ts";
import { SyncError } from "./errors.ts";
import { buildNoPromptEnvironment, buildTransportEnvironment, getSetting, type GitSettings } from "./git_settings.ts";
import { listObjectFiles } from "./object_files.ts";

export interface MirrorOptions {
  directory: string;
  /** The project's directory, which relative paths in `settings` refer to. */
  root: string | null;
  url: string;
  /** The URL for messages, without credentials. */
  displayUrl: string;
  ref: string;
  settings: GitSettings;
  /** Whether git may ask for credentials on the terminal. */
  isInteractive: boolean;
  signal: AbortSignal | undefined;
  /** The default is LIMITS.syncBytes. */
  maxFetchBytes?: number;
  /** A commit whose download has exceeded that limit, and is not attempted again. */
  oversizedCommit?: string;
}

/** A local git command failed, so the mirror was deleted. It is only a cache, and the next attempt recreates it. */
export class MirrorError extends SyncError {}

const FETCHED_REF = "refs/istok/fetched";
const CREATED_REF = "refs/istok/created";
const MAX_BATCH_BYTES = 64 * MIB;
/** `[skip ci]` keeps hosts from starting pipelines and deployments for a sync branch. */
const COMMIT_MESSAGE = "Istok sync [skip ci]";
const FETCH_SIZE_POLL_MS = 250;
const AUTHENTICATION_PATTERN =
  /authentication failed|could not read (?:username|password)|permission denied \(|error: 401/i;
const BOILERPLATE_PATTERN =
  /^(?:fatal: Could not read from remote repository\.|Please make sure you .*|and the repository exists\.|debug\d: .*|fatal: |error: |@+)|@$/gm;
const HOST_KEY_PATTERN = /host key verification failed/i;
const DENIED_PATTERN = /error: 403|permission to .* denied|access denied|not allowed to push|service not enabled/i;
const CORRUPTION_PATTERN = /corrupt|bad object|object file .* is empty|did not send all necessary|unresolved deltas/i;

/** A bare repository in the data directory, through which git reaches the remote. The caller holds its lock. */
export class Mirror {
  /** Names the ref and the remote in messages. */
  readonly location: string;

  constructor(private readonly options: MirrorOptions) {
    this.location = `${options.ref} at ${options.displayUrl}`;
  }

  /** Creates the repository if it does not exist, and returns whether it did. */
  async prepare(): Promise<boolean> {
    const { directory, settings } = this.options;
    // A killed git process leaves these behind.
    for (const path of [FETCHED_REF, CREATED_REF, "packed-refs"]) removeIfPresent(`${directory}/${path}.lock`);
    if (["HEAD", "objects", "refs"].every((name) => statIfPresent(`${directory}/${name}`))) return false;
    removeIfPresent(directory);
    Deno.mkdirSync(directory, PRIVATE_DIRECTORY_OPTIONS);
    const objectFormat = getSetting(settings, "extensions.objectformat") ?? "sha1";
    await this.#runLocally(["init", "--quiet", "--bare", "--template=", `--object-format=${objectFormat}`]);
    return true;
  }

  /** Fetches the ref, and returns its commit, or null if the remote does not have it. */
  async fetch(): Promise<string | null> {
    const { url, ref, directory } = this.options;
    const flags = ["--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules", "--write-fetch-head"];
    const { maxFetchBytes = LIMITS.syncBytes, oversizedCommit } = this.options;
    const createSizeError = (commit: string | undefined): SyncError =>
      new SyncError("too_large", `${this.location} has over ${formatBytes(maxFetchBytes)} of new data.`, commit);
    if (oversizedCommit && await this.loadRemoteTip() === oversizedCommit) throw createSizeError(oversizedCommit);
    const [sizeLimit, startedAt] = [new AbortController(), Date.now()];
    // Git has no limit on a download. A file's time can lag the clock, or be rounded down.
    const timer = setInterval(() => {
      const files = listObjectFiles(directory).filter(({ modifiedAt }) => modifiedAt >= startedAt - 2 * SECOND);
      if (files.reduce((sum, { size }) => sum + size, 0) > maxFetchBytes) sizeLimit.abort();
    }, FETCH_SIZE_POLL_MS);
    try {
      await this.#runRemotely(["fetch", ...flags, "--", url, `+${ref}:${FETCHED_REF}`], sizeLimit.signal);
    } catch (error) {
      if (sizeLimit.signal.aborted) {
        removeIfPresent(directory);
        await this.prepare();
        throw createSizeError(await this.loadRemoteTip());
      }
      if (error instanceof GitError && error.failure.stderr.includes("couldn't find remote ref")) return null;
      throw this.#toSyncError(error);
    } finally {
      clearInterval(timer);
    }
    return Deno.readTextFileSync(`${directory}/FETCH_HEAD`).split("\t")[0];
  }

  /** Returns the commit that the remote's ref has now, without fetching it. */
  async loadRemoteTip(): Promise<string | undefined> {
    const { url, ref } = this.options;
    // Protocol 2 would list all refs too, after one more round trip.
    const listing = await this.#runRemotely(["-c", "protocol.version=0", "ls-remote", "--", url, ref])
      .catch((error) => Promise.reject(this.#toSyncError(error)));
    return listing.split("\n").map((line) => line.split("\t")).find(([, name]) => name === ref)?.[0];
  }

  /** Sets the remote's ref to `commit` if it is still `expectedTip`. Returns the remote's reason if it did not. */
  async push(commit: string, expectedTip: string | null): Promise<string | undefined> {
    const { url, ref } = this.options;
    const flags = ["--quiet", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules"];
    try {
      await this.#runRemotely([
        "push",
        ...flags,
        `--force-with-lease=${ref}:${expectedTip ?? ""}`,
        "--",
        url,
        `${commit}:${ref}`,
      ]);
      return undefined;
    } catch (error) {
      if (!(error instanceof GitError) || !/^ ! \[/m.test(error.failure.stderr)) throw this.#toSyncError(error);
      return this.#formatGitMessage(error.failure.stderr.replace(/^(?:To |error: failed to push|hint:).*\n/gm, ""));
    }
  }

  /** Returns the commits after `base` up to `tip`, oldest first, or undefined if `tip` does not descend from `base`. */
  async listCommitsSince(base: string | null, tip: string): Promise<string[] | undefined> {
    if (base === tip) return [];
    const range = [tip, ...base ? [`^${base}`] : []];
    const listing = await this.#runLocally([
      "rev-list",
      "--ignore-missing",
      "--first-parent",
      "--reverse",
      "--parents",
      ...range,
    ]);
    const commits = new TextDecoder().decode(listing).split("\n").filter(Boolean).map((line) => line.split(" "));
    if (commits.length === 0 && !base) throw new SyncError("damaged", `${this.location} is not a commit.`);
    return commits.length > 0 && commits[0][1] === (base ?? undefined) ? commits.map(([commit]) => commit) : undefined;
  }

  async hasCommonAncestor(a: string, b: string): Promise<boolean> {
    return (await this.#runLocally(["merge-base", a, b], { maxExitCode: 128 })).length > 0;
  }

  /** Yields the batch file of each commit, or undefined for a commit that has none within the size limit. */
  async *readBatches(commits: string[]): AsyncGenerator<[commit: string, content: Uint8Array | undefined]> {
    if (commits.length === 0) return;
    const input = commits.map((commit) => `${commit}:${BATCH_FILE}\n`).join("");
    const listing = new TextDecoder().decode(await this.#runLocally(["cat-file", "--batch-check"], { input }));
    const files = listing.trimEnd().split("\n").map((line) => line.split(" "))
      .map(([hash, type, size]) =>
        type === "blob" && Number(size) <= MAX_BATCH_BYTES ? { hash, size: Number(size) } : undefined
      );
    const totalBytes = files.reduce((sum, file) => sum + (file?.size ?? 0), 0);
    if (totalBytes > LIMITS.syncBytes) {
      const sizes = `${formatBytes(totalBytes)} of new data, over the limit of ${formatBytes(LIMITS.syncBytes)}`;
      throw new SyncError("too_large", `${this.location} has ${sizes}.`);
    }
    const hashes = files.map((file) => file ? `${file.hash}\n` : "").join("");
    // With an empty format, git prints a line feed before and after each object.
    const contents = await this.#runLocally(["cat-file", "--batch=", "--buffer"], { input: hashes });
    let offset = 1;
    for (const [index, file] of files.entries()) {
      yield [commits[index], file && contents.subarray(offset, offset + file.size)];
      if (file) offset += file.size + 2;
    }
  }

  /** Writes one commit for each of `batches` after `parent`, and returns the last. */
  async createCommits(parent: string | null, batches: string[], time: string): Promise<string> {
    const [name, email] = [["user.name", "Istok"], ["user.email", "istok@localhost"]]
      .map(([key, fallback]) => getSetting(this.options.settings, key)?.replace(/[<>\n]/g, "") || fallback);
    const formatData = (text: string): string => `data ${getByteLength(text)}\n${text}\n`;
    const commits = batches.map((batch) =>
      `commit ${CREATED_REF}\nmark :1\ncommitter ${name} <${email}> ${Math.floor(Date.parse(time) / 1000)} +0000\n` +
      `${formatData(COMMIT_MESSAGE)}deleteall\nM 100644 inline ${BATCH_FILE}\n${formatData(batch)}`
    );
    const input = `reset ${CREATED_REF}\n${parent ? `from ${parent}\n` : ""}\n${commits.join("")}get-mark :1\ndone\n`;
    // A mirror that a power failure corrupts is fetched again.
    const args = ["-c", "core.fsync=none", "fast-import", "--quiet", "--force", "--done"];
    return new TextDecoder().decode(await this.#runLocally(args, { input })).trim();
  }

  /** Packs the objects if there are many. */
  async compact(): Promise<void> {
    await this.#runLocally(["-c", "gc.autoDetach=false", "gc", "--quiet", "--auto"]);
  }

  /** Deletes every object that `tip` does not reach. */
  async prune(tip: string): Promise<void> {
    await this.#runLocally(["update-ref", "--stdin"], {
      input: `update ${FETCHED_REF} ${tip}\ndelete ${CREATED_REF}\n`,
    });
    await this.#runLocally(["gc", "--quiet", "--prune=now"]);
  }

  async #runLocally(args: string[], options: GitOptions = {}): Promise<Uint8Array> {
    const { directory, signal } = this.options;
    try {
      return await runGitBinary(directory, args, { ...options, signal, env: { GIT_DIR: directory } });
    } catch (error) {
      if (!(error instanceof GitError) || ["aborted", "not_installed"].includes(error.kind)) {
        throw this.#toSyncError(error);
      }
      throw this.#discard(error);
    }
  }

  async #runRemotely(args: string[], limitSignal?: AbortSignal): Promise<string> {
    const { directory, root, settings, isInteractive } = this.options;
    const signal = AbortSignal.any([this.options.signal, limitSignal].filter((signal) => !!signal));
    const cwd = root && statIfPresent(root) ? root : directory;
    const output = await runGitBinary(cwd, ["-c", "core.hooksPath=/dev/null", ...args], {
      ...{ signal, readOnly: false },
      // Without a controlling terminal, ssh cannot prompt either.
      detached: !isInteractive,
      env: {
        ...buildTransportEnvironment(settings),
        ...!isInteractive && buildNoPromptEnvironment(settings),
        GIT_DIR: directory,
      },
    });
    return new TextDecoder().decode(output);
  }

  #discard(error: GitError): MirrorError {
    removeIfPresent(this.options.directory);
    return new MirrorError(
      "damaged",
      `Git cannot read the data of ${this.location}: ${this.#formatGitMessage(error.failure.stderr)}`,
    );
  }

  #toSyncError(error: unknown): unknown {
    if (!(error instanceof GitError) || error.kind === "not_installed") return error;
    const { displayUrl } = this.options;
    if (error.kind === "aborted") return new SyncError("timeout", `${displayUrl} did not respond in time.`);
    const { stderr } = error.failure;
    const message = this.#formatGitMessage(stderr);
    if (CORRUPTION_PATTERN.test(stderr)) return this.#discard(error);
    if (HOST_KEY_PATTERN.test(stderr)) {
      return new SyncError("host_key", `SSH does not trust the host of ${displayUrl}: ${message}`);
    }
    if (AUTHENTICATION_PATTERN.test(stderr)) {
      return new SyncError("authentication", `Git has no valid credentials for ${displayUrl}: ${message}`);
    }
    return DENIED_PATTERN.test(stderr)
      ? new SyncError("rejected", `${displayUrl} denied access: ${message}`)
      : new SyncError("unreachable", `Cannot reach ${displayUrl}: ${message}`);
  }

  #formatGitMessage(stderr: string): string {
    const { url, displayUrl } = this.options;
    const text = maskSecrets(stderr.slice(0, 4000).replaceAll(url, displayUrl)).replace(BOILERPLATE_PATTERN, "");
    return `${truncateToLine(text.replace(/\s+/g, " "), 400).replace(/[.\s]*$/, "")}.`;
  }
}
