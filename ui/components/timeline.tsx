import type { ComponentChildren, VNode } from "preact";
import type { Appearance } from "./appearance.ts";
import { Time } from "./time.tsx";
import "./timeline.css";

export function Timeline({ children }: { children: ComponentChildren }): VNode {
  return <ol class="timeline">{children}</ol>;
}

interface TimelineItemProps {
  appearance: Pick<Appearance, "icon" | "tone">;
  summary: ComponentChildren;
  at: string;
  children?: ComponentChildren;
}

export function TimelineItem({ appearance: { icon: Icon, tone }, summary, at, children }: TimelineItemProps): VNode {
  return (
    <li>
      <span class="timeline-mark" data-tone={tone}>
        <Icon />
      </span>
      <div class="stack grow">
        <p class="muted">
          {summary} · <Time at={at} />
        </p>
        {children}
      </div>
    </li>
  );
}
