import { Pencil, Plus, ScrollText } from "lucide-preact";
import type { VNode } from "preact";
import type { ContextRecord } from "../../../src/domain/context/records.ts";
import type { ApiResult } from "../../../src/http/operations.ts";
import { runQuery } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import { Badge, Labels, StatusIcon } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { openEditor, type Version } from "../../components/editor/editor.tsx";
import { SearchFilter, SelectFilter, Tabs } from "../../components/filters.tsx";
import { Hint } from "../../components/hint.tsx";
import { BudgetBar } from "../../components/meter.tsx";
import { Notice } from "../../components/notice.tsx";
import { Page, PageLayout } from "../../components/page.tsx";
import { Cell, PartialMatchNote, Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { DELIVERIES, RECORD_KINDS } from "../../domain/appearance/context.ts";
import { buildBreadcrumbs, type Project } from "../../domain/project/projects.ts";
import { formatBytes, toSentenceCase } from "../../lib/format.ts";
import { buildEntryLink } from "../../lib/links.ts";
import { useListing } from "../../lib/use_listing.ts";
import { usePageLimit, useParameters } from "../../lib/use_parameters.ts";
import { createRecord } from "./record_editor.tsx";

const TABS = [{ value: "", label: "All" }, ...Object.entries(DELIVERIES).map(([value, label]) => ({ value, label }))];
const UNDELETED_STATUSES: ContextRecord["status"][] = ["active", "disabled", "expired", "superseded"];
const STATUSES = ["", ...UNDELETED_STATUSES, "deleted"].map((value) => ({
  value,
  label: toSentenceCase(value || "any status"),
}));
const PROBLEM_PAGE_SIZE = 10;
const NO_RECORDS_HINT = "Records are the rules and decisions that agents are given when they start a task.";

export function ContextPage({ project }: { project: Project }): VNode {
  const { filter, searchText, limit, showMore } = useListing<ContextRecord["delivery"]>("delivery");
  const status = useParameters().parameters.status as ContextRecord["status"] | undefined;
  const query = useQuery(searchText ? "context search" : "context list", {
    project: project.id,
    query: searchText,
    effective_delivery: filter,
    status: status ? [status] : UNDELETED_STATUSES,
    limit,
  });
  return (
    <Page
      title="Context"
      breadcrumbs={buildBreadcrumbs(project)}
      actions={<Button kind="primary" icon={Plus} label="New record" onClick={() => createRecord(project.id)} />}
      toolbar={
        <>
          <Tabs label="Delivery" parameter="delivery" choices={TABS} />
          <span class="grow" />
          <SelectFilter label="Status" parameter="status" choices={STATUSES} />
          <SearchFilter label="Search records" />
        </>
      }
    >
      <PageLayout aside={<ContextDiagnostics project={project.id} />}>
        <Loaded query={query}>
          {({ records, total }) =>
            total === 0
              ? (
                <Empty
                  icon={ScrollText}
                  title={searchText || filter || status ? "No record matches" : "No records yet"}
                  hint={NO_RECORDS_HINT}
                />
              )
              : (
                <Card>
                  <PartialMatchNote result={query.data!} />
                  {records.map((record) => <RecordRow key={record.id} record={record} />)}
                  <ShowMore displayedCount={records.length} total={total} onClick={showMore} />
                </Card>
              )}
        </Loaded>
      </PageLayout>
    </Page>
  );
}

function RecordRow({ record }: { record: ContextRecord }): VNode {
  const { id, project_id, kind, title, body, status, effective_delivery: delivery, tags, bytes } = record;
  return (
    <Row href={buildEntryLink(project_id, "context", id)}>
      <StatusIcon appearance={RECORD_KINDS[kind]} />
      <div class="entry grow">
        <p class="truncate">{title}</p>
        <p class="muted truncate">{body.slice(0, 200)}</p>
      </div>
      <span class="row-labels wide-only">
        <Labels names={tags} maxCount={2} />
      </span>
      {record.private && <Badge tone="violet">Private</Badge>}
      {status === "active"
        ? <Badge tone={delivery === "always" ? "accent" : "muted"}>{DELIVERIES[delivery]}</Badge>
        : <Badge tone="warning">{toSentenceCase(status)}</Badge>}
      <Cell width={52} alignEnd wideOnly>
        <span class="muted">{formatBytes(bytes)}</span>
      </Cell>
    </Row>
  );
}

function ContextDiagnostics({ project }: { project: string }): VNode {
  const budget = useQuery("context budget", { project }).data;
  const { limit, showMore } = usePageLimit(PROBLEM_PAGE_SIZE, "problem_limit");
  const doctor = useQuery("context doctor", { project, limit }, { checkout: { project } }).data;
  return (
    <>
      <Section title="Budgets">
        {budget && <BudgetBar label="In every claim" {...budget} />}
        <p class="muted">The rest is filled with the records that fit each task best.</p>
        {budget?.settings.map((setting) => (
          <div key={setting.key} class="inline">
            <span class="grow">{setting.meaning}</span>
            <span class="muted">{formatBytes(setting.bytes)}</span>
            <Button
              kind="icon"
              icon={Pencil}
              label={`Change: ${setting.meaning}`}
              onClick={() => editBudget(project, setting)}
            />
          </div>
        ))}
      </Section>
      {!!doctor?.total && (
        <Section title="Problems" count={doctor.total}>
          {doctor.findings.map(({ severity, message, hint }) => (
            <Notice key={message} tone={severity === "error" ? "bad" : "warning"} title={message}>
              <Hint text={hint} />
            </Notice>
          ))}
          <ShowMore displayedCount={doctor.findings.length} total={doctor.total} onClick={showMore} />
        </Section>
      )}
    </>
  );
}

function editBudget(project: string, { key, meaning, bytes }: ApiResult<"context budget">["settings"][number]): void {
  const toVersion = (size: number): Version => ({
    description: `It is ${formatBytes(size)} now.`,
    preconditions: { expected_value: size },
  });
  openEditor({
    operation: "project config",
    target: { project, key },
    title: `Budget: ${meaning.toLowerCase()}`,
    submitLabel: "Save",
    version: toVersion(bytes),
    fetchVersion: async () =>
      toVersion((await runQuery("context budget", { project })).settings.find((setting) => setting.key === key)!.bytes),
    fields: [{ name: "value", label: "New size", kind: "line", required: true, placeholder: "16 KiB, or default" }],
  });
}
