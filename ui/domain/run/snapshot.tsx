import type { VNode } from "preact";
import type { Snapshot } from "../../../src/services/context/snapshot.ts";
import { Badge, StatusIcon } from "../../components/badge.tsx";
import { Snippets } from "../../components/code/snippets.tsx";
import { Disclosure } from "../../components/disclosure.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { BudgetBar } from "../../components/meter.tsx";
import { Notice } from "../../components/notice.tsx";
import { Cell, Row } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { formatBytes, formatCount, getShortId, toSentenceCase } from "../../lib/format.ts";
import { buildEntryLink, buildGraphLink, buildSectionLink } from "../../lib/links.ts";
import { RECORD_KINDS } from "../appearance/context.ts";
import "./snapshot.css";

interface SnapshotProps {
  project: string;
  snapshot: Snapshot;
}

/** The context snapshot delivered with a claim, and the reason that each entry was included or omitted. */
export function SnapshotView({ project, snapshot }: { project: string; snapshot?: Snapshot | null }): VNode {
  if (!snapshot) {
    return <Notice tone="muted" title="This run was given no context">It did not begin with a claim.</Notice>;
  }
  const {
    budgets,
    retrieval,
    files,
    outline = [],
    nearest_test: nearestTest,
    knowledge,
    left_out: omittedEntries,
    left_out_total: omittedCount,
    override_reason,
  } = snapshot;
  return (
    <>
      <section class="budgets card padded" aria-label="Budgets">
        {Object.entries(budgets).map(([name, usage]) => (
          <BudgetBar
            key={name}
            label={toSentenceCase(name)}
            {...usage}
          />
        ))}
      </section>
      {snapshot.records.length > 0 && <Records project={project} snapshot={snapshot} />}
      {knowledge.length > 0 && (
        <Section title="Knowledge" count={knowledge.length}>
          <Card>
            {knowledge.map(({ id, title, summary, why, stale }) => (
              <Row key={id} href={buildEntryLink(project, "knowledge", id)}>
                <span class="grow">
                  {title}
                  <br />
                  <span class="muted">{summary}</span>
                </span>
                {stale && <Badge tone="warning">Sources changed</Badge>}
                <span class="why">{why}</span>
              </Row>
            ))}
          </Card>
        </Section>
      )}
      {override_reason && <Notice tone="warning" title="It was claimed without code">{override_reason}</Notice>}
      {retrieval.length > 0 && (
        <Section title="Code" count={retrieval.length}>
          <Snippets project={project} snippets={retrieval} />
        </Section>
      )}
      {outline.length > 0 && (
        <Section title="Next likeliest code" count={outline.length}>
          <Card>
            {outline.map(({ path, line_start, symbol }) => (
              <Row key={`${path}:${line_start}`} href={buildGraphLink(project, `${path}:${symbol}`)}>
                <code class="truncate">{path}:{line_start}</code>
                <code class="toned truncate" data-tone="violet">{symbol}</code>
              </Row>
            ))}
          </Card>
        </Section>
      )}
      {nearestTest && (
        <Section title="Nearest test">
          <Snippets
            project={project}
            snippets={[{ ...nearestTest, symbol: null, reasons: [nearestTest.command ?? ""] }]}
          />
        </Section>
      )}
      {files.length > 0 && (
        <Section title="Files to look at" count={files.length}>
          <ol class="ranked-files">
            {files.map((path) => (
              <li key={path}>
                <a class="link" href={buildGraphLink(project, path)}>
                  <code>{path}</code>
                </a>
              </li>
            ))}
          </ol>
        </Section>
      )}
      {omittedEntries.length > 0 && (
        <Section title="Left out" count={omittedCount}>
          <Card>
            {omittedEntries.map(({ type, id, title, bytes, why }) => (
              <Row key={id} href={buildEntryLink(project, type === "record" ? "context" : "knowledge", id)}>
                <span class="grow truncate">{title}</span>
                <span class="why">{why}</span>
                <Cell alignEnd>
                  <span class="muted">{formatBytes(bytes)}</span>
                </Cell>
              </Row>
            ))}
            {omittedCount > omittedEntries.length && (
              <Row href={buildSectionLink(project, "context")}>
                <span class="muted">
                  {formatCount(omittedCount - omittedEntries.length)} more ranked lower. See all records.
                </span>
              </Row>
            )}
          </Card>
        </Section>
      )}
    </>
  );
}

function Records({ project, snapshot: { records } }: SnapshotProps): VNode {
  return (
    <Section title="Records" count={records.length}>
      <Card>
        {records.map(({ id, revision, kind, title, body, why }) => (
          <Disclosure
            key={id}
            id={getShortId(id)}
            summary={
              <>
                <StatusIcon appearance={RECORD_KINDS[kind]} />
                <span class="grow">{title}</span>
                <span class="why">{why}</span>
              </>
            }
          >
            <div class="stack padded">
              <Markdown text={body} />
              <a class="link muted" href={buildEntryLink(project, "context", id)}>
                This was revision {revision}. See it as it is now.
              </a>
            </div>
          </Disclosure>
        ))}
      </Card>
    </Section>
  );
}
