import { getCurrentTime } from "../../base/clock.ts";
import { generateId } from "../../base/ids.ts";
import { type Command, formatCommandHeader, formatCommandSpec } from "../../checks/command.ts";
import type { TestResults } from "../../checks/results/test_results.ts";
import { runCheck } from "../../checks/run_check.ts";
import { removeTree } from "../../checks/scratch/removal.ts";
import { computeCheckStates } from "../../domain/evidence/check_state.ts";
import { computeEvidence, type Evidence } from "../../domain/evidence/evidence.ts";
import { excludeGeneratedFiles, type GeneratedFiles } from "../../domain/evidence/generated_files.ts";
import type { Validation } from "../../domain/evidence/validations.ts";
import { type Execution, toExecutionResult } from "../../domain/run/executions.ts";
import { diffScans, listInputChanges } from "../../domain/run/manifests.ts";
import type { PipelineResult } from "../../reports/pipeline_result.ts";
import { readCommitsSince, readHeadCommit } from "../../system/git/commits.ts";
import { type Inputs, scanInputs } from "../../system/scan/inputs.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { maskSecrets } from "../../text/masking.ts";
import { CheckSequence } from "../evidence/check_sequence.ts";
import { computeSourceFingerprint } from "../evidence/checkout_state.ts";
import { computeExitCode, selectFinalResults } from "../execution/results.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { addReportsToGeneratedFiles } from "./reports_in_checkout.ts";

/** A pipeline reads and writes no store. */
export type PipelineContext = Pick<ServiceContext, "actor" | "clock" | "signal" | "output" | "progress">;

export interface Pipeline {
  checkout: string;
  commands: Command[];
  /** The paths of the report files to write. A report from an earlier pipeline is not counted as a source file. */
  reports: string[];
  /** The files that checks are known to have generated in the checkout. */
  generatedFiles: GeneratedFiles;
  /** Istok's data files and directories, which are excluded from scans. */
  dataPaths: string[];
  /** The base for checks that allow base failures. Without it, they allow none. */
  baseCommit: string | undefined;
}

export interface FinishedPipeline {
  result: PipelineResult;
  commands: Command[];
  /** The last test results of each command, by its formatted spec. */
  resultsByCommand: Map<string, TestResults>;
  scan: Scan;
  generatedFiles: GeneratedFiles;
}

interface PipelineState {
  /** The run_id of the results, which evidence file 1 contains. No store has this run. */
  runId: string;
  executions: Execution[];
  validations: Validation[];
  resultsByCommand: Map<string, TestResults>;
  /** The inputs before the first command, then those after each command. */
  scans: Inputs[];
  sequence: CheckSequence;
  baseCommit: string | undefined;
}

/** Runs every command, even after one fails. */
export async function runPipeline(
  context: PipelineContext,
  pipeline: Pipeline,
): Promise<FinishedPipeline> {
  const { checkout, commands } = pipeline;
  // The directory holds the logs and the scan cache.
  const tempDirectory = Deno.makeTempDirSync({ prefix: "istok-ci-" });
  using cleanup = new DisposableStack();
  cleanup.defer(() => removeTree(tempDirectory));
  const loadScan = (): Promise<Inputs> =>
    scanInputs(checkout, `${tempDirectory}/scans`, [tempDirectory, ...pipeline.dataPaths]);

  const [commit, baseInputs] = await Promise.all([readHeadCommit(checkout), loadScan()]);
  const baseScan = baseInputs.scan;
  const generatedFiles = addReportsToGeneratedFiles(pipeline.generatedFiles, baseScan, pipeline.reports);
  const state: PipelineState = {
    runId: generateId(),
    executions: [],
    validations: [],
    resultsByCommand: new Map(),
    scans: [baseInputs],
    sequence: new CheckSequence(commands, generatedFiles, new Map()),
    baseCommit: pipeline.baseCommit,
  };
  for (let command; !context.signal?.aborted && (command = state.sequence.takeNextCommand());) {
    await runPipelineCommand(context, state, command, tempDirectory, loadScan);
  }
  const { executions, validations } = selectFinalResults(state.executions, state.validations);
  const evidence = await loadPipelineEvidence(state, commands, commit);
  const passed = new Set(commands.map(({ stored }) => formatCommandSpec(stored))).size === executions.length &&
    computeExitCode({ executions, validations }) === 0 && evidence.checks.every(({ status }) => status === "passed");
  const result: PipelineResult = {
    passed,
    // A pass describes the files as the checks left them, which a formatter may have changed.
    fingerprint: passed ? evidence.fingerprint : await computeSourceFingerprint(baseScan, generatedFiles),
    commit,
    url: getJobUrl(),
    // The required checks can all pass while a further command could not start.
    evidence: passed ? evidence : { ...evidence, level: "unvalidated" },
    executions,
    validations,
  };
  const { resultsByCommand, scans, sequence: { generatedFiles: finalGeneratedFiles } } = state;
  return { result, commands, resultsByCommand, scan: scans.at(-1)!.scan, generatedFiles: finalGeneratedFiles };
}

/** Runs command and adds its execution, its validation and the scan after it to state. */
async function runPipelineCommand(
  context: PipelineContext,
  state: PipelineState,
  command: Command,
  logDirectory: string,
  loadScan: () => Promise<Inputs>,
): Promise<void> {
  const id = generateId();
  const before = state.scans.at(-1)!;
  const startedAt = getCurrentTime(context.clock);
  context.progress?.(formatCommandHeader(command) + state.sequence.describeRepetition(command));
  let result = await runCheck(command.spec, {
    checkout: before.scan.root,
    logPath: `${logDirectory}/${id}.log`,
    signal: context.signal,
    onOutput: context.output,
  });
  if (state.baseCommit && command.check?.allowsBaseFailures) {
    const { allowPipelineBaseFailures } = await import("./base_failures.ts");
    result = await allowPipelineBaseFailures(context, command, { result, scan: before.scan, commit: state.baseCommit });
  }
  const endedAt = getCurrentTime(context.clock);
  const { status, exit_code, ...metrics } = toExecutionResult(result);
  state.resultsByCommand.set(formatCommandSpec(command.stored), result.results);
  state.executions.push({
    id,
    run_id: state.runId,
    command: formatCommandSpec(command.stored),
    check_name: command.check?.name ?? null,
    validates: true,
    checkout: before.scan.root,
    status,
    exit_code,
    started_at: startedAt,
    ended_at: endedAt,
    ...metrics,
  });

  const after = await loadScan();
  const validation = await state.sequence.recordResult(command, result, before, after);
  state.scans.push(after);
  if (!validation) return;
  state.validations.push({
    id: generateId(),
    run_id: state.runId,
    execution_id: id,
    ...validation,
    actor_name: context.actor.name,
    created_at: endedAt,
    dismissed_reason: null,
  });
}

/** Applies the evidence rules of a run to state. The named commands are the required checks. */
async function loadPipelineEvidence(
  { runId, executions, validations, scans, sequence: { generatedFiles } }: PipelineState,
  commands: Command[],
  baseCommit: string | null,
): Promise<Evidence> {
  const [{ scan: baseScan }] = scans;
  const inputs = scans.at(-1)!;
  const { scan } = inputs;
  const checkStates = computeCheckStates({
    checks: commands.flatMap(({ check, stored }) => check ? [{ ...check, command: formatCommandSpec(stored) }] : []),
    validations,
    inputs,
    generatedFiles,
    listChangesSince: ({ execution_id }) =>
      listInputChanges(scans[executions.findIndex(({ id }) => id === execution_id) + 1], inputs),
    getCheckout: () => scan.root,
  });
  return computeEvidence({
    runId,
    scan,
    inputs,
    fingerprint: await computeSourceFingerprint(scan, generatedFiles),
    commits: await readCommitsSince(scan.root, baseCommit),
    checkStates,
    changes: excludeGeneratedFiles(diffScans(baseScan, scan), generatedFiles, scan),
    history: {
      baseManifestId: baseScan.fingerprint,
      hasEnvironmentChanged: () => false,
      taskRunIds: [runId],
      listResults: (command) => validations.filter((validation) => validation.command === command).reverse(),
    },
  });
}

function getJobUrl(): string | null {
  const { CI_JOB_URL, GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: id } = Deno.env
    .toObject();
  const url = server && repository && id ? `${server}/${repository}/actions/runs/${id}` : CI_JOB_URL;
  return url ? maskSecrets(url) : null;
}
