import { createGlobMatcher } from "../../base/globs.ts";
import { type Command, formatCommandSpec } from "../../checks/command.ts";
import type { CheckResult } from "../../checks/run_check.ts";
import type { IsolatedRun } from "../../checks/scratch/isolated_run.ts";
import { type CheckedFiles, listStalePaths } from "../../domain/evidence/check_state.ts";
import { computeGeneratedFiles, type GeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { isReportPath } from "../../domain/evidence/path_roles.ts";
import type { Validation } from "../../domain/evidence/validations.ts";
import {
  type Attribution,
  classifyWrites,
  computeObservedWrites,
  EMPTY_WRITE_SET,
  hasWriteTo,
  type ObservedWrites,
  type WriteContext,
  type WriteSet,
} from "../../domain/evidence/write_sets.ts";
import { getInputManifestIds, listInputChanges } from "../../domain/run/manifests.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import { formatList } from "../../text/format.ts";
import { computeSourceFingerprint } from "./checkout_state.ts";

export type CheckValidation = Pick<
  Validation,
  "source" | "status" | "command" | "check_name" | "summary" | "tests" | "manifest" | "inputs" | "fingerprint"
>;

/** One run of a command that has a verdict. */
interface CheckRun extends CheckedFiles {
  after: Inputs;
  writes: ObservedWrites;
  hasPassed: boolean;
  /** False if the files changed during the run in a way that may have decided its verdict. */
  isStable: boolean;
}

/** Runs the command on a private copy of the files as it left them. */
export type IsolatedRunner = (contestedPaths: string[]) => Promise<IsolatedRun | undefined>;

/** Enough for one edit by someone else, and then three runs that show which files are the command's own. */
const MAX_UNSTABLE_RUNS = 4;
const MAX_RUNS = 6;

/**
 * Orders the runs of commands: each once, and again while files change during or after its run, up to MAX_RUNS times.
 * It runs nothing and uses no store.
 */
export class CheckSequence {
  readonly #unstarted: Command[];
  readonly #runs: [Command, CheckRun][] = [];
  /** The commands that were cancelled, timed out or did not start, and are not repeated. */
  readonly #incomplete = new Set<Command>();
  readonly #failedIsolatedRuns = new Map<Command, IsolatedRun>();
  #inputs: Inputs | undefined;

  /** `writeSets` maps each formatted command to its write set, and is updated in place. */
  constructor(
    readonly commands: readonly Command[],
    public generatedFiles: GeneratedFiles,
    readonly writeSets: Map<string, WriteSet>,
  ) {
    this.#unstarted = [...commands];
  }

  /** Returns the command to run next. Call `recordResult` for it, if it validates, before the next call. */
  takeNextCommand(): Command | undefined {
    const repeatable = this.commands.filter((command) =>
      !this.#incomplete.has(command) && this.#listRuns(command).length < MAX_RUNS
    );
    const unstable = this.commands.filter((command) => this.#listRuns(command).at(0)?.isStable === false);
    const canStabilize = (command: Command): boolean =>
      repeatable.includes(command) &&
      takeWhile(this.#listRuns(command), ({ isStable }) => !isStable).length < MAX_UNSTABLE_RUNS;
    // A formatter runs to its end first, so that the commands after it run once.
    return unstable.find(canStabilize) ?? this.#unstarted.shift() ??
      (unstable.length === 0 ? repeatable.find((command) => this.#isStale(command)) : undefined);
  }

  /** Returns the suffix of the header line of `command`, which is empty for its first run. */
  describeRepetition(command: Command): string {
    return this.#listRuns(command).length > 0 ? " (again, because files changed)" : "";
  }

  /**
   * Returns the validation for `result`, or undefined if it has no verdict. Without `runIsolated`, the checkout is
   * assumed to have no other writer, so that every write which repeats is the command's own.
   */
  async recordResult(
    command: Command,
    { verdict, tests, ending }: CheckResult,
    before: Inputs,
    after: Inputs,
    runIsolated?: IsolatedRunner,
  ): Promise<CheckValidation | undefined> {
    const name = formatCommandSpec(command.stored);
    const hasPassed = verdict?.status === "passed";
    const writes = computeCommandWrites(command, { before, after });
    const writeContext = {
      before,
      after,
      known: this.writeSets.get(name) ?? EMPTY_WRITE_SET,
      earlier: takeWhile(this.#listRuns(command), (run) => run.hasPassed === hasPassed).map(({ writes }) => writes),
      isDeclaredReport: createGlobMatcher(
        command.spec.reports?.flatMap((glob) => [glob, `${command.spec.cwd}/${glob}`]) ?? [],
      ),
    };
    const { outputs, changedPaths, touchedPaths, writeSet } = runIsolated
      ? await this.#confirmWrites(command, hasPassed, writes, writeContext, runIsolated)
      : classifyWrites(writes, writeContext);
    this.#inputs = after;
    this.generatedFiles = computeGeneratedFiles(this.generatedFiles, outputs, after);
    if (!verdict || ending === "timed_out") this.#incomplete.add(command);
    if (!verdict) return undefined;

    // A failing command may stop before it has written all its files.
    if (hasPassed) this.writeSets.set(name, writeSet);
    const doubtfulPaths = hasPassed
      ? [...changedPaths, ...touchedPaths]
      : [...changedPaths.filter((path) => !isReportPath(path)), ...writes.hasHeadMoved ? touchedPaths : []];
    const isStable = doubtfulPaths.length === 0;
    // A failure during which files changed describes neither version of them; the earlier one is the likelier.
    const checked = hasPassed || isStable ? after : before;
    const fingerprint = await computeSourceFingerprint(checked.scan, this.generatedFiles);
    this.#runs.push([command, { command: name, fingerprint, after, writes, hasPassed, isStable }]);
    const isVoid = hasPassed && !isStable;
    return {
      source: "executed",
      status: isVoid ? "void" : verdict.status,
      command: name,
      check_name: command.check?.name ?? null,
      summary: isVoid ? `files changed while it ran: ${formatList(doubtfulPaths)}` : verdict.summary,
      tests,
      ...getInputManifestIds(checked),
      fingerprint,
    };
  }

  /**
   * Classifies `writes`, but takes a repeated write for the command's own only if the command also makes it in a scratch
   * checkout. If it passes there, the files are verified as they are now, whoever wrote them.
   */
  async #confirmWrites(
    command: Command,
    hasPassed: boolean,
    writes: ObservedWrites,
    context: WriteContext,
    runIsolated: IsolatedRunner,
  ): Promise<Attribution> {
    const assumed = classifyWrites(writes, context);
    const { unconfirmedPaths, changedPaths, touchedPaths } = assumed;
    if (unconfirmedPaths.length === 0) return assumed;
    const isDecisive = hasPassed && changedPaths.length + touchedPaths.length === 0;
    let isolated = this.#failedIsolatedRuns.get(command);
    if (isDecisive && !isolated) {
      isolated = await runIsolated(unconfirmedPaths);
      if (isolated && !isolated.hasPassed) this.#failedIsolatedRuns.set(command, isolated);
    }
    const ownWrites = isolated && computeCommandWrites(command, isolated);
    const foreignPaths = new Set(unconfirmedPaths.filter((path) => !ownWrites || !hasWriteTo(ownWrites, path)));
    const confirmed = classifyWrites(writes, { ...context, foreignPaths });
    // A failure stands either way, so it needs no further run.
    return isolated?.hasPassed || !hasPassed ? { ...confirmed, changedPaths, touchedPaths } : confirmed;
  }

  /** Returns the runs of `command`, newest first. */
  #listRuns(command: Command): CheckRun[] {
    return this.#runs.flatMap(([runCommand, run]) => runCommand === command ? [run] : []).reverse();
  }

  #isStale(command: Command): boolean {
    const latest = this.#listRuns(command).at(0);
    return !!latest && listStalePaths(latest, listInputChanges(latest.after, this.#inputs!), {
          results: this.#runs.map(([, run]) => run),
          generatedFiles: this.generatedFiles,
          inputs: this.#inputs!,
          ignore: command.check?.ignore,
        }).length > 0;
  }
}

function computeCommandWrites(
  { check }: Command,
  { before, after }: { before: Inputs; after: Inputs },
): ObservedWrites {
  return computeObservedWrites(before, after, createGlobMatcher(check?.ignore ?? []));
}

function takeWhile<Item>(items: Item[], predicate: (item: Item) => boolean): Item[] {
  const end = items.findIndex((item) => !predicate(item));
  return end < 0 ? items : items.slice(0, end);
}
