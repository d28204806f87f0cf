import type { ComponentChildren, VNode } from "preact";
import { computeHue } from "../lib/format.ts";
import type { Appearance, Tone } from "./appearance.ts";
import "./badge.css";

export function Badge(
  { tone = "muted", title, children }: { tone?: Tone; title?: string; children: ComponentChildren },
): VNode {
  return <span class="badge" data-tone={tone} title={title}>{children}</span>;
}

export function StatusBadge(
  { appearance: { icon: Icon, tone, label }, title }: { appearance: Appearance; title?: string },
): VNode {
  return (
    <Badge tone={tone} title={title}>
      <Icon />
      {label}
    </Badge>
  );
}

export function StatusIcon({ appearance: { icon: Icon, tone, label } }: { appearance: Appearance }): VNode {
  return (
    <span class="status-icon" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  );
}

export function Labels({ names, maxCount = Infinity }: { names: string[]; maxCount?: number }): VNode {
  return (
    <>
      {names.slice(0, maxCount).map((name) => (
        <span key={name} class="label truncate" style={{ "--hue": computeHue(name) }}>{name}</span>
      ))}
      {names.length > maxCount && (
        <span class="muted" title={names.slice(maxCount).join(", ")}>+{names.length - maxCount}</span>
      )}
    </>
  );
}
