import type { VNode } from "preact";
import type { Task } from "../../../src/domain/task/tasks.ts";
import type { ApiResult } from "../../api/client.ts";
import { useQuery } from "../../api/use_query.ts";
import { CodeBlock } from "../../components/code/code_block.tsx";
import { Disclosure } from "../../components/disclosure.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";

type Attempt = ApiResult<"task attempts">["attempts"][number];

/** The dispatcher's attempts at `task`, each with its usage and transcript. It renders nothing if there are none. */
export function DispatchAttempts({ task }: { task: Task }): VNode | null {
  const { data } = useQuery("task attempts", { project: task.project_id, task_id: task.id });
  if (!data?.attempts.length) return null;
  return (
    <Section title="Dispatched attempts" count={data.attempts.length} action={<span class="muted">{data.usage}</span>}>
      <Card>
        {data.attempts.map((attempt, index) => (
          <Disclosure
            key={attempt.id}
            id={attempt.id}
            summary={
              <>
                <span class="grow truncate">
                  {index + 1}. {attempt.agent}: {attempt.label} <span class="muted">{attempt.detail}</span>
                </span>
                <span class="muted">{attempt.usage}</span>
                <Time at={attempt.started_at} />
              </>
            }
          >
            <Transcript task={task} attempt={attempt} />
          </Disclosure>
        ))}
      </Card>
    </Section>
  );
}

function Transcript({ task, attempt }: { task: Task; attempt: Attempt }): VNode {
  const query = useQuery("task transcript", { project: task.project_id, task_id: task.id, attempt: attempt.id });
  return (
    <Loaded query={query}>
      {({ text, truncated, removed, path }) => (
        <CodeBlock
          code={[
            truncated && `[The start is in ${path}]`,
            removed ? "[The transcript was removed]" : text.trimEnd(),
            attempt.detail && `\n--- Istok ---\n${attempt.detail}`,
          ].filter(Boolean).join("\n")}
        />
      )}
    </Loaded>
  );
}
