import type { VNode } from "preact";
import type { EventKind, TaskEvent } from "../../../src/domain/task/events.ts";
import { Changes } from "../../components/changes.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Timeline, TimelineItem } from "../../components/timeline.tsx";
import { describeEvent } from "./events.ts";
import { CommentCard } from "./line_comment.tsx";

/** The event kinds whose body is a message to readers instead of the reason for a change. */
const MESSAGE_KINDS: EventKind[] = ["comment", "progress", "handoff", "completed"];

export function History({ events }: { events: TaskEvent[] }): VNode {
  return <Timeline>{events.map((event) => <EventItem key={event.id} event={event} />)}</Timeline>;
}

function EventItem({ event }: { event: TaskEvent }): VNode {
  const { kind, actor_name, body, data, created_at } = event;
  const appearance = describeEvent(event);
  return (
    <TimelineItem
      appearance={appearance}
      at={created_at}
      summary={
        <>
          <b>{actor_name}</b> {appearance.label}
        </>
      }
    >
      {data.command
        ? (
          <p>
            <code>{data.command}</code>
            <br />
            <span class="muted">{body}</span>
          </p>
        )
        : body && (
          <div class={MESSAGE_KINDS.includes(kind) ? "card padded" : undefined}>
            <Markdown text={body} />
          </div>
        )}
      {data.comments?.map((comment, index) => <CommentCard key={index} comment={comment} hasQuote />)}
      {data.changes && <Changes changes={data.changes} />}
    </TimelineItem>
  );
}
