import { citeCommand, createHint } from "../base/hints.ts";
import { getShortId } from "../base/ids.ts";
import type { Evidence } from "../domain/evidence/evidence.ts";
import type { Validation } from "../domain/evidence/validations.ts";
import type { Artifact } from "../domain/run/artifacts.ts";
import type { Execution } from "../domain/run/executions.ts";
import type { Run } from "../domain/run/runs.ts";
import type { TaskEvent } from "../domain/task/events.ts";
import type { Snapshot } from "../services/context/snapshot.ts";
import { formatBytes, formatList, pluralize, truncateToLine } from "../text/format.ts";
import { renderEvidence } from "./evidence.ts";
import { formatExecutionLine, formatStatus, renderOutput } from "./executions.ts";
import { indentLines, joinDetails, joinLines, joinParagraphs, renderIndentedSection } from "./layout.ts";
import { formatRunStatus, formatRunTask, formatRunTiming } from "./runs.ts";
import type { Style } from "./style.ts";
import { formatActor } from "./tasks.ts";
import { renderTimeline } from "./timeline.ts";

interface RunPage {
  run: Run;
  snapshot: Snapshot | null;
  events: TaskEvent[];
  executions: Execution[];
  validations: Validation[];
  artifacts: Artifact[];
  evidence: Evidence | null;
}

export function renderRunPage(
  { run, snapshot, events, executions, validations, artifacts, evidence }: RunPage,
  style: Style,
): string {
  const artifactRows = artifacts.map((
    { id, name, bytes, sha256 },
  ) => [getShortId(id), name, formatBytes(bytes), `SHA-256 ${sha256.slice(0, 16)}`]);
  const externalValidationLines = validations.filter(({ source }) => source !== "executed").map((
    { status, command, summary, source },
  ) =>
    `${formatStatus(status, style)}: ${joinDetails(truncateToLine(command, 200), truncateToLine(summary, 400))} (${
      source === "ci" ? "from CI" : "reported, not proof"
    })`
  );
  return joinParagraphs(
    joinLines(
      `${style.colorize("strong", `Run ${getShortId(run.id)}`)} of ${formatRunTask(run, style)}`,
      joinDetails(
        formatRunStatus(run, style),
        formatActor(run),
        `started ${style.formatTime(run.started_at)}`,
        formatRunTiming(run, style),
        `revision ${run.revision}`,
      ),
      `ID:       ${run.id}`,
      run.checkout && `Checkout: ${run.checkout}`,
      run.lease_id && `Lease:    ${run.lease_id}`,
    ),
    evidence && renderEvidence(evidence, run.status, style),
    renderIndentedSection(style, "Commands", renderCommands(executions, validations, style)),
    renderIndentedSection(style, "Other results", joinLines(...externalValidationLines)),
    renderIndentedSection(style, "Artifacts", style.renderTable([], artifactRows)),
    renderIndentedSection(
      style,
      "Timeline",
      renderTimeline(events, style, () => citeCommand("task show", { task_id: run.task_number })),
    ),
    renderIndentedSection(style, "Given at the claim", snapshot && renderSnapshotSummary(snapshot)),
    executions.length > 0 &&
      style.hint(
        createHint`A command's full output: ${
          citeCommand("run log", { run_id: getShortId(run.id), execution: getShortId(executions.at(-1)!.id) })
        }.`,
      ),
  );
}

/** Renders every execution, with the output of each command whose latest execution did not pass. */
function renderCommands(executions: Execution[], validations: Validation[], style: Style): string {
  const byExecution = new Map(validations.map((validation) => [validation.execution_id, validation]));
  const lastIdByCommand = new Map(executions.map(({ command, id }) => [command, id]));
  return executions.map((execution) => {
    const validation = byExecution.get(execution.id);
    const unresolved = lastIdByCommand.get(execution.command) === execution.id &&
      (validation?.status ?? execution.status).match(/^(passed|succeeded)$/) === null;
    return joinLines(
      formatExecutionLine(execution, validation, style),
      unresolved && renderOutput(execution.output_tail, style),
      unresolved && validation && indentLines(style.colorize("quiet", `validation ${getShortId(validation.id)}`)),
    );
  }).join("\n");
}

function renderSnapshotSummary({ records, files, retrieval, knowledge, bytes }: Snapshot): string {
  const formatTitles = (entries: { title: string }[]): string =>
    formatList(entries.map(({ title }) => truncateToLine(title, 80)));
  return joinLines(
    joinDetails(
      pluralize(records.length, "record"),
      pluralize(retrieval.length, "snippet"),
      pluralize(knowledge.length, "knowledge item"),
      formatBytes(bytes),
    ),
    records.length > 0 && `Records: ${formatTitles(records)}`,
    knowledge.length > 0 && `Knowledge: ${formatTitles(knowledge)}`,
    files.length > 0 && `Files: ${formatList(files.map((path) => truncateToLine(path, 120)), 5)}`,
  );
}
