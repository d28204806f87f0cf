import type { ComponentChildren, VNode } from "preact";
import { formatCount } from "../lib/format.ts";
import "./section.css";

interface SectionProps {
  title: string;
  count?: number;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Section({ title, count, action, children }: SectionProps): VNode {
  return (
    <section class="section stack" aria-label={title}>
      <div class="inline">
        <h2>{title}</h2>
        <span class="muted grow">{!!count && formatCount(count)}</span>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Card({ children }: { children: ComponentChildren }): VNode {
  return <div class="card">{children}</div>;
}

/** A list of names and values. Falsy values other than 0 are omitted. */
export function PropertyList({ properties }: { properties: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="property-list">
      {Object.entries(properties).filter(([, value]) => value || value === 0).map(([name, value]) => (
        <div key={name}>
          <dt class="muted">{name}</dt>
          <dd class="inline wrap">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
