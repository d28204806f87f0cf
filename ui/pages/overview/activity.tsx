import type { VNode } from "preact";
import { useQuery } from "../../api/use_query.ts";
import { Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Timeline, TimelineItem } from "../../components/timeline.tsx";
import { buildTaskLink } from "../../lib/links.ts";
import { describeEvent } from "../../domain/task/events.ts";

export function RecentActivity(): VNode {
  return (
    <Section title="Recent activity">
      <Loaded query={useQuery("activity", { limit: 14 })}>
        {({ events }) =>
          events.length === 0 ? <p class="muted">What people and agents do to tasks will show here.</p> : (
            <Timeline>
              {events.map((event) => {
                const appearance = describeEvent(event);
                return (
                  <TimelineItem
                    key={event.id}
                    appearance={appearance}
                    at={event.created_at}
                    summary={`${event.actor_name} ${appearance.label}`}
                  >
                    <a class="link truncate" href={buildTaskLink(event.project_id, event.task_number)}>
                      {event.task_title}
                    </a>
                  </TimelineItem>
                );
              })}
            </Timeline>
          )}
      </Loaded>
    </Section>
  );
}
