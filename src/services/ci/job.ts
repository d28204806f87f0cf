import { getHomeDirectory } from "../../base/data_paths.ts";
import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { isWithinDirectory, joinPath } from "../../base/paths.ts";
import { type GeneratedFiles, listGeneratedFiles, saveGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import { findProjectCheckout, type ProjectCheckout, requireDirectory } from "../../domain/project/resolve_checkout.ts";
import { serializeEvidenceFile } from "../../reports/evidence_file.ts";
import { renderJunitReport } from "../../reports/junit.ts";
import type { PipelineResult, ReportedTests } from "../../reports/pipeline_result.ts";
import { renderMarkdownSummary } from "../../reports/summary.ts";
import type { ImportReport } from "../../sync/input/report.ts";
import { resolveSymlinks, statIfPresent } from "../../system/fs/files.ts";
import { prepareOutput, withWriteErrorContext, writeFileAtomic } from "../../system/fs/output_file.ts";
import { registerCheckoutSecrets, registerErasedSecrets } from "../../system/secrets/sources.ts";
import { escapeControlCharacters } from "../../text/format.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { attachEvidence } from "./attach.ts";
import { listRequiredCommands, parseCommands } from "./commands.ts";
import { runPipeline } from "./pipeline.ts";
import { addReportsToGeneratedFiles } from "./reports_in_checkout.ts";
import type { BaseOptions } from "./verification.ts";

const REPORT_FORMATTERS = { summary: renderMarkdownSummary, junit: renderJunitReport, output: serializeEvidenceFile };

type Report = [path: string, text: (result: PipelineResult, tests: ReportedTests[]) => string];

export interface JobInput extends Partial<Record<keyof typeof REPORT_FORMATTERS, string>> {
  argv?: string[];
  check?: string[];
  timeout?: number;
  base?: string;
  justification?: string;
  strict?: boolean;
  /** Takes the required checks from the sync ref, and sends the results there. */
  sync?: boolean;
  sync_remote?: string;
  sync_branch?: string;
}

/** The settings of the process that runs the job. */
export interface JobEnvironment {
  /** The directory in which explicit commands run. */
  directory: string;
  /** The directory that relative report paths are resolved against. */
  cwd: string;
  /** Whether the caller specified the database path. */
  hasExplicitDatabase: boolean;
  /** Receives the job's log. */
  print: ((text: string) => void) | undefined;
}

export interface JobResult extends PipelineResult {
  reports: string[];
  attached_runs: ImportReport["runs"];
}

export async function runJob(
  context: ServiceContext,
  input: JobInput,
  environment: JobEnvironment,
): Promise<JobResult> {
  const { hasExplicitDatabase } = environment;
  const directory = requireDirectory(environment.directory);
  const { check = [], argv } = input;
  const hasExplicitCommands = check.length > 0 || argv !== undefined;
  // Without an explicit path, the database is only read, for its required checks, and never created.
  const hasStore = (hasExplicitDatabase || getHomeDirectory()) && statIfPresent(context.paths.database);
  const projectCheckout = hasStore && (hasExplicitDatabase || !hasExplicitCommands)
    ? await context.read((tx) => findProjectCheckout(tx, directory))
    : undefined;
  const checkout = projectCheckout?.checkout ?? directory;
  registerCheckoutSecrets(checkout);
  if (hasStore) registerErasedSecrets(context.paths);
  const cwd = isWithinDirectory(checkout, directory) && directory.slice(checkout.length + 1) || ".";
  const base = await resolveBaseOptions(context, input, checkout, projectCheckout);
  const address = { remote: input.sync_remote, branch: input.sync_branch };
  await using syncedProject = input.sync || address.remote || address.branch
    ? await (await import("./synced_project.ts")).openSyncedProject(context, checkout, address)
    : undefined;
  const commands =
    (hasExplicitCommands ? parseCommands(check, argv, cwd) : await syncedProject?.listCommands(base?.commit) ??
      await listRequiredCommands(context, projectCheckout, base?.commit))
      .map((command) => ({
        ...command,
        spec: { ...command.spec, timeout_ms: input.timeout ?? command.spec.timeout_ms },
      }));
  const dataPaths = hasStore ? context.paths.internalPaths : [];
  const reports = prepareReports(input, environment.cwd, dataPaths);
  const paths = reports.map(([path]) => path);
  const knownGeneratedFiles = projectCheckout
    ? await context.read((tx) => listGeneratedFiles(tx, checkout))
    : new Map();

  const { endLine, ...stream } = createOutputStream(environment.print);
  const pipelineContext = { actor: context.actor, clock: context.clock, signal: context.signal, ...stream };
  const pipeline = await runPipeline(pipelineContext, {
    checkout,
    commands,
    reports: paths,
    generatedFiles: knownGeneratedFiles,
    dataPaths,
    baseCommit: base?.commit,
  }).finally(endLine);
  const { generatedFiles } = pipeline;
  const [result, tests] = base && !context.signal?.aborted
    ? await (await import("./verification.ts")).verifyPipeline(pipelineContext, pipeline, base)
    : [pipeline.result, []];
  for (const [path, formatReport] of reports) {
    writeFileAtomic(path, [new TextEncoder().encode(formatReport(result, tests))], {});
  }
  const stepSummary = Deno.env.get("GITHUB_STEP_SUMMARY");
  if (stepSummary && !paths.includes(resolveSymlinks(joinPath(environment.cwd, stepSummary)))) {
    withWriteErrorContext(
      stepSummary,
      () => Deno.writeTextFileSync(stepSummary, `\n${renderMarkdownSummary(result)}`, { append: true }),
    );
  }
  const attached_runs = projectCheckout && hasExplicitDatabase && !syncedProject
    ? await saveResult(context, projectCheckout, result, generatedFiles, paths)
    : [];
  return { ...result, reports: paths, attached_runs: await syncedProject?.sendResult(result) ?? attached_runs };
}

/** Resolves `input.base` before any command runs, so that a missing revision does not waste a long job. */
async function resolveBaseOptions(
  context: ServiceContext,
  { base, justification, strict }: JobInput,
  checkout: string,
  projectCheckout: ProjectCheckout | undefined,
): Promise<BaseOptions | undefined> {
  if (base === undefined) {
    if (justification === undefined && !strict) return undefined;
    throw new UsageError(
      createHint`${strict ? citeArgument("strict") : citeArgument("justification")} requires ${citeArgument("base")}.`,
      createHint`For example: ${citeCommand("ci", { base: "origin/main", argv: ["npm", "test"] })}.`,
      { field: "base" },
    );
  }
  const config = projectCheckout && await context.read((tx) => getProjectConfig(tx, projectCheckout.project.id));
  const commit = await (await import("./verification.ts")).resolveMergeBase(checkout, base);
  return { commit, justification, mode: strict ? "strict" : config?.verification ?? "default" };
}

/** Validates the report paths before any command runs, so that a mistyped path does not waste a long job. */
function prepareReports(input: JobInput, cwd: string, dataPaths: string[]): Report[] {
  const reports = Object.entries(REPORT_FORMATTERS).flatMap(([flag, formatReport]): Report[] => {
    const path = input[flag as keyof typeof REPORT_FORMATTERS];
    return path ? [[prepareOutput(joinPath(cwd, path), dataPaths), formatReport]] : [];
  });
  if (new Map(reports).size === reports.length) return reports;
  throw new UsageError(
    createHint`${citeArgument("summary")}, ${citeArgument("junit")} and ${
      citeArgument("output")
    } must name different files.`,
    createHint`See ${citeCommand("ci", { help: true })}.`,
  );
}

/** Streams command output and progress to the job's log, which is rarely a terminal. */
function createOutputStream(
  print: JobEnvironment["print"],
): Required<Pick<ServiceContext, "output" | "progress">> & { endLine(): void } {
  let isMidLine = false;
  const writeOutput = (text: string): void => {
    if (text) isMidLine = !text.endsWith("\n");
    print?.(text);
  };
  const endLine = (): void => writeOutput(isMidLine ? "\n" : "");
  return {
    output: writeOutput,
    endLine,
    progress: (message) => (endLine(), writeOutput(`${escapeControlCharacters(message)}\n`)),
  };
}

/** Attaches `result` as `import` does. Records the files that the job generated, so that they make no evidence stale. */
async function saveResult(
  context: ServiceContext,
  { project, checkout }: ProjectCheckout,
  result: PipelineResult,
  generatedFiles: GeneratedFiles,
  reports: string[],
): Promise<ImportReport["runs"]> {
  const updatedGeneratedFiles = addReportsToGeneratedFiles(generatedFiles, await scanFiles(context, checkout), reports);
  return context.write((tx) => {
    saveGeneratedFiles(tx, checkout, listGeneratedFiles(tx, checkout), updatedGeneratedFiles);
    return attachEvidence(tx, result, [checkout], project.id).runs;
  });
}
