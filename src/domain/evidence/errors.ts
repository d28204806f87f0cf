import { IstokError } from "../../base/errors.ts";
import { citeArgument, citeCommand, concatHints, createHint, type HintText } from "../../base/hints.ts";
import { getShortId } from "../../base/ids.ts";
import { KIB } from "../../base/limits.ts";
import { shortenExcerpt } from "../../checks/results/excerpt.ts";
import type { Tx } from "../../store/store.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import { getExecutionSpec, listExecutions } from "../run/executions.ts";
import type { Run } from "../run/runs.ts";
import { type CheckState, findBlockingChecks } from "./check_state.ts";
import { listValidations } from "./validations.ts";

const NO_PASSING_VALIDATION_MESSAGE = "no validation has passed in this run";
const MAX_OUTPUT_BYTES = 5 * KIB;
const MAX_LISTED_FILES = 100;

/** Returns one clause per unmet evidence requirement. */
export function describeBlockingChecks(checkStates: CheckState[]): string[] {
  const blockingChecks = findBlockingChecks(checkStates);
  return blockingChecks.length > 0 ? blockingChecks.map(describeCheckState) : [NO_PASSING_VALIDATION_MESSAGE];
}

/** Creates the error for insufficient evidence, including failure output. `action` completes "Cannot …". */
export function createEvidenceError(tx: Tx, run: Run, checkStates: CheckState[], action: string): IstokError {
  const blockingChecks = findBlockingChecks(checkStates);
  const hasStatus = (status: CheckState["status"]): boolean =>
    blockingChecks.some((checkState) => checkState.status === status);
  const code = hasStatus("failed") ? "evidence_failed" : hasStatus("stale") ? "evidence_stale" : "evidence_required";
  const message = `Cannot ${action} in ${run.checkout}: ${formatList(describeBlockingChecks(checkStates), 8)}.`;
  return new IstokError(
    code,
    message + describeVoidResults(tx, run, blockingChecks) + renderFailureOutput(tx, run, blockingChecks),
    buildEvidenceHint(tx, run, blockingChecks),
    {
      run_id: run.id,
      checkout: run.checkout,
      checks: blockingChecks.map(({ command, check, status, latest }) => ({
        command,
        name: check?.name,
        status,
        validation_id: latest?.id,
      })),
      files: [...new Set(blockingChecks.flatMap(({ changedPaths }) => changedPaths))].slice(0, MAX_LISTED_FILES),
    },
  );
}

/** Reports void results. They do not replace the previous result, so the command would appear not to have rerun. */
function describeVoidResults(tx: Tx, run: Run, blockingChecks: CheckState[]): string {
  const executed = listValidations(tx, run.id).filter(({ source }) => source === "executed");
  return blockingChecks.map(({ command, latest }) => {
    const last = executed.findLast((validation) => validation.command === command);
    return last && last.id !== latest?.id
      ? ` The last run of "${truncateToLine(command, 120)}" is void (${last.summary}).`
      : "";
  }).join("");
}

function renderFailureOutput(tx: Tx, run: Run, blockingChecks: CheckState[]): string {
  const checks = listExecutions(tx, run.id).filter(({ validates }) => validates);
  // A check can fail with exit code 0, as when a script hides a failed test.
  const failedExecutionIds = blockingChecks.filter(({ status }) => status === "failed").map(({ latest }) =>
    latest!.execution_id
  );
  const failedExecutions = blockingChecks
    .flatMap(({ command }) => checks.findLast((execution) => execution.command === command) ?? [])
    .filter(({ id, status, output_tail }) =>
      output_tail && (status !== "succeeded" || failedExecutionIds.includes(id))
    );
  return failedExecutions.map(({ command, output_tail }) =>
    `\n\n$ ${truncateToLine(command, 200)}\n${shortenExcerpt(output_tail, MAX_OUTPUT_BYTES / failedExecutions.length)}`
  ).join("");
}

function buildEvidenceHint(tx: Tx, { task_number }: Run, blockingChecks: CheckState[]): HintText {
  const validateCommand = citeCommand("run validate", { task_id: task_number });
  if (blockingChecks.length === 0) {
    return createHint`Run the tests with ${
      citeCommand("run validate", { task_id: task_number, argv: ["COMMAND"] })
    }. If no check applies, add ${citeArgument("allow_unvalidated")} and ${citeArgument("override_reason")}.`;
  }
  if (blockingChecks.some(({ check, latest }) => !check && getExecutionSpec(tx, latest!.execution_id!).masked)) {
    return createHint`A command that holds a secret is not repeated for you: ${
      citeCommand("run validate", { task_id: task_number, argv: ["COMMAND"] })
    }.`;
  }
  const failed = blockingChecks.filter(({ status }) => status === "failed");
  if (failed.length === 0) {
    return blockingChecks.some(({ status }) => status === "stale")
      ? createHint`Check the files as they are now with ${validateCommand}. If a check writes files that it does not read, name them when you add it: ${
        citeCommand("check add", { name: "NAME", ignore: ["GLOB"], argv: ["COMMAND"] })
      }.`
      : createHint`Run the required checks with ${validateCommand}.`;
  }
  const logCommand = citeCommand("run log", {
    task_id: task_number,
    execution: getShortId(failed[0].latest!.execution_id!),
  });
  const dismissibleValidation = failed.find(({ check }) => !check)?.latest;
  return concatHints(
    createHint`Fix it and repeat this; ${logCommand} has the whole output.`,
    dismissibleValidation
      ? createHint` If that command was a mistake: ${
        citeCommand("run validation dismiss", { validation_id: getShortId(dismissibleValidation.id), reason: "Why" })
      }.`
      : "",
  );
}

function describeCheckState({ command, check, latest, status, changedPaths }: CheckState): string {
  const subject = check
    ? `required check "${truncateToLine(check.name, 60)}" (${truncateToLine(command, 120)})`
    : `"${truncateToLine(command, 120)}"`;
  if (status === "missing") return `${subject} has no result`;
  if (status === "failed") return `${subject} failed (${latest!.summary})`;
  if (latest!.status === "void") return `${subject} is void (${latest!.summary})`;
  return `${subject} is stale (${
    changedPaths.length > 0 ? `changed since it passed: ${formatList(changedPaths)}` : "it passed in another checkout"
  })`;
}
