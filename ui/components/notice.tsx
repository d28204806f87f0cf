import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Tone } from "./appearance.ts";
import { describeError, type FieldLabels } from "./hint.tsx";
import "./notice.css";

const ICONS: Partial<Record<Tone, LucideIcon>> = { good: CircleCheck, warning: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone: Tone;
  title: ComponentChildren;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ tone, title, action, children }: NoticeProps): VNode {
  const Icon = ICONS[tone] ?? Info;
  return (
    <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div class="grow">
        <strong>{title}</strong>
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

export function ErrorNotice({ error, labels }: { error: Error; labels?: FieldLabels }): VNode {
  const { message, hint } = describeError(error, labels);
  return <Notice tone="bad" title={message}>{hint}</Notice>;
}
