import type { VNode } from "preact";
import type { RunSummary } from "../../../src/domain/run/runs.ts";
import { Actor } from "../../components/avatar.tsx";
import { StatusBadge, StatusIcon } from "../../components/badge.tsx";
import { Cell, Row } from "../../components/row.tsx";
import { Elapsed, Time } from "../../components/time.tsx";
import { getShortId } from "../../lib/format.ts";
import { buildRunLink } from "../../lib/links.ts";
import { ProjectName } from "../project/project_name.tsx";
import { getRunAppearance } from "../appearance/run.ts";
import { getProofAppearance } from "../appearance/task.ts";

/** `identifyBy` adds the task, or the task and project, for pages that do not already display them. */
export function RunRow({ run, identifyBy }: { run: RunSummary; identifyBy?: "task" | "project" }): VNode {
  const appearance = getRunAppearance(run);
  return (
    <Row href={buildRunLink(run.project_id, run.id)}>
      <StatusIcon appearance={appearance} />
      <span class="grow truncate">
        {identifyBy
          ? (
            <>
              <span class="muted">#{run.task_number}</span> {run.task_title}
            </>
          )
          : <code>{getShortId(run.id)}</code>}
      </span>
      {identifyBy === "project" && (
        <Cell wideOnly>
          <ProjectName id={run.project_id} />
        </Cell>
      )}
      <Cell width={132} wideOnly>
        <StatusBadge
          appearance={run.evidence_level ? getProofAppearance(run.evidence_level, run.verification_status) : appearance}
        />
      </Cell>
      <Cell width={112} wideOnly={!!identifyBy}>
        <Actor name={run.actor_name} machine={run.machine} />
      </Cell>
      <Cell width={60} alignEnd wideOnly>
        <Elapsed from={run.started_at} to={run.ended_at ?? (run.stale ? run.expires_at : null)} />
      </Cell>
      <Cell width={60} alignEnd>
        <Time at={run.started_at} />
      </Cell>
    </Row>
  );
}
