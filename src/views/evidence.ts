import type { Evidence } from "../domain/evidence/evidence.ts";
import type { FileChange } from "../domain/run/manifests.ts";
import type { RunStatus } from "../domain/run/runs.ts";
import type { Commit } from "../system/git/commits.ts";
import { formatList, pluralize, truncateToLine } from "../text/format.ts";
import { renderCriteria } from "./criteria.ts";
import { formatStatus } from "./executions.ts";
import { indentLines, joinDetails, joinLines } from "./layout.ts";
import type { Style } from "./style.ts";
import { formatEvidenceLevel } from "./tasks.ts";
import { renderVerification } from "./verification.ts";

const MAX_NAMES_DISPLAYED = 12;
const LEVEL_DESCRIPTIONS: Record<Evidence["level"], string> = {
  required: "every required check passed",
  checked: "a command passed; none is required",
  unvalidated: "by override",
};

/** Renders the evidence level, each check's state, the changed files, and warnings for a reviewer. */
export function renderEvidence(evidence: Evidence, status: RunStatus, style: Style): string {
  const { level, checks, waived, override_reason, changed_files, changed_count, commits } = evidence;
  const verdict = status !== "succeeded" && level === "unvalidated"
    ? style.colorize("warning", status === "running" ? "not proven yet" : "not proven")
    : `${formatEvidenceLevel({ level, commands: [] }, style)} (${LEVEL_DESCRIPTIONS[level]})`;
  const checkLines = checks.map(({ command, name, status, summary }) =>
    `${formatStatus(status, style)}: ${truncateToLine(command, 200)}` +
    ((name || summary)
      ? style.colorize(
        "quiet",
        ` (${joinDetails(name && `check ${truncateToLine(name, 60)}`, summary && truncateToLine(summary, 200))})`,
      )
      : "")
  );
  const formatWarningList = (label: string, items: string[]): string =>
    items.length === 0
      ? ""
      : `${style.colorize("warning", `${label}:`)} ${
        formatList(items.map((item) => truncateToLine(item, 200)), MAX_NAMES_DISPLAYED)
      }`;
  return joinLines(
    `${style.colorize("strong", "Evidence:")} ${verdict} ${
      style.colorize("quiet", evidence.checkout ? `in ${evidence.checkout}` : "as recorded on another machine")
    }`,
    indentLines(joinLines(
      ...checkLines,
      formatWarningList("Waived", waived),
      override_reason && `${style.colorize("warning", "Because:")} ${truncateToLine(override_reason, 500)}`,
      formatChangedFiles(changed_files, changed_count),
      formatCommits(commits),
      formatWarningList("Deleted tests", evidence.deleted_tests),
      formatWarningList("Changed tests", evidence.changed_tests),
      formatWarningList("Changed check scripts", evidence.changed_check_scripts),
      formatWarningList(
        "Fewer tests",
        evidence.test_count_drops.map(({ command, before, after }) => `${before} → ${after} in ${command}`),
      ),
      formatWarningList("Flaky", evidence.flaky),
      evidence.failing_at_claim.length > 0 &&
        `Already failing at the claim: ${truncateToLine(formatList(evidence.failing_at_claim), 400)}`,
      evidence.fixed.length > 0 && `Failed before, passes now: ${truncateToLine(formatList(evidence.fixed), 400)}`,
    )),
    renderVerification(evidence, style),
    renderCriteria(evidence.criteria ?? [], style),
  );
}

export function formatChangedFiles(changes: FileChange[], count: number = changes.length): string {
  if (count === 0) return "No file changed.";
  const names = changes.slice(0, MAX_NAMES_DISPLAYED).map(({ path, change }) =>
    truncateToLine(path, 120) + (change === "modified" ? "" : ` (${change})`)
  );
  return `Changed ${pluralize(count, "file")}: ${names.join(", ")}${count > names.length ? ", …" : ""}`;
}

export function formatCommits(commits: Commit[]): string {
  const names = commits.map(({ hash, subject }) => `${hash.slice(0, 8)} ${truncateToLine(subject, 72)}`);
  return commits.length === 0 ? "" : `Commits: ${formatList(names, 5)}`;
}
