import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { computeExitCode } from "../../services/execution/results.ts";
import { truncateToLine } from "../../text/format.ts";
import { formatExecutionLine } from "../../views/executions.ts";
import { indentLines, joinLines } from "../../views/layout.ts";
import { formatEvidenceLevel } from "../../views/tasks.ts";
import { renderVerification } from "../../views/verification.ts";
import { JUSTIFICATION } from "../fields/command.ts";
import { argvField, booleanField, durationField, lineField, listField, textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Run checks in a pipeline, and write a summary, JUnit XML and an evidence file",
  details:
    "It needs no registration and no index. With no command it runs the required checks of a registered project. " +
    "Every command runs, even after one fails. The summary is also added to GITHUB_STEP_SUMMARY when that is set.",
  examples: [
    "istok ci -- npm test",
    "istok ci --sync",
    "istok ci --base main --junit junit.xml -- npm test",
    "istok ci --check lint='npm run lint' --check test='npm test' --junit junit.xml --output evidence.json",
  ],
  effect: "execute",
  frontEnds: ["cli"],
  input: {
    argv: argvField("The program and its arguments"),
    check: listField(textField("A named check, as NAME=COMMAND; it runs under bash -e -o pipefail")),
    base: textField("Also verify the change since the merge base with this revision, as task done does"),
    strict: booleanField(createHint`With ${citeArgument("base")}, also fail if no test covers a source change`),
    justification: JUSTIFICATION,
    timeout: durationField("Timeout of each command, such as 90s or 30m; the default is 60m"),
    sync: booleanField("Send the results to the sync ref and, with no command, run the required checks that it has"),
    sync_remote: lineField("The same, with this remote instead of origin", { isMasked: false }),
    sync_branch: lineField("The same, for a project that is synced through this branch"),
    summary: textField("Write a Markdown summary to this file"),
    junit: textField("Write JUnit XML to this file"),
    output: textField(createHint`Write the evidence, for ${citeCommand("import")}, to this file`),
  },
  run: async (input, context) =>
    (await import("../../services/ci/job.ts")).runJob(context, input, {
      directory: context.directory,
      cwd: context.options.cwd,
      hasExplicitDatabase: context.options.connection.hasExplicitPath,
      print: context.options.print,
    }),
  view: ({ evidence, executions, validations, fingerprint, reports, attached_runs, rejection }, style) =>
    joinLines(
      ...executions.map((execution) =>
        joinLines(
          formatExecutionLine(execution, validations.find(({ execution_id }) => execution_id === execution.id), style),
          execution.status === "not_started" && indentLines(execution.output_tail),
        )
      ),
      `Evidence: ${formatEvidenceLevel({ level: evidence.level, commands: [] }, style)}, for the files ${fingerprint}`,
      renderVerification(evidence, style),
      rejection && `${style.colorize("bad", `Rejected (${rejection.code}):`)} ${rejection.message}\n${rejection.hint}`,
      ...attached_runs.map(({ task }) => `Attached to a run of #${task}.`),
      ...reports.map((path) => `Wrote ${truncateToLine(path)}`),
    ),
  exitCode: (result) => computeExitCode(result) || Number(!result.passed),
});
