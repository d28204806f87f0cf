import { CircleCheck, CircleDashed } from "lucide-preact";
import type { VNode } from "preact";
import type { Evidence } from "../../../src/domain/evidence/evidence.ts";
import type { Criterion } from "../../../src/domain/verification/criteria.ts";
import type { Verification } from "../../../src/domain/verification/verification.ts";
import { Badge, StatusBadge, StatusIcon } from "../../components/badge.tsx";
import { Hint } from "../../components/hint.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Notice } from "../../components/notice.tsx";
import { Row, ShowMore } from "../../components/row.tsx";
import { Card, Section } from "../../components/section.tsx";
import { toSentenceCase } from "../../lib/format.ts";
import { usePageLimit } from "../../lib/use_parameters.ts";
import { VERIFICATIONS } from "../appearance/task.ts";
import "./proof.css";

const TEST_PAGE_SIZE = 8;

/** Whether the tests depend on the change, what verifies each criterion, and what happened to the existing tests. */
export function ProofSections({ evidence }: { evidence: Evidence }): VNode {
  const { verification, justification, criteria = [], weakened_tests = [], changed_assertions = [] } = evidence;
  return (
    <>
      {justification && (
        <Notice tone="warning" title="Finished with a justification">
          <Markdown text={justification.text} />
          {justification.lifted.length > 0 && (
            <p>
              It lifted: <code>{justification.lifted.join(", ")}</code>
            </p>
          )}
        </Notice>
      )}
      {verification && <VerificationSection verification={verification} />}
      {weakened_tests.length > 0 && (
        <Section title="Weakened tests" count={weakened_tests.length}>
          <Card>
            {weakened_tests.map((test, index) => (
              <Row key={index}>
                <div class="proof-text grow">
                  {test.name}
                  {test.file !== test.name && <p class="muted">{test.file}</p>}
                </div>
                <Badge tone="bad">{toSentenceCase(test.kind)}</Badge>
              </Row>
            ))}
          </Card>
        </Section>
      )}
      {criteria.length > 0 && (
        <Section title="Acceptance criteria" count={criteria.length}>
          <Card>{criteria.map((criterion, index) => <CriterionRow key={index} criterion={criterion} />)}</Card>
        </Section>
      )}
      {changed_assertions.length > 0 && (
        <Section title="Changed assertions" count={changed_assertions.length}>
          <Card>
            {changed_assertions.map(({ file, line, test, before, after }, index) => (
              <Row key={index}>
                <div class="proof-text grow">
                  <p class="muted">{file}:{line}{test && ` · ${test}`}</p>
                  <code class="toned" data-tone="bad">− {before}</code>
                  {after === null ? <p>Removed</p> : <code class="toned" data-tone="good">+ {after}</code>}
                </div>
              </Row>
            ))}
          </Card>
        </Section>
      )}
    </>
  );
}

function VerificationSection({ verification: { status, tests, reason } }: { verification: Verification }): VNode {
  const { limit, showMore } = usePageLimit(TEST_PAGE_SIZE, "proof_limit");
  const isVerified = status === "fail_to_pass";
  return (
    <Section title="Verification" action={<StatusBadge appearance={VERIFICATIONS[status]} />}>
      <Card>
        <p class="row">
          {isVerified ? <strong>These fail without the change</strong> : <Hint text={reason} />}
        </p>
        {tests.slice(0, limit).map((name, index) => (
          <Row key={index}>
            <StatusIcon appearance={VERIFICATIONS[status]} />
            <span class="proof-text grow">{name}</span>
          </Row>
        ))}
        <ShowMore displayedCount={limit} total={tests.length} onClick={showMore} />
      </Card>
    </Section>
  );
}

function CriterionRow({ criterion: { text, status, by, reason } }: { criterion: Criterion }): VNode {
  const isVerified = status === "verified";
  return (
    <Row>
      <StatusIcon
        appearance={isVerified
          ? { label: "Verified", icon: CircleCheck, tone: "good" }
          : { label: "Unverified", icon: CircleDashed, tone: "warning" }}
      />
      <div class="proof-text grow">
        <Hint text={text} />
        <p class="toned" data-tone={isVerified ? "muted" : "warning"}>
          {isVerified ? `Verified by: ${by}` : reason ?? "No test or check was named for it"}
        </p>
      </div>
    </Row>
  );
}
