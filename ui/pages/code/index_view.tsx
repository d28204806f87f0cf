import { RefreshCw } from "lucide-preact";
import type { VNode } from "preact";
import type { IndexStatus, PathIssue } from "../../../src/code/index/status.ts";
import type { ApiResult } from "../../../src/http/operations.ts";
import { changeCount } from "../../api/changes.ts";
import { useQuery } from "../../api/use_query.ts";
import { ActionButton } from "../../components/action_button.tsx";
import type { Tone } from "../../components/appearance.ts";
import { DirectoryPath } from "../../components/directory_path.tsx";
import { Hint } from "../../components/hint.tsx";
import { Bar } from "../../components/meter.tsx";
import { Notice } from "../../components/notice.tsx";
import { PageLayout } from "../../components/page.tsx";
import { Cell, Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { showToast } from "../../components/toast.tsx";
import { formatCount, toSentenceCase } from "../../lib/format.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";

const STATES: Record<IndexStatus["state"], [Tone, string]> = {
  ready: ["good", "The index is up to date"],
  partial: ["good", "Search works, and the graph is being completed in the background"],
  degraded: ["warning", "Search works, but the graph lacks some files"],
  missing: ["muted", "There is no index yet; the first search or claim builds it"],
  failed: ["bad", "The index cannot be built"],
};

export function IndexView({ project, explainedPath }: { project: string; explainedPath?: string }): VNode {
  const query = useQuery("index status", { project, explain: explainedPath }, { checkout: { project } });
  const action = (
    <ActionButton
      icon={RefreshCw}
      label="Rebuild"
      pendingLabel="Rebuilding…"
      operation="index rebuild"
      input={{ project }}
      // The index is a separate database, so the server announces no change.
      onSuccess={() => (changeCount.value++, showToast("Rebuilt the index"))}
    />
  );
  return <Loaded query={query}>{(result) => <Status {...result} action={action} />}</Loaded>;
}

function Status({ status, explanation, action }: ApiResult<"index status"> & { action: VNode }): VNode {
  const [tone, title] = STATES[status.state];
  const languages = Object.entries(status.languages).sort(([, a], [, b]) => b - a);
  return (
    <PageLayout>
      {explanation && (
        <Notice tone={explanation.indexed ? "good" : "warning"} title={explanation.path || "."}>
          <Hint text={toSentenceCase(explanation.detail.charAt(0)) + explanation.detail.slice(1)} />
        </Notice>
      )}
      <Notice tone={tone} title={title} action={action}>
        {status.error
          ? (
            <>
              {status.error.message} <Hint text={status.error.hint} />
            </>
          )
          : (
            <>
              {formatCount(status.files, "file")} and {formatCount(status.symbols, "symbol")} in{" "}
              <DirectoryPath path={status.checkout} />
            </>
          )}
      </Notice>
      {languages.length > 0 && (
        <Section title="Files by language">
          <Card>
            {languages.map(([language, files]) => (
              <Row key={language}>
                <Cell width={100}>{language}</Cell>
                <div class="grow">
                  <Bar parts={[{ tone: "accent", value: files }]} total={status.files} />
                </div>
                <Cell width={60} alignEnd>{formatCount(files)}</Cell>
              </Row>
            ))}
          </Card>
        </Section>
      )}
      <Exceptions title="Missing from the graph" files={status.degraded} parameter="degraded_limit" />
      <Exceptions title="Skipped" files={status.skipped} parameter="skipped_limit" />
    </PageLayout>
  );
}

function Exceptions(
  { title, files, parameter }: { title: string; files: PathIssue<string>[]; parameter: `${string}limit` },
): VNode | null {
  const { limit: displayedCount, showMore } = usePageLimit(20, parameter);
  if (files.length === 0) return null;
  return (
    <Section title={title} count={files.length}>
      <Card>
        {files.slice(0, displayedCount).map(({ path, detail }) => (
          <Row key={path}>
            <code class="grow truncate">{path}</code>
            <span class="why">{detail}</span>
          </Row>
        ))}
        <ShowMore
          displayedCount={displayedCount}
          total={files.length}
          onClick={showMore}
        />
      </Card>
    </Section>
  );
}
