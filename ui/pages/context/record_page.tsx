import { Pause, Pencil, Play, RotateCcw, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import type { ContextRecord } from "../../../src/domain/context/records.ts";
import { useQuery } from "../../api/use_query.ts";
import { ActionButton } from "../../components/action_button.tsx";
import { Badge, StatusBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { EntryProperties } from "../../components/entry_properties.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Headline, Page, PageLayout } from "../../components/page.tsx";
import { HISTORY_PAGE_SIZE, Revisions } from "../../components/revisions.tsx";
import { Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { DELIVERIES, RECORD_KINDS } from "../../domain/appearance/context.ts";
import { PRIORITIES } from "../../domain/appearance/task.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { getShortId, toSentenceCase } from "../../lib/format.ts";
import { useKeys } from "../../lib/use_keys.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";
import { editRecord, showWarnings } from "./record_editor.tsx";

export function RecordPage({ project, id }: { project: Project; id: string }): VNode {
  const { limit, showMore } = usePageLimit(HISTORY_PAGE_SIZE);
  const query = useQuery("context show", { project: project.id, id, deleted: true, limit });
  return (
    <Page
      title={getShortId(id)}
      breadcrumbs={buildBreadcrumbs(project, "context")}
      actions={query.data && <RecordActions record={query.data.record} />}
    >
      <Loaded query={query}>
        {({ record, history }) => (
          <PageLayout aside={<RecordProperties record={record} />}>
            <Headline title={record.title}>
              <StatusBadge appearance={RECORD_KINDS[record.kind]} />
              <Badge tone={record.status === "active" ? "good" : "warning"}>{toSentenceCase(record.status)}</Badge>
            </Headline>
            {record.body && <Markdown text={record.body} />}
            <Revisions history={history} onShowEarlier={showMore} />
          </PageLayout>
        )}
      </Loaded>
    </Page>
  );
}

function RecordActions({ record }: { record: ContextRecord }): VNode {
  useKeys(record.deleted_at ? {} : { e: () => editRecord(record) });
  const action = {
    input: { project: record.project_id, id: record.id, expected_revision: record.revision },
    onSuccess: showWarnings,
  };
  if (record.deleted_at) {
    return <ActionButton icon={RotateCcw} label="Restore" operation="context restore" {...action} />;
  }
  return (
    <>
      <ActionButton icon={Trash2} label="Delete" operation="context delete" {...action} />
      {record.enabled
        ? <ActionButton icon={Pause} label="Disable" operation="context disable" {...action} />
        : <ActionButton icon={Play} label="Enable" operation="context enable" {...action} />}
      <Button icon={Pencil} label="Edit" shortcut="E" onClick={() => editRecord(record)} />
    </>
  );
}

function RecordProperties({ record }: { record: ContextRecord }): VNode {
  const extraProperties = {
    Delivery: DELIVERIES[record.effective_delivery],
    Priority: PRIORITIES[record.priority],
    Paths: record.paths.length > 0 && record.paths.map((path) => <code key={path}>{path}</code>),
    Expires: record.expires_at && <Time at={record.expires_at} />,
  };
  return <EntryProperties entry={record} section="context" extraProperties={extraProperties} />;
}
