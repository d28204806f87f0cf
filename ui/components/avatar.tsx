import type { VNode } from "preact";
import { computeHue } from "../lib/format.ts";
import "./avatar.css";

export function Avatar({ name, square }: { name: string; square?: boolean }): VNode {
  const style = { "--hue": computeHue(name) };
  return (
    <span class={square ? "avatar square" : "avatar"} style={style} data-initial={[...name][0]} aria-hidden="true" />
  );
}

/** `machine` is set for an actor on another machine. */
export function Actor({ name, machine }: { name: string; machine?: string | null }): VNode {
  return (
    <span class="actor">
      <Avatar name={name} />
      <span class="truncate" title={machine ? `${name} on ${machine}` : undefined}>
        {name}
        {machine && <span class="muted">{` on ${machine}`}</span>}
      </span>
    </span>
  );
}
