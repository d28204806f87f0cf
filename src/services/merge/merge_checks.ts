import { IstokError } from "../../base/errors.ts";
import { createGlobMatcher } from "../../base/globs.ts";
import { generateId } from "../../base/ids.ts";
import { type Command, formatCommandHeader, formatCommandSpec } from "../../checks/command.ts";
import { getTestResultsPath } from "../../checks/results/storage.ts";
import type { TestResults } from "../../checks/results/test_results.ts";
import { runCheck } from "../../checks/run_check.ts";
import { allowBaseFailures, runAtBase } from "../../checks/scratch/base_failures.ts";
import { acquireScratchCheckout, type ScratchCheckout } from "../../checks/scratch/scratch_checkout.ts";
import { loadCheckCommand } from "../../domain/evidence/checks.ts";
import { listTaskChecks, selectChecksForPaths } from "../../domain/evidence/required_checks.ts";
import { findRepeatableCommand } from "../../domain/evidence/requirements.ts";
import { getLatestResults, listValidations } from "../../domain/evidence/validations.ts";
import type { Submission } from "../../domain/merge/submissions.ts";
import type { Tx } from "../../store/store.ts";
import { removeIfPresent } from "../../system/fs/files.ts";
import { formatList } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { DependencySource } from "./dependency_source.ts";
import type { Integrator } from "./integration.ts";

export interface MergeCommand extends Command {
  /** Whether the target branch is expected to pass it without the tasks that are being merged. */
  appliesToTarget: boolean;
}

export interface CheckFailure {
  command: MergeCommand;
  /** The commands that passed before it. */
  earlierCommands: MergeCommand[];
  summary: string;
  excerpt: string;
  logPath: string;
}

/** Runs checks on commits in a scratch checkout, and remembers the results by tree. */
export class MergeChecker {
  /** How many times the checks have run on a tree. */
  runCount = 0;
  /** The commit that the target branch points at, which is the base for checks that allow base failures. */
  targetCommit: string | undefined;
  readonly #baseResults = new Map<string, TestResults | undefined>();
  readonly #passes = new Set<string>();
  readonly #dependencySource: DependencySource;

  /** `checkout` is the project's directory in the repository of `integrator`. */
  constructor(
    readonly context: ServiceContext,
    readonly projectId: string,
    readonly checkout: string,
    readonly integrator: Integrator,
  ) {
    this.#dependencySource = new DependencySource(context, projectId, checkout, integrator.repository.root);
  }

  /** Runs the checks that `submissions` require on `commit`, and returns the first failure. */
  async checkCommit(commit: string, submissions: Submission[]): Promise<CheckFailure | undefined> {
    const commands = await this.context.read((tx) => this.#listCommands(tx, submissions));
    return await this.#runCommands(commit, commands, submissions);
  }

  /** Returns the failure of `base` in the check of `failure`, if `base` is expected to pass that check. */
  async checkBase(base: string, failure: CheckFailure, submissions: Submission[]): Promise<CheckFailure | undefined> {
    if (!failure.command.appliesToTarget) return undefined;
    const commands = [...failure.earlierCommands.filter(({ appliesToTarget }) => appliesToTarget), failure.command];
    return await this.#runCommands(base, commands, submissions);
  }

  async #runCommands(
    commit: string,
    commands: MergeCommand[],
    submissions: Submission[],
  ): Promise<CheckFailure | undefined> {
    const tree = await this.integrator.resolveTree(commit);
    const getKey = ({ stored }: Command): string => `${tree} ${formatCommandSpec(stored)}`;
    if (commands.every((command) => this.#passes.has(getKey(command)))) return undefined;
    // They all run again, since one may use what an earlier one builds.
    this.runCount++;
    const source = await this.#dependencySource.selectCheckout(commit, submissions);
    const failure = await this.#runInScratch(
      source,
      commit,
      commands,
      (command) => this.#passes.add(getKey(command)),
    );
    const shouldRetry = failure && source === this.checkout && await this.#dependencySource.distrustProjectCheckout();
    return shouldRetry ? await this.#runCommands(commit, commands, submissions) : failure;
  }

  async #runInScratch(
    source: string,
    commit: string,
    commands: MergeCommand[],
    onPass: (command: MergeCommand) => void,
  ): Promise<CheckFailure | undefined> {
    await using scratch = await acquireScratchCheckout(this.context.paths, source, this.context.signal);
    await scratch.syncToCommit(commit);
    for (const [index, command] of commands.entries()) {
      const failure = await this.#runCommand(scratch, commit, command);
      if (failure) return { ...failure, earlierCommands: commands.slice(0, index) };
      onPass(command);
    }
  }

  /** Without required checks, the commands that proved each task must pass again. */
  #listCommands(tx: Tx, submissions: Submission[]): MergeCommand[] {
    const commands = new Map<string, MergeCommand>();
    const prefix = `${this.checkout}/`.slice(this.integrator.repository.root.length + 1);
    for (const submission of submissions) {
      const checks = selectChecksForPaths(
        listTaskChecks(tx, this.projectId, submission.task_id),
        () => submission.files.map(({ path }) => path.slice(prefix.length)),
      );
      const ownCommands = checks.length > 0
        ? checks.map((check) => ({
          ...loadCheckCommand(this.context.paths, check),
          appliesToTarget: check.task_id === null,
        }))
        : [...getLatestResults(listValidations(tx, submission.run_id)).values()]
          .flatMap((result) =>
            result.status === "passed" && result.execution_id ? findRepeatableCommand(tx, result) : []
          )
          .map((command) => ({ ...command, appliesToTarget: false }));
      for (const command of ownCommands) commands.set(formatCommandSpec(command.stored), command);
    }
    return [...commands.values()];
  }

  async #runCommand(
    scratch: ScratchCheckout,
    commit: string,
    command: MergeCommand,
  ): Promise<Omit<CheckFailure, "earlierCommands"> | undefined> {
    const { paths, signal, progress } = this.context;
    const logPath = `${paths.mergeLogs}/${generateId()}.log`;
    progress?.(`Checking ${commit.slice(0, 8)}: ${formatCommandHeader(command)}`);
    const result = await runCheck(scratch.redirectCommand(command.spec), {
      checkout: scratch.root,
      logPath,
      signal,
    });
    signal?.throwIfAborted();
    if (!result.verdict) return { command, summary: "it did not start", excerpt: result.excerpt, logPath };
    const leakedPaths = scratch.listLoadedCheckoutFiles();
    if (leakedPaths.length > 0) {
      throw new IstokError(
        "evidence_required",
        `Cannot merge: ${formatCommandSpec(command.stored)} loaded ${
          formatList(leakedPaths, 3)
        } instead of the merged version.`,
        "Make the check load the project's code by a relative path, then merge again.",
      );
    }
    const isIgnored = createGlobMatcher(command.check?.ignore ?? []);
    const modifiedPaths = (await scratch.listModifiedPaths()).filter((path) => !isIgnored(path));
    const { verdict, excerpt } = command.check?.allowsBaseFailures
      ? await allowBaseFailures(result, () => this.#loadBaseResults(scratch, commit, command, `${logPath}.base`))
      : result;
    if (verdict!.status === "failed") return { command, summary: verdict!.summary, excerpt, logPath };
    if (modifiedPaths.length === 0) return void [logPath, getTestResultsPath(logPath)].forEach(removeIfPresent);
    const summary = `it modified ${formatList(modifiedPaths, 5)}, so it did not pass on the merged files`;
    return { command, summary, excerpt: "", logPath };
  }

  /** Runs command on the target branch, once for each of its commits, and leaves scratch at `commit`. */
  async #loadBaseResults(
    scratch: ScratchCheckout,
    commit: string,
    command: Command,
    logPath: string,
  ): Promise<TestResults | undefined> {
    const key = `${this.targetCommit} ${formatCommandSpec(command.stored)}`;
    if (!this.#baseResults.has(key)) {
      await scratch.syncToCommit(this.targetCommit!);
      this.#baseResults.set(key, await runAtBase(scratch, command.spec, { logPath, signal: this.context.signal }));
      [logPath, getTestResultsPath(logPath)].forEach(removeIfPresent);
      await scratch.syncToCommit(commit);
    }
    return this.#baseResults.get(key);
  }
}
