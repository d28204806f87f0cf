import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { Badge, StatusIcon } from "../../components/badge.tsx";
import { Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { usePageLimit } from "../../lib/use_parameters.ts";
import { RESULTS } from "../appearance/run.ts";

const PAGE_SIZE = 8;
const TEST_STATUSES = { ...RESULTS, skipped: { ...RESULTS.dismissed, label: "Skipped" } };

/** The tests of each command's latest result, failed ones first. Renders nothing if no runner named its tests. */
export function TestResults({ runId }: { runId: string }): VNode | null {
  const { limit, showMore } = usePageLimit(PAGE_SIZE, "test_limit");
  const { data } = useQuery("run tests", { run_id: runId, limit });
  if (!data?.total) return null;
  return (
    <Section title="Tests" count={data.total}>
      <Card>
        {data.tests.map(({ name, file, status, base_status, error }, index) => (
          <Row key={index}>
            <StatusIcon appearance={TEST_STATUSES[status]} />
            <span class="grow truncate" title={error ?? name}>
              {name} {error && <span class="muted">· {error}</span>}
            </span>
            {base_status === "failed" && (
              <Badge tone={status === "passed" ? "good" : "muted"}>Fails without the change</Badge>
            )}
            {file !== name && <code class="why truncate wide-only">{file}</code>}
          </Row>
        ))}
        <ShowMore displayedCount={data.tests.length} total={data.total} onClick={showMore} />
        {!data.complete && (
          <p class="row muted">A command stopped early or does not name its tests, so some may be missing.</p>
        )}
      </Card>
    </Section>
  );
}
