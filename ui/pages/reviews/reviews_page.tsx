import { Copy } from "lucide-preact";
import type { VNode } from "preact";
import type { TaskSummary } from "../../../src/domain/task/tasks.ts";
import type { ApiResult } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import type { Tone } from "../../components/appearance.ts";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Notice } from "../../components/notice.tsx";
import { Page, PageLayout } from "../../components/page.tsx";
import { Cell, Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { showToast } from "../../components/toast.tsx";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { MergeBadge, TaskIndicator } from "../../domain/task/badges.tsx";
import { ReviewFlagBadges } from "../../domain/task/review_flags.tsx";
import { formatTaskNumbers } from "../../lib/format.ts";
import { buildReviewLink } from "../../lib/links.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";

type MergeEntry = ApiResult<"merge queue">["entries"][number];

const PAGE_SIZE = 50;

const MERGE_STATES: Record<MergeEntry["status"], [label: string, tone: Tone]> = {
  ready: ["Ready to merge", "good"],
  review_required: ["Needs review", "warning"],
  waiting: ["Waits for", "muted"],
  missing: ["Cannot merge", "bad"],
  other_machine: ["On another machine", "muted"],
};

export function ReviewsPage({ project }: { project: Project }): VNode {
  return (
    <Page title="Reviews" breadcrumbs={buildBreadcrumbs(project)}>
      <PageLayout>
        <ReviewQueue project={project.id} />
        <MergeQueue project={project.id} />
      </PageLayout>
    </Page>
  );
}

function ReviewQueue({ project }: { project: string }): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE);
  const query = useQuery("review queue", { project, limit }, { checkout: { project } });
  return (
    <Section title="Review queue" count={query.data?.total} action={<span class="muted">Riskiest first</span>}>
      <Loaded query={query}>
        {({ tasks, total, flag_definitions }) =>
          total === 0 ? <Notice tone="good" title="No task waits for review" /> : (
            <Card>
              {tasks.map((task) => (
                <Row key={task.id} href={buildReviewLink(project, task.number)}>
                  <div class="grow inline wrap">
                    <TaskTitle task={task} />
                    <ReviewFlagBadges flags={task.flags} definitions={flag_definitions} />
                  </div>
                  <Cell wideOnly>
                    <TaskIndicator task={task} />
                  </Cell>
                  <Cell width={60} alignEnd>
                    <Time at={task.updated_at} />
                  </Cell>
                </Row>
              ))}
              <ShowMore displayedCount={tasks.length} total={total} onClick={showMore} />
            </Card>
          )}
      </Loaded>
    </Section>
  );
}

function MergeQueue({ project }: { project: string }): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE, "merge_limit");
  const query = useQuery("merge queue", { project }, { checkout: { project } });
  const target = query.data?.target;
  return (
    <Section
      title="Merge queue"
      count={query.data?.entries.length}
      action={target && (
        <span class="muted truncate">
          Into <code>{target}</code>, in this order
        </span>
      )}
    >
      <Loaded query={query}>
        {({ entries, command }) => (
          <>
            {command && (
              <Notice
                tone="accent"
                title="To test and merge what is ready, run this in the repository"
                action={<Button icon={Copy} label="Copy" onClick={() => copyCommand(command)} />}
              >
                <code>{command}</code>
              </Notice>
            )}
            {entries.length === 0 ? <p class="muted">No done task has unmerged work.</p> : (
              <Card>
                {entries.slice(0, limit).map(({ task, status, waits_for }) => (
                  <Row key={task.id} href={buildReviewLink(project, task.number)}>
                    <div class="grow inline">
                      <TaskTitle task={task} />
                    </div>
                    <Cell wideOnly>
                      <MergeBadge task={task} />
                    </Cell>
                    <Badge tone={MERGE_STATES[status][1]}>
                      {MERGE_STATES[status][0]} {status === "waiting" && formatTaskNumbers(waits_for)}
                    </Badge>
                  </Row>
                ))}
                <ShowMore displayedCount={limit} total={entries.length} onClick={showMore} />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function TaskTitle({ task }: { task: TaskSummary }): VNode {
  return (
    <span class="truncate">
      <span class="muted">#{task.number}</span> {task.title}
    </span>
  );
}

function copyCommand(command: string): void {
  navigator.clipboard.writeText(command).then(() => showToast("Copied the command"), showToast);
}
