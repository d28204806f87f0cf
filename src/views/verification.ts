import {
  formatChangedAssertion,
  formatWeakenedTest,
  VERIFICATION_LABELS,
  type VerificationEvidence,
  type VerificationStatus,
} from "../domain/verification/verification.ts";
import { formatList, truncateToLine } from "../text/format.ts";
import { indentLines, joinLines } from "./layout.ts";
import type { Style, Tone } from "./style.ts";

const MAX_ITEMS_DISPLAYED = 8;
const TONES: Record<VerificationStatus, Tone> = {
  fail_to_pass: "good",
  pass_to_pass: "warning",
  untested: "warning",
  not_applicable: "quiet",
  inconclusive: "warning",
};

export function formatVerificationStatus(status: VerificationStatus, style: Style): string {
  return style.colorize(TONES[status], VERIFICATION_LABELS[status]);
}

/** Renders the verification, its justification, and the tests and assertions that a reviewer should look at. */
export function renderVerification(evidence: Partial<VerificationEvidence>, style: Style): string {
  const { verification, justification, weakened_tests = [], changed_assertions = [] } = evidence;
  if (!verification) return "";
  const { status, tests, reason } = verification;
  const names = formatList(tests.map((name) => `"${truncateToLine(name, 120)}"`), MAX_ITEMS_DISPLAYED);
  const renderList = (label: string, items: string[]): string =>
    items.length === 0 ? "" : joinLines(
      style.colorize("warning", `${label}:`),
      indentLines(joinLines(
        ...items.slice(0, MAX_ITEMS_DISPLAYED).map((item) => truncateToLine(item, 500)),
        items.length > MAX_ITEMS_DISPLAYED && `and ${items.length - MAX_ITEMS_DISPLAYED} more`,
      )),
    );
  return joinLines(
    `${style.colorize("strong", "Verification:")} ${formatVerificationStatus(status, style)}${
      names && `${status === "fail_to_pass" ? " by" : ":"} ${names}`
    }`,
    indentLines(joinLines(
      style.colorize("quiet", truncateToLine(reason, 1000)),
      justification &&
        `${
          style.colorize(
            "warning",
            `Justification${justification.lifted.length > 0 ? ` for ${justification.lifted.join(", ")}` : ""}:`,
          )
        } ${truncateToLine(justification.text, 500)}`,
      renderList("Weakened tests", weakened_tests.map(formatWeakenedTest)),
      renderList("Changed assertions", changed_assertions.map(formatChangedAssertion)),
    )),
  );
}
