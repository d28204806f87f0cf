import { GitCommitHorizontal } from "lucide-preact";
import type { VNode } from "preact";
import type { Evidence } from "../../../src/domain/evidence/evidence.ts";
import type { Run } from "../../../src/domain/run/runs.ts";
import { useQuery } from "../../api/use_query.ts";
import { StatusIcon } from "../../components/badge.tsx";
import { Hint } from "../../components/hint.tsx";
import { Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { FILE_CHANGES } from "../../domain/appearance/run.ts";
import { formatCount } from "../../lib/format.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";

const PAGE_SIZE = 20;

interface ChangesetProps {
  run: Pick<Run, "id" | "ended_at">;
  evidence: Evidence;
}

export function Changeset(props: ChangesetProps): VNode {
  return (
    <>
      {props.evidence.changed_count > 0 && <ChangedFiles {...props} />}
      {props.evidence.commits.length > 0 && <Commits {...props} />}
    </>
  );
}

/** Evidence lists a limited number of files, so the rest are read from the run's diff. */
function ChangedFiles({ run, evidence: { changed_files, changed_count } }: ChangesetProps): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE, "file_limit");
  const needsDiff = changed_files.length < Math.min(limit, changed_count);
  const { data, error } = useQuery("run diff", needsDiff ? { run_id: run.id, stat: true } : undefined, {
    live: false,
    checkout: run.ended_at ? undefined : { run_id: run.id },
  });
  const files = (data?.files ?? changed_files).slice(0, limit);
  return (
    <Section title="Changed files" count={changed_count}>
      <Card>
        {files.map(({ path, change }) => (
          <Row key={path}>
            <StatusIcon appearance={FILE_CHANGES[change]} />
            <code class="grow">{path}</code>
          </Row>
        ))}
        {error
          ? <p class="row muted">{formatCount(changed_count - files.length)} more cannot be listed. {error.message}</p>
          : <ShowMore displayedCount={files.length} total={data?.files.length ?? changed_count} onClick={showMore} />}
      </Card>
    </Section>
  );
}

function Commits({ evidence: { commits, commit_count = commits.length } }: ChangesetProps): VNode {
  const { limit, showMore } = usePageLimit(PAGE_SIZE, "commit_limit");
  return (
    <Section title="Commits" count={commit_count}>
      <Card>
        {commits.slice(0, limit).map(({ hash, subject }) => (
          <Row key={hash}>
            <GitCommitHorizontal class="muted" />
            <span class="grow truncate">{subject}</span>
            <code class="muted">{hash.slice(0, 8)}</code>
          </Row>
        ))}
        {limit < commits.length
          ? <ShowMore displayedCount={limit} total={commit_count} onClick={showMore} />
          : commit_count > commits.length && (
            <p class="row muted">
              <Hint
                text={`${formatCount(commit_count - commits.length)} earlier ones are in \`git log ${
                  commits.at(-1)!.hash.slice(0, 8)
                }^\`.`}
              />
            </p>
          )}
      </Card>
    </Section>
  );
}
