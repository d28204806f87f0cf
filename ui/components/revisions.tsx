import { History } from "lucide-preact";
import type { VNode } from "preact";
import type { Revision } from "../../src/domain/entries/history.ts";
import { Button } from "./button.tsx";
import { Changes } from "./changes.tsx";
import { Section } from "./section.tsx";
import { Timeline, TimelineItem } from "./timeline.tsx";

export const HISTORY_PAGE_SIZE = 50;

/** The history of a record or a knowledge item. */
export function Revisions({ history, onShowEarlier }: { history: Revision[]; onShowEarlier(): void }): VNode {
  const isTruncated = history[0]?.revision > 1;
  return (
    <Section title="History" action={isTruncated && <Button label="Show earlier" onClick={onShowEarlier} />}>
      <Timeline>
        {history.map(({ id, action, actor_name, note, changes, created_at }) => (
          <TimelineItem
            key={id}
            appearance={{ icon: History, tone: "muted" }}
            at={created_at}
            summary={
              <>
                <b>{actor_name}</b> {action === "conflict" ? "imported an edit that conflicts" : `${action} it`}
              </>
            }
          >
            {note && <p class="verbatim">{note}</p>}
            {(action === "updated" || action === "conflict") && <Changes changes={changes} />}
          </TimelineItem>
        ))}
      </Timeline>
    </Section>
  );
}
