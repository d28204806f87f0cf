import { FileDiff, Unplug } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Run } from "../../../src/domain/run/runs.ts";
import { type ApiResult, runQuery } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import { Actor } from "../../components/avatar.tsx";
import { StatusBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { DirectoryPath } from "../../components/directory_path.tsx";
import { openEditor, type Version } from "../../components/editor/editor.tsx";
import { Tabs } from "../../components/filters.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Notice } from "../../components/notice.tsx";
import { Headline, Page, PageLayout } from "../../components/page.tsx";
import { PropertyList, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Elapsed, Time } from "../../components/time.tsx";
import { getRunAppearance } from "../../domain/appearance/run.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { Changeset } from "../../domain/run/changeset.tsx";
import { EvidenceSummary } from "../../domain/run/evidence.tsx";
import { ProofSections } from "../../domain/run/proof.tsx";
import { SnapshotView } from "../../domain/run/snapshot.tsx";
import { TestResults } from "../../domain/run/test_results.tsx";
import { ProofBadge } from "../../domain/task/badges.tsx";
import { History } from "../../domain/task/history.tsx";
import { getShortId } from "../../lib/format.ts";
import { buildReviewLink, buildTaskLink } from "../../lib/links.ts";
import { useParameters } from "../../lib/use_parameters.ts";
import { Artifacts } from "./artifacts.tsx";
import { Commands } from "./commands.tsx";

type RunDetails = ApiResult<"run show">;

const TABS = [{ value: "", label: "What it did" }, { value: "given", label: "What it was given" }];

export function RunPage({ project, id }: { project: Project; id: string }): VNode {
  // The evidence of an ended run is stored, so only an open run depends on the files.
  const [hasEnded, setEnded] = useState(false);
  const query = useQuery("run show", { run_id: id }, { checkout: hasEnded ? undefined : { run_id: id } });
  const { tab } = useParameters().parameters;
  const run = query.data?.run;
  if (!!run?.ended_at !== hasEnded) setEnded(!hasEnded);
  return (
    <Page
      title={getShortId(id)}
      breadcrumbs={buildBreadcrumbs(project, "runs")}
      actions={run?.status === "running" && (
        <Button
          kind="danger"
          icon={Unplug}
          label="Abandon"
          onClick={() => confirmAbandon(run)}
        />
      )}
      toolbar={<Tabs label="Part" parameter="tab" choices={TABS} clears={["open", "q"]} />}
    >
      <Loaded query={query}>
        {(details) => (
          <PageLayout aside={<RunProperties {...details} />}>
            <RunHeadline {...details} />
            {tab === "given"
              ? <SnapshotView project={project.id} snapshot={details.snapshot} />
              : <RunActivity {...details} />}
          </PageLayout>
        )}
      </Loaded>
    </Page>
  );
}

function RunHeadline({ run, evidence }: RunDetails): VNode {
  const title = (
    <a class="link" href={buildTaskLink(run.project_id, run.task_number)}>
      <span class="muted">#{run.task_number}</span> {run.task_title}
    </a>
  );
  return (
    <Headline title={title}>
      <StatusBadge appearance={getRunAppearance(run)} />
      {run.evidence_level && (
        <ProofBadge
          proof={{
            level: run.evidence_level,
            verification: evidence?.verification,
            commands: evidence?.commands ?? [],
          }}
        />
      )}
      <Actor name={run.actor_name} machine={run.machine} />
      <a class="button" href={buildReviewLink(run.project_id, run.task_number)}>
        <FileDiff />Review the task's diff
      </a>
    </Headline>
  );
}

function RunActivity({ run, evidence, executions, validations, artifacts }: RunDetails): VNode {
  return (
    <>
      {run.status === "running" && run.stale && (
        <Notice tone="warning" title="Its lease has expired">
          The agent has stopped renewing it. The next claim of the task closes this run, or you can abandon it now.
        </Notice>
      )}
      {run.status === "running" && !evidence && (
        <Notice tone="warning" title="Its evidence is unknown">Its checkout cannot be read on this machine.</Notice>
      )}
      {run.summary && <Markdown text={run.summary} />}
      {evidence && (
        <Section title="Evidence">
          <EvidenceSummary evidence={evidence} status={run.status} isCompact />
        </Section>
      )}
      {evidence && <ProofSections evidence={evidence} />}
      <Commands executions={executions} validations={validations} evidence={evidence} />
      <TestResults runId={run.id} />
      {evidence && <Changeset run={run} evidence={evidence} />}
      {artifacts.length > 0 && <Artifacts artifacts={artifacts} />}
    </>
  );
}

function RunProperties({ run, events }: RunDetails): VNode {
  return (
    <>
      <PropertyList
        properties={{
          "Started": <Time at={run.started_at} />,
          "Duration": <Elapsed from={run.started_at} to={run.ended_at} />,
          "Lease ends": run.status === "running" && run.expires_at && <Time at={run.expires_at} />,
          "Machine": run.machine,
          "Checkout": run.checkout && <DirectoryPath path={run.checkout} />,
          "Revision": run.revision,
        }}
      />
      <Section title="Timeline">
        <History events={events} />
      </Section>
    </>
  );
}

function confirmAbandon(run: Run): void {
  const target = { run_id: run.id, task_id: undefined };
  openEditor({
    operation: "run abandon",
    target,
    title: `Abandon run ${getShortId(run.id)}`,
    submitLabel: "Abandon run",
    isDangerous: true,
    fields: [{ name: "reason", label: "Reason", kind: "text", required: true }],
    version: toVersion(run),
    fetchVersion: async () => toVersion((await runQuery("run show", target)).run),
  });
}

function toVersion({ status, revision, stale, actor_name }: Run): Version {
  const holderNote = stale ? "" : `${actor_name} holds its lease and may be working now. `;
  return {
    preconditions: { expected_revision: revision, if_stale: stale },
    description: status === "running"
      ? `${holderNote}Its commands stop, and its task stays open. No file is changed.`
      : `It has already ended as ${status}.`,
  };
}
