import { Waypoints } from "lucide-preact";
import type { VNode } from "preact";
import type { ApiResult } from "../../../src/http/operations.ts";
import { ApiError } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import { Badge } from "../../components/badge.tsx";
import { CodeBlock } from "../../components/code/code_block.tsx";
import { Diagram, type DiagramNode } from "../../components/diagram/diagram.tsx";
import { PageLayout } from "../../components/page.tsx";
import { Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { formatCount } from "../../lib/format.ts";
import { buildGraphLink } from "../../lib/links.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";
import "./symbol_graph.css";

const MAX_NODES_PER_SIDE = 16;
const PAGE_SIZE = 50;
const NAME_HINT = "Name a function, a type or a file, such as `Pool.close` or `src/pool.ts`.";

type SymbolPage = ApiResult<"symbol page">;
type SymbolLocation = Pick<SymbolPage["incoming"]["entries"][number], "name" | "qualified_name" | "path" | "line">;

export function SymbolGraph({ project, name }: { project: string; name?: string }): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE);
  const query = useQuery("symbol page", name ? { project, name, limit } : undefined, {
    live: false,
    checkout: { project },
  });
  if (!name) return <Empty icon={Waypoints} title="See what calls what" hint={NAME_HINT} />;
  if (query.error instanceof ApiError && query.error.report.code === "not_found") {
    return <Empty icon={Waypoints} title={query.error.message} hint={NAME_HINT} />;
  }
  return (
    <Loaded query={query}>
      {(result) =>
        result.ambiguous ? <Candidates project={project} result={result} /> : (
          <div class="symbol-graph">
            <NeighborDiagram project={project} name={name} result={result} />
            <SymbolDetails project={project} result={result} onMore={showMore} />
          </div>
        )}
    </Loaded>
  );
}

function Candidates({ project, result }: { project: string; result: SymbolPage }): VNode {
  return (
    <PageLayout>
      <Section title="Which one do you mean?" count={result.candidate_count}>
        <Card>
          {result.candidates.map(({ path, line, qualified_name, kind, address }) => (
            <Row key={`${path}:${line}`} href={buildGraphLink(project, address)}>
              <code>{qualified_name}</code>
              <span class="muted grow truncate">{path}:{line}</span>
              <Badge>{kind}</Badge>
            </Row>
          ))}
          {result.candidate_count > result.candidates.length && (
            <p class="row muted">
              {formatCount(result.candidate_count - result.candidates.length)}{" "}
              more are not listed. Put a path before the name, as in <code>src/pool.ts:close</code>.
            </p>
          )}
        </Card>
      </Section>
    </PageLayout>
  );
}

function NeighborDiagram({ project, name, result }: { project: string; name: string; result: SymbolPage }): VNode {
  const [subject] = result.candidates;
  const buildNode = (id: string, location: SymbolLocation, note: string): DiagramNode => ({
    id,
    href: buildGraphLink(project, formatSymbolAddress(location)),
    isFocus: id === "subject",
    content: (
      <>
        <span class="inline">
          <code class="grow truncate">{location.qualified_name}</code>
          <small class="muted">{note}</small>
        </span>
        <small class="muted truncate" title={location.path}>{location.path}:{location.line}</small>
      </>
    ),
  });
  const { incoming, outgoing } = result;
  const [callers, callees] = [incoming, outgoing].map(({ entries }) =>
    entries.slice(0, MAX_NODES_PER_SIDE).map((site) =>
      buildNode(`${site.direction} ${site.path}:${site.qualified_name}`, site, site.kind)
    )
  );
  const omissionNotes = [
    callers.length + callees.length < incoming.total + outgoing.total &&
    `The nearest ${MAX_NODES_PER_SIDE} on each side are drawn; the lists below have the rest.`,
    result.unresolved > 0 && `${formatCount(result.unresolved, "reference")} could not be resolved.`,
    result.occurrences > 0 && `The name also appears on ${formatCount(result.occurrences, "unresolved line")}.`,
    result.pending_files > 0 && `The graph is partial: it still lacks ${formatCount(result.pending_files, "file")}.`,
  ];
  const centerNode = buildNode(
    "subject",
    subject ?? { name, qualified_name: name, path: name, line: 1 },
    subject?.kind ?? "file",
  );
  const countNote = `Used by ${formatCount(incoming.total)}; uses ${formatCount(outgoing.total)}.`;
  return (
    <Diagram
      key={centerNode.href}
      label="Callers and callees"
      caption={[countNote, ...omissionNotes].filter(Boolean).join(" ")}
      nodes={[...callers, centerNode, ...callees]}
      edges={[
        ...callers.map(({ id }) => ({ from: id, to: centerNode.id })),
        ...callees.map(({ id }) => ({ from: centerNode.id, to: id })),
      ]}
    />
  );
}

function SymbolDetails({ project, result, onMore }: { project: string; result: SymbolPage; onMore(): void }): VNode {
  const { candidates: [subject], source, incoming, outgoing } = result;
  return (
    <PageLayout>
      {source && (
        <Section title="Source">
          <Card>
            <CodeBlock code={source} language={subject.path.split(".").pop()} firstLine={subject.line_start} />
          </Card>
        </Section>
      )}
      {Object.entries({ "Used by": incoming, "Uses": outgoing }).map(([title, { entries, total }]) =>
        total > 0 && (
          <Section key={title} title={title} count={total}>
            <Card>
              {entries.map((site) => (
                <Row
                  key={`${site.path}:${site.qualified_name}`}
                  href={buildGraphLink(project, formatSymbolAddress(site))}
                >
                  <code class="truncate">{site.qualified_name}</code>
                  <span class="muted grow truncate">{site.path}:{site.line}</span>
                  <Badge>{site.kind}</Badge>
                </Row>
              ))}
              <ShowMore displayedCount={entries.length} total={total} onClick={onMore} />
            </Card>
          </Section>
        )
      )}
    </PageLayout>
  );
}

/** Returns `path:qualified_name`, or only path for a file or for code outside any definition. */
function formatSymbolAddress({ path, name, qualified_name }: SymbolLocation): string {
  return name.startsWith("(") || path.endsWith(name) ? path : `${path}:${qualified_name}`;
}
