import type { VNode } from "preact";
import type { Evidence } from "../../../src/domain/evidence/evidence.ts";
import type { Validation } from "../../../src/domain/evidence/validations.ts";
import type { Execution } from "../../../src/domain/run/executions.ts";
import { Badge, StatusIcon } from "../../components/badge.tsx";
import { CommandLine } from "../../components/command_line.tsx";
import { Disclosure } from "../../components/disclosure.tsx";
import { LogView } from "../../components/log/log_view.tsx";
import { Cell, Row } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { Elapsed } from "../../components/time.tsx";
import { RESULTS } from "../../domain/appearance/run.ts";
import { getShortId } from "../../lib/format.ts";

interface CommandsProps {
  executions: Execution[];
  validations: Validation[];
  evidence: Evidence | null;
}

/**
 * Lists executions with their logs, then validations without an execution. The log that is expanded by default is that
 * of a running command, or else of a failing check, or else the last one.
 */
export function Commands({ executions, validations, evidence }: CommandsProps): VNode {
  const failingCommand = evidence?.checks.find(({ status }) => status === "failed")?.command;
  const defaultOpenId = executions.find(({ status }) => status === "running")?.id ??
    validations.findLast(({ command, status }) => command === failingCommand && status === "failed")?.execution_id ??
    executions.at(-1)?.id;
  const reported = validations.filter(({ execution_id }) => !execution_id);
  const count = executions.length + reported.length;
  return (
    <Section title="Commands" count={count}>
      {count === 0 ? <p class="muted">No command has been run through Istok in this run.</p> : (
        <Card>
          {executions.map((execution) => (
            <Disclosure
              key={execution.id}
              id={getShortId(execution.id)}
              defaultOpenIds={[getShortId(defaultOpenId!)]}
              summary={
                <ExecutionSummary
                  execution={execution}
                  validation={validations.find(({ execution_id }) => execution_id === execution.id)}
                />
              }
            >
              <LogView execution={execution} />
            </Disclosure>
          ))}
          {reported.map(({ id, status, command, summary }) => (
            <Row key={id}>
              <StatusIcon appearance={RESULTS[status]} />
              <span class="grow">
                <code>{command}</code> {summary}
              </span>
              <Badge title="Istok did not run it, so it is no proof">Reported</Badge>
            </Row>
          ))}
        </Card>
      )}
    </Section>
  );
}

function ExecutionSummary({ execution, validation }: { execution: Execution; validation?: Validation }): VNode {
  const { command, status, exit_code, started_at, ended_at } = execution;
  const appearance = RESULTS[validation?.dismissed_reason ? "dismissed" : validation?.status ?? status];
  const detail = validation?.dismissed_reason ?? validation?.summary ??
    (exit_code ? `exit ${exit_code}` : appearance.label);
  return (
    <>
      <StatusIcon appearance={appearance} />
      <CommandLine command={command} note={detail} />
      <Cell alignEnd>
        <Elapsed from={started_at} to={ended_at} />
      </Cell>
    </>
  );
}
