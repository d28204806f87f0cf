import type { Criterion } from "../domain/verification/criteria.ts";
import { truncateToLine } from "../text/format.ts";
import { indentLines, joinLines } from "./layout.ts";
import type { Style } from "./style.ts";

const MAX_CRITERIA_DISPLAYED = 20;

/** Renders the acceptance criteria as a checklist, each with what verifies it. */
export function renderCriteria(criteria: Criterion[], style: Style): string {
  if (criteria.length === 0) return "";
  const verifiedCount = criteria.filter(({ status }) => status === "verified").length;
  const lines = criteria.slice(0, MAX_CRITERIA_DISPLAYED).map(({ text, by, reason }, index) => {
    const status = by
      ? style.colorize("good", `passed: ${truncateToLine(by, 200)}`)
      : style.colorize("warning", reason ?? "no test or check named");
    return `[${by ? "x" : " "}] ${index + 1}. ${truncateToLine(text, 160)} (${status})`;
  });
  return joinLines(
    `${style.colorize("strong", "Criteria:")} ${verifiedCount} of ${criteria.length} met by a test or check`,
    indentLines(joinLines(...lines, criteria.length > lines.length && `and ${criteria.length - lines.length} more`)),
  );
}
