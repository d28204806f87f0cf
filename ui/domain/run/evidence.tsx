import type { VNode } from "preact";
import type { Evidence } from "../../../src/domain/evidence/evidence.ts";
import type { RunStatus } from "../../../src/domain/run/runs.ts";
import type { Tone } from "../../components/appearance.ts";
import { Badge, StatusBadge } from "../../components/badge.tsx";
import { CommandLine } from "../../components/command_line.tsx";
import { Notice } from "../../components/notice.tsx";
import { Cell, Row } from "../../components/row.tsx";
import { Card } from "../../components/section.tsx";
import { formatCount } from "../../lib/format.ts";
import { RESULTS } from "../appearance/run.ts";

const MAX_ITEMS_DISPLAYED = 8;

type Annotation = [label: string, tone: Tone, items: string[]];

interface Props {
  evidence: Evidence;
  status: RunStatus;
  /** Displays only the name of each check, for pages that list the command results separately. */
  isCompact?: boolean;
}

/** The evidence level, the state of each check, and the warnings for a reviewer. */
export function EvidenceSummary({ evidence, status, isCompact }: Props): VNode {
  const annotations = buildAnnotations(evidence).filter(([, , items]) => items.length > 0);
  return (
    <>
      {evidence.override_reason && (
        <Notice tone="warning" title="Finished without proof">{evidence.override_reason}</Notice>
      )}
      <Card>
        <Row>
          <strong class="grow">{formatVerdict(evidence, status)}</strong>
          <Cell wideOnly>
            <span class="muted">{formatCount(evidence.changed_count, "file")} changed</span>
          </Cell>
        </Row>
        {evidence.checks.map(({ command, name, status, summary }) => (
          <Row key={command}>
            {isCompact && name
              ? <span class="grow" title={command}>{name}</span>
              : <CommandLine command={command} note={isCompact ? null : summary} />}
            <HistoryBadge evidence={evidence} command={command} />
            {name && (
              <Cell wideOnly>
                <span class="muted">Required</span>
              </Cell>
            )}
            <StatusBadge appearance={RESULTS[status]} />
          </Row>
        ))}
        {annotations.map(([label, tone, items]) => (
          <Row key={label}>
            <div class="grow">
              <code>{items.slice(0, MAX_ITEMS_DISPLAYED).join(", ")}</code>
              {items.length > MAX_ITEMS_DISPLAYED && (
                <details>
                  <summary class="muted">{formatCount(items.length - MAX_ITEMS_DISPLAYED)} more</summary>
                  <code>{items.slice(MAX_ITEMS_DISPLAYED).join(", ")}</code>
                </details>
              )}
            </div>
            <Badge tone={tone}>{label}</Badge>
          </Row>
        ))}
      </Card>
    </>
  );
}

function formatVerdict({ level }: Evidence, status: RunStatus): string {
  if (level === "required") return "Every required check passed on these files";
  if (level === "checked") return "A command passed on these files";
  return status === "running" ? "Not proven yet" : "Not proven";
}

function buildAnnotations(evidence: Evidence): Annotation[] {
  const drops = evidence.test_count_drops.map(({ command, before, after }) => `${before} → ${after} in ${command}`);
  return [
    ["Waived", "warning", evidence.waived],
    ["Deleted tests", "bad", evidence.deleted_tests],
    ["Fewer tests", "bad", drops],
    ["Changed check scripts", "warning", evidence.changed_check_scripts],
    ["Changed tests", "warning", evidence.changed_tests],
  ];
}

/** A badge for the first of flaky, fixed and failing_at_claim that contains command. */
function HistoryBadge({ evidence, command }: { evidence: Evidence; command: string }): VNode | null {
  const annotations: Annotation[] = [
    ["Flaky", "warning", evidence.flaky],
    ["Failed before, passes now", "good", evidence.fixed],
    ["Failing at the claim", "muted", evidence.failing_at_claim],
  ];
  const [label, tone] = annotations.find(([, , commands]) => commands.includes(command)) ?? [];
  return tone ? <Badge tone={tone}>{label}</Badge> : null;
}
