import { FileDiff, Pencil } from "lucide-preact";
import type { VNode } from "preact";
import type { TaskCard } from "../../../src/domain/overview/task_cards.ts";
import type { Task } from "../../../src/domain/task/tasks.ts";
import { type ApiResult, runMutation } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import { StatusBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Form, useSubmission } from "../../components/editor/form.tsx";
import { Tabs } from "../../components/filters.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Notice } from "../../components/notice.tsx";
import { Headline, Page, PageLayout } from "../../components/page.tsx";
import { Row } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { getTaskAppearance } from "../../domain/appearance/task.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { EvidenceSummary } from "../../domain/run/evidence.tsx";
import { ProofSections } from "../../domain/run/proof.tsx";
import { RunRow } from "../../domain/run/run_row.tsx";
import { SnapshotView } from "../../domain/run/snapshot.tsx";
import { TestResults } from "../../domain/run/test_results.tsx";
import { TaskIndicator, WorkBadges } from "../../domain/task/badges.tsx";
import { History } from "../../domain/task/history.tsx";
import { editTask } from "../../domain/task/task_editor.tsx";
import { confirmTransition, TRANSITIONS } from "../../domain/task/transitions.ts";
import { buildReviewLink, buildSectionLink } from "../../lib/links.ts";
import { useDraft } from "../../lib/use_draft.ts";
import { useKeys } from "../../lib/use_keys.ts";
import { usePageLimit, useParameters } from "../../lib/use_parameters.ts";
import { DispatchAttempts } from "./dispatch_attempts.tsx";
import { TaskProperties } from "./task_properties.tsx";

const EVENT_PAGE_SIZE = 50;
const TABS = [{ value: "", label: "Task" }, { value: "context", label: "What an agent would get" }];

export function TaskPage({ project, id }: { project: Project; id: string }): VNode {
  const { limit, showMore } = usePageLimit(EVENT_PAGE_SIZE);
  const query = useQuery("task page", { project: project.id, task_id: id, limit });
  const task = query.data?.task;
  const { tab } = useParameters().parameters;
  return (
    <Page
      title={`#${task?.number ?? id}`}
      breadcrumbs={buildBreadcrumbs(project, "tasks")}
      actions={task && <TaskActions task={task} />}
      toolbar={<Tabs label="Part" parameter="tab" choices={TABS} clears={["open"]} />}
    >
      <Loaded query={query}>
        {(details) =>
          tab === "context"
            ? <ClaimPreview task={details.task} />
            : <TaskDetails details={details} onShowEarlier={showMore} />}
      </Loaded>
    </Page>
  );
}

function TaskActions({ task }: { task: Task & TaskCard }): VNode {
  useKeys(task.is_editable ? { e: () => editTask(task) } : {});
  // Keys are indexes, so that a button keeps the focus when Block becomes Unblock.
  return (
    <>
      {task.transitions.map(({ verb }, index) => (
        <Button
          key={index}
          {...TRANSITIONS[verb]}
          onClick={() => confirmTransition(task, verb)}
        />
      ))}
      {task.is_editable && <Button icon={Pencil} label="Edit" shortcut="E" onClick={() => editTask(task)} />}
    </>
  );
}

function TaskDetails({ details, onShowEarlier }: { details: ApiResult<"task page">; onShowEarlier(): void }): VNode {
  const { task, events, total, runs, run_count, evidence } = details;
  return (
    <PageLayout aside={<TaskProperties {...details} />}>
      <Headline title={task.title}>
        <StatusBadge appearance={getTaskAppearance(task)} />
        <TaskIndicator task={task} />
        <WorkBadges task={task} />
        {runs.length > 0 && (
          <a
            class={task.review === "pending" ? "button primary" : "button"}
            href={buildReviewLink(task.project_id, task.number)}
          >
            <FileDiff />Review the diff
          </a>
        )}
      </Headline>
      {task.blocked_reason !== null && (
        <Notice tone="warning" title="Blocked">
          <Markdown text={task.blocked_reason} />
        </Notice>
      )}
      {task.description && <Markdown text={task.description} />}
      {evidence && <ProofSections evidence={evidence} />}
      {task.acceptance_criteria && !evidence?.criteria?.length && (
        <Section title="Acceptance criteria">
          <Markdown text={task.acceptance_criteria} />
        </Section>
      )}
      {task.notes && (
        <Section title="Notes">
          <Markdown text={task.notes} />
        </Section>
      )}
      {evidence && (
        <Section title="Evidence">
          <EvidenceSummary evidence={evidence} status="succeeded" />
        </Section>
      )}
      {evidence && <TestResults runId={runs[0].id} />}
      {runs.length > 0 && <DispatchAttempts task={task} />}
      {runs.length > 0 && (
        <Section title="Runs" count={run_count}>
          <Card>
            {runs.map((run) => <RunRow key={run.id} run={run} />)}
            {run_count > runs.length && (
              <Row href={buildSectionLink(task.project_id, "runs", { task: `${task.number}` })}>
                <span class="muted">These are the latest {runs.length}. See all.</span>
              </Row>
            )}
          </Card>
        </Section>
      )}
      <Section
        title="Timeline"
        count={total}
        action={events.length < total && <Button label="Show earlier" onClick={onShowEarlier} />}
      >
        <History events={events} />
        {task.is_editable && <CommentBox key={task.id} task={task} />}
      </Section>
    </PageLayout>
  );
}

function ClaimPreview({ task }: { task: Task }): VNode {
  const project = task.project_id;
  return (
    <PageLayout>
      <Headline title={task.title}>
        <span class="muted">An agent that started this task now would be given this.</span>
      </Headline>
      <Loaded query={useQuery("context preview", { project, task_id: task.id }, { checkout: { project } })}>
        {({ snapshot }) => <SnapshotView project={project} snapshot={snapshot} />}
      </Loaded>
    </PageLayout>
  );
}

function CommentBox({ task }: { task: Task }): VNode {
  const draft = useDraft(`${task.id}.comment`, "");
  const body = draft.value;
  const input = { project: task.project_id, task_id: task.id, expected_revision: task.revision, body };
  const submission = useSubmission(() =>
    draft.submit(
      (idempotencyKey) => runMutation("task comment", input, idempotencyKey),
      // Text typed while the request was pending stays in the box.
      (latest) => latest.startsWith(body) ? latest.slice(body.length).trimStart() : latest,
    )
  );
  return (
    <Form submitLabel="Comment" submission={submission} labels={{ body: "Your comment" }}>
      <textarea
        class="control"
        aria-label="Your comment"
        placeholder="Leave a comment. The next agent to start this task will see it."
        required
        value={draft.value}
        onInput={(event) => draft.set(event.currentTarget.value)}
      />
    </Form>
  );
}
