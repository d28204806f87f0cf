import { GitCompareArrows } from "lucide-preact";
import type { VNode } from "preact";
import type { AttentionItem } from "../../../src/domain/overview/attention_items.ts";
import { useQuery } from "../../api/use_query.ts";
import type { Appearance } from "../../components/appearance.ts";
import { StatusBadge } from "../../components/badge.tsx";
import { Notice } from "../../components/notice.tsx";
import { Cell, Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { ITEM_STATUSES } from "../../domain/appearance/knowledge.ts";
import { RESULTS, RUN_STATUSES } from "../../domain/appearance/run.ts";
import { PROOF_LEVELS, REVIEW_STATUSES, TASK_STATES } from "../../domain/appearance/task.ts";
import { ProjectName } from "../../domain/project/project_name.tsx";
import { getShortId } from "../../lib/format.ts";
import { buildEntryLink, buildReviewLink, buildRunLink, buildSectionLink, buildTaskLink } from "../../lib/links.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";

const ITEMS_PER_KIND = 3;

const KINDS: Record<AttentionItem["kind"], Appearance> = {
  budget: { ...RESULTS.failed, label: "Over budget" },
  stale: { ...RUN_STATUSES.stale, label: "Stale run" },
  failing: { ...RESULTS.failed, label: "Failing check" },
  blocked: TASK_STATES.blocked,
  review: { ...REVIEW_STATUSES.pending, label: "Review" },
  approval: { ...PROOF_LEVELS.unvalidated, label: "To approve" },
  conflict: { label: "Conflict", icon: GitCompareArrows, tone: "warning" },
  unvalidated: PROOF_LEVELS.unvalidated,
  draft: { ...ITEM_STATUSES.draft, label: "Draft" },
};

export function AttentionItems(): VNode {
  const { limit, showMore } = usePageLimit(ITEMS_PER_KIND);
  const query = useQuery("concerns", { limit });
  return (
    <Section title="Needs you" count={query.data?.total}>
      <Loaded query={query}>
        {({ concerns: items, total }) =>
          total === 0
            ? (
              <Notice tone="good" title="Nothing needs you now">
                Stale runs, failing checks, work to review and sync conflicts show up here.
              </Notice>
            )
            : (
              <Card>
                {items.map((item) => <AttentionItemRow key={item.kind + item.id} item={item} />)}
                <ShowMore displayedCount={items.length} total={total} onClick={showMore} />
              </Card>
            )}
      </Loaded>
    </Section>
  );
}

function AttentionItemRow({ item }: { item: AttentionItem }): VNode {
  const { kind, project_id, title, detail, at } = item;
  return (
    <Row href={buildItemLink(item)}>
      <Cell width={106}>
        <StatusBadge appearance={KINDS[kind]} />
      </Cell>
      <span class="grow truncate">
        {title} <span class="muted">{detail && `· ${detail}`}</span>
      </span>
      <Cell wideOnly>
        <ProjectName id={project_id} />
      </Cell>
      <Cell width={56} alignEnd>
        <Time at={at} />
      </Cell>
    </Row>
  );
}

function buildItemLink({ kind, project_id, id, run_id, task_number }: AttentionItem): string {
  if (kind === "budget") return buildSectionLink(project_id, "context", { delivery: "always" });
  if (kind === "approval" || kind === "conflict") return buildSectionLink(project_id, "sync");
  if (kind === "review" || kind === "unvalidated") return buildReviewLink(project_id, task_number!);
  if (run_id) return buildRunLink(project_id, run_id, { open: kind === "failing" ? getShortId(id) : undefined });
  return task_number ? buildTaskLink(project_id, task_number) : buildEntryLink(project_id, "knowledge", id);
}
