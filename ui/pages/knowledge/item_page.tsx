import { BookCheck, CheckCheck, Pencil, RotateCcw, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { ActionButton } from "../../components/action_button.tsx";
import { Badge, StatusBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { EntryProperties } from "../../components/entry_properties.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Notice } from "../../components/notice.tsx";
import { Headline, Page, PageLayout } from "../../components/page.tsx";
import { HISTORY_PAGE_SIZE, Revisions } from "../../components/revisions.tsx";
import { Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { showToast, showWarningToast } from "../../components/toast.tsx";
import { ITEM_STATUSES } from "../../domain/appearance/knowledge.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { getShortId, toSentenceCase } from "../../lib/format.ts";
import { buildEntryLink, buildGraphLink, buildRunLink, buildTaskLink } from "../../lib/links.ts";
import { useKeys } from "../../lib/use_keys.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";
import { editItem, type Item } from "./item_editor.tsx";

export function ItemPage({ project, id }: { project: Project; id: string }): VNode {
  const { limit, showMore } = usePageLimit(HISTORY_PAGE_SIZE);
  const query = useQuery("knowledge show", { project: project.id, id, deleted: true, limit }, {
    checkout: { project: project.id },
  });
  return (
    <Page
      title={getShortId(id)}
      breadcrumbs={buildBreadcrumbs(project, "knowledge")}
      actions={query.data && <ItemActions item={query.data.item} />}
    >
      <Loaded query={query}>
        {({ item, history }) => (
          <PageLayout aside={<ItemProperties item={item} />}>
            <Headline title={item.title}>
              <StatusBadge appearance={ITEM_STATUSES[item.status]} />
              <Badge>{toSentenceCase(item.kind)}</Badge>
            </Headline>
            {item.stale && (
              <Notice tone="warning" title="Its sources have changed">
                Check it against {item.changed_sources.join(", ")}. If it still holds, mark it as reviewed.
              </Notice>
            )}
            {item.summary && (
              <div class="card padded">
                <Markdown text={item.summary} />
              </div>
            )}
            {item.body && <Markdown text={item.body} />}
            <Revisions history={history} onShowEarlier={showMore} />
          </PageLayout>
        )}
      </Loaded>
    </Page>
  );
}

function ItemActions({ item }: { item: Item }): VNode {
  useKeys(item.deleted_at ? {} : { e: () => editItem(item) });
  const input = { project: item.project_id, id: item.id, expected_revision: item.revision };
  if (item.deleted_at) {
    return (
      <ActionButton
        icon={RotateCcw}
        label="Restore"
        operation="knowledge restore"
        input={input}
        onSuccess={() => showToast("Restored")}
      />
    );
  }
  return (
    <>
      <ActionButton
        icon={Trash2}
        label="Delete"
        operation="knowledge delete"
        input={input}
        onSuccess={() => showToast("Deleted")}
      />
      <Button icon={Pencil} label="Edit" shortcut="E" onClick={() => editItem(item)} />
      {item.status !== "superseded" && (
        <ActionButton
          icon={CheckCheck}
          label="Mark as reviewed"
          operation="knowledge review"
          input={input}
          onSuccess={showReviewResult}
        />
      )}
      {item.status === "draft" && (
        <ActionButton
          kind="primary"
          icon={BookCheck}
          label="Promote"
          operation="knowledge promote"
          input={input}
          onSuccess={() => showToast("Promoted")}
        />
      )}
    </>
  );
}

/** A review accepts the current content of each source, so an item stays stale only if a source cannot be read. */
function showReviewResult({ item: { stale, changed_sources } }: { item: Item }): void {
  if (!stale) return showToast("Marked as reviewed");
  showWarningToast("It is still out of date", `${changed_sources.join(", ")} cannot be found. Edit its sources.`);
}

function ItemProperties({ item }: { item: Item }): VNode {
  const extraProperties = {
    Reviewed: item.reviewed_at && (
      <>
        {item.reviewed_by} <Time at={item.reviewed_at} />
      </>
    ),
  };
  return (
    <>
      <EntryProperties entry={item} section="knowledge" extraProperties={extraProperties} />
      {item.sources.length > 0 && (
        <Section title="Sources">
          {item.sources.map((source) => (
            <a key={source.ref} class="link" href={buildSourceLink(item.project_id, source)} rel="noreferrer">
              <code>{source.label}</code>
            </a>
          ))}
        </Section>
      )}
    </>
  );
}

function buildSourceLink(project: string, { type, ref }: Item["sources"][number]): string | undefined {
  switch (type) {
    case "task":
      return buildTaskLink(project, ref);
    case "run":
      return buildRunLink(project, ref);
    case "record":
      return buildEntryLink(project, "context", ref);
    case "file":
      return buildGraphLink(project, ref);
    case "url":
      return /^https?:\/\//i.test(ref) ? ref : undefined;
  }
}
