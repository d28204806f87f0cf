import { RefreshCw } from "lucide-preact";
import type { VNode } from "preact";
import type { Conflict } from "../../../src/sync/merge/conflict_list.ts";
import type { SyncStatus } from "../../../src/sync/remote/status.ts";
import { ApiError } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import { ActionButton } from "../../components/action_button.tsx";
import { Hint } from "../../components/hint.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Page, PageLayout } from "../../components/page.tsx";
import { Row, ShowMore } from "../../components/row.tsx";
import { Card, PropertyList, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { showToast } from "../../components/toast.tsx";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { formatCount, toSentenceCase } from "../../lib/format.ts";
import { buildTaskLink } from "../../lib/links.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";
import "./sync.css";

const PAGE_SIZE = 20;

export function SyncPage({ project }: { project: Project }): VNode {
  const query = useQuery("sync status", { project: project.id });
  return (
    <Page
      title="Sync"
      breadcrumbs={buildBreadcrumbs(project)}
      actions={query.data?.status.enabled && (
        <ActionButton
          icon={RefreshCw}
          label="Sync now"
          pendingLabel="Syncing…"
          operation="sync"
          input={{ project: project.id }}
          onSuccess={() => showToast("Synced")}
        />
      )}
    >
      <Loaded query={query}>
        {({ status }) => (
          <PageLayout>
            <RemoteStatus status={status} />
            {status.unapproved.length > 0 && <UnapprovedCommands project={project.id} status={status} />}
            {(status.enabled || status.conflicts.length > 0) && <Conflicts project={project.id} status={status} />}
          </PageLayout>
        )}
      </Loaded>
    </Page>
  );
}

interface StatusProps {
  project: string;
  status: SyncStatus;
}

function RemoteStatus({ status }: { status: SyncStatus }): VNode {
  const { enabled, url, ref, machine, synced_at, unsent, error, warning } = status;
  if (!enabled) {
    return (
      <Notice tone="muted" title="Sync is off">
        <Hint text="Run `istok sync enable` in the repository to share this project over its git remote." />
      </Notice>
    );
  }
  return (
    <div class="stack">
      {error && <ErrorNotice error={new ApiError(error)} />}
      {warning && <Notice tone="warning" title={<Hint text={warning} />} />}
      <PropertyList
        properties={{
          "Last sync": synced_at ? <Time at={synced_at} /> : "Never",
          "Unsent": unsent > 0 ? formatCount(unsent, "change") : "Nothing",
          "Remote": <code>{url}</code>,
          "Ref": <code>{ref}</code>,
          "Machine": machine,
        }}
      />
    </div>
  );
}

function UnapprovedCommands({ project, status: { unapproved } }: StatusProps): VNode {
  return (
    <Section title="Commands that wait for approval" count={unapproved.length}>
      <p class="muted">These came from another machine. Once approved, they run here with your permissions.</p>
      <Card>
        {unapproved.map(({ name, command }) => (
          <Row key={name + command}>
            <div class="grow">
              <b>{name}</b>
              <pre class="sync-value">{command}</pre>
            </div>
            <ActionButton
              label="Approve"
              operation="check approve"
              input={{ project, name, expected_command: command }}
              onSuccess={() => showToast(`${name} may now run on this machine`)}
            />
          </Row>
        ))}
      </Card>
    </Section>
  );
}

function Conflicts({ project, status: { conflicts } }: StatusProps): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE);
  return (
    <Section title="Conflicts" count={conflicts.length}>
      {conflicts.length === 0 && <Notice tone="good" title="No conflicts" />}
      {conflicts.slice(0, limit).map((conflict) => (
        <ConflictCard key={conflict.id} project={project} conflict={conflict} />
      ))}
      <ShowMore displayedCount={limit} total={conflicts.length} onClick={showMore} />
    </Section>
  );
}

function ConflictCard({ project, conflict }: { project: string; conflict: Conflict }): VNode {
  const { id, subject, task, field, value, other_value, other_machine, reason } = conflict;
  const renderChoice = (choose: "current" | "other", heading: string, text: string, label: string): VNode => (
    <div class="stack padded">
      <span class="muted">{heading}</span>
      <p class="sync-value grow">{text || "(empty)"}</p>
      <div>
        <ActionButton
          label={label}
          operation="sync resolve"
          input={{ project, id, choose }}
          onSuccess={() => showToast("Resolved the conflict")}
        />
      </div>
    </div>
  );
  return (
    <Card>
      <Row href={task ? buildTaskLink(project, task) : undefined}>
        <span class="grow">
          <b>{subject}</b> · {toSentenceCase(field)} {reason && <span class="muted">· {reason}</span>}
        </span>
      </Row>
      <div class="conflict-values">
        {renderChoice("current", "In effect", value, "Keep this value")}
        {renderChoice(
          "other",
          other_machine ? `Written on ${other_machine}` : "The other value",
          other_value,
          "Use this value",
        )}
      </div>
    </Card>
  );
}
