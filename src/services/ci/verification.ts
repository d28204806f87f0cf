import { DataPaths } from "../../base/data_paths.ts";
import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { formatCommandSpec } from "../../checks/command.ts";
import { createBaseStatusLookup } from "../../checks/results/base_status.ts";
import { removeTree } from "../../checks/scratch/removal.ts";
import { summarizeChanges } from "../../domain/evidence/evidence.ts";
import { excludeGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { applyJustification, createRejectionError } from "../../domain/verification/rejections.ts";
import type { VerificationMode } from "../../domain/verification/verification.ts";
import type { PipelineResult, ReportedTests } from "../../reports/pipeline_result.ts";
import { loadChangeSinceCommit } from "../../system/content/change.ts";
import { ContentStore } from "../../system/content/store.ts";
import { readCommitsSince } from "../../system/git/commits.ts";
import { GitError } from "../../system/git/errors.ts";
import { runGit } from "../../system/git/run_git.ts";
import { truncateToLine } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { PassedCheck } from "../verification/passed_check.ts";
import { findSkipReason, verifyChange } from "../verification/verify_change.ts";
import type { FinishedPipeline } from "./pipeline.ts";

export interface BaseOptions {
  /** The merge base of HEAD and the revision that the caller named. */
  commit: string;
  mode: VerificationMode;
  justification: string | undefined;
}

/** Returns the merge base of HEAD and revision. Throws UsageError if there is none, as in a shallow clone. */
export async function resolveMergeBase(checkout: string, revision: string): Promise<string> {
  try {
    return (await runGit(checkout, ["merge-base", "--end-of-options", revision, "HEAD"])).trim();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UsageError(
      `Cannot find the merge base of HEAD and "${truncateToLine(revision, 100)}" in ${checkout}.`,
      createHint`Set ${
        citeArgument("base")
      } to a branch or commit that this clone has, such as origin/main. A shallow clone needs \`git fetch --unshallow\`, or fetch-depth: 0 on GitHub.`,
      { field: "base" },
    );
  }
}

/** Adds the verification of the change since base.commit to a pipeline's result, by the rules of `task done`. */
export async function verifyPipeline(
  context: Pick<ServiceContext, "signal" | "progress">,
  { result, commands, resultsByCommand, scan, generatedFiles }: FinishedPipeline,
  { commit, mode, justification }: BaseOptions,
): Promise<[PipelineResult, ReportedTests[]]> {
  const paths = new DataPaths(`${Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-ci-" }))}/istok.db`);
  using cleanup = new DisposableStack();
  cleanup.defer(() => removeTree(paths.directory));
  const { files: allFiles, store } = await loadChangeSinceCommit(new ContentStore(paths.content), scan, commit);
  const files = excludeGeneratedFiles(allFiles, generatedFiles, scan);
  const checks = result.executions.map(({ id, check_name, command, duration_ms }): PassedCheck => ({
    name: check_name ?? command,
    isRequired: true,
    spec: commands.find(({ stored }) => formatCommandSpec(stored) === command)!.spec,
    counts: result.validations.find(({ execution_id }) => execution_id === id)?.tests ?? null,
    results: resultsByCommand.get(command)!,
    durationMs: duration_ms ?? 0,
    hasPassedAtBase: false,
    flakyResults: [],
  }));
  const { verification, weakened_tests, changed_assertions, baseResults } = await verifyChange({ ...context, paths }, {
    ...{ scan, change: { files, store }, checks: result.passed ? checks : [] },
    skipReason: findSkipReason(mode, result.passed, checks),
    stopsIfWeakened: false,
  });
  const findings = { verification, weakened_tests, changed_assertions, hasChanges: files.length > 0 };
  const { rejections: [code], evidence } = applyJustification(findings, mode, justification);
  const rejection = code && result.passed ? createRejectionError(code, evidence, "accept the change").toReport() : null;
  const getBaseStatus = createBaseStatusLookup(baseResults);
  return [
    {
      ...result,
      passed: result.passed && !rejection,
      base_commit: commit,
      rejection,
      evidence: {
        ...result.evidence,
        ...summarizeChanges(files, result.evidence.checks.map(({ command }) => command), scan.root),
        commits: await readCommitsSince(scan.root, commit),
        ...evidence,
      },
    },
    checks.map(({ name, results }) => ({
      name,
      tests: results.tests.map((test) => ({ ...test, base_status: getBaseStatus(test) })),
    })),
  ];
}
