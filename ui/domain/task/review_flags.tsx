import type { VNode } from "preact";
import type { REVIEW_FLAGS, ReviewFlag } from "../../../src/domain/review/flags.ts";
import { Badge } from "../../components/badge.tsx";
import { toSentenceCase } from "../../lib/format.ts";

const MIN_HIGH_RISK = 60;

export function ReviewFlagBadges(
  { flags, definitions }: { flags: ReviewFlag[]; definitions: typeof REVIEW_FLAGS },
): VNode {
  return (
    <>
      {flags.map((flag) => (
        <Badge key={flag} tone={definitions[flag].risk >= MIN_HIGH_RISK ? "bad" : "warning"}>
          {toSentenceCase(definitions[flag].label)}
        </Badge>
      ))}
    </>
  );
}
