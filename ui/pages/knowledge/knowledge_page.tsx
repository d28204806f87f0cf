import { BookOpen, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { Badge, Labels, StatusBadge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { SearchFilter, Tabs } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { Cell, PartialMatchNote, Row, ShowMore } from "../../components/row.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { ITEM_STATUSES } from "../../domain/appearance/knowledge.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { buildEntryLink } from "../../lib/links.ts";
import { useListing } from "../../lib/use_listing.ts";
import { createItem, type Item } from "./item_editor.tsx";

const TABS = [
  { value: "", label: "All" },
  ...Object.entries(ITEM_STATUSES).map(([value, { label }]) => ({ value, label })),
];
const NO_ITEMS_HINT =
  "Agents save what took effort to learn as drafts. Promote the good ones, and related tasks are told of them.";

export function KnowledgePage({ project }: { project: Project }): VNode {
  const { filter, searchText, limit, showMore } = useListing<Item["status"]>("status");
  const query = useQuery(searchText ? "knowledge search" : "knowledge list", {
    project: project.id,
    query: searchText,
    status: filter ?? ["current", "draft", "superseded"],
    limit,
  }, { checkout: { project: project.id } });
  return (
    <Page
      title="Knowledge"
      breadcrumbs={buildBreadcrumbs(project)}
      actions={<Button kind="primary" icon={Plus} label="New item" onClick={() => createItem(project.id)} />}
      toolbar={
        <>
          <Tabs label="Status" parameter="status" choices={TABS} />
          <span class="grow" />
          <SearchFilter label="Search knowledge" />
        </>
      }
    >
      <Loaded query={query}>
        {({ items, total }) =>
          total === 0
            ? (
              <Empty
                icon={BookOpen}
                title={searchText || filter ? "No item matches" : "No knowledge yet"}
                hint={NO_ITEMS_HINT}
              />
            )
            : (
              <>
                <PartialMatchNote result={query.data!} />
                {items.map((item) => <ItemRow key={item.id} item={item} />)}
                <ShowMore displayedCount={items.length} total={total} onClick={showMore} />
              </>
            )}
      </Loaded>
    </Page>
  );
}

function ItemRow({ item }: { item: Item }): VNode {
  return (
    <Row href={buildEntryLink(item.project_id, "knowledge", item.id)}>
      <div class="entry grow">
        <p class="truncate">{item.title}</p>
        <p class="muted truncate">{(item.summary || item.body).slice(0, 300)}</p>
      </div>
      <span class="row-labels wide-only">
        <Labels names={[...new Set([item.kind, ...item.tags])]} maxCount={3} />
      </span>
      {item.private && <Badge tone="violet">Private</Badge>}
      {item.stale && <Badge tone="warning">Sources changed</Badge>}
      <StatusBadge appearance={ITEM_STATUSES[item.status]} />
      <Cell width={60} alignEnd wideOnly>
        <Time at={item.updated_at} />
      </Cell>
    </Row>
  );
}
