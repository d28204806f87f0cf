import Anser from "anser";
import type { ComponentChildren, CSSProperties, VNode } from "preact";

/** The OKLCH lightness below which text is illegible on the log's dark background. */
const MIN_LIGHTNESS = 0.68;

/** Renders line with its ANSI styles, and marks the ranges in boundaries, which alternates starts and ends. */
export function renderAnsiLine(line: string, boundaries: number[]): VNode[] {
  const spans = Anser.ansiToJson(line, { use_classes: true, remove_empty: true });
  const plainText = spans.map(({ content }) => content).join("");
  let start = 0;
  return spans.map((span, key) => (
    <span
      key={key}
      class={span.decorations.map((name) => `ansi-${name}`).join(" ")}
      style={getColorStyle(span)}
    >
      {renderMatches(plainText, start, start += span.content.length, boundaries)}
    </span>
  ));
}

/** Marks the matches within start..end, since a match can cross spans. */
function renderMatches(plainText: string, start: number, end: number, boundaries: number[]): ComponentChildren {
  const offsets = [start, ...boundaries.map((boundary) => Math.min(end, Math.max(start, boundary))), end];
  return offsets.slice(1).map((offset, index) => {
    const text = plainText.slice(offsets[index], offset);
    return text && index % 2 ? <mark key={index}>{text}</mark> : text;
  });
}

function getColorStyle({ fg, fg_truecolor, bg, bg_truecolor }: Anser.AnserJsonEntry): CSSProperties {
  const color = fg && toCssColor(fg, fg_truecolor);
  const background = bg && toCssColor(bg, bg_truecolor);
  return {
    color: color?.startsWith("rgb") ? `oklch(from ${color} max(l, ${MIN_LIGHTNESS}) c h)` : color,
    background: background && `color-mix(in srgb, ${background} 25%, transparent)`,
  };
}

/** Returns a CSS color. The 16 named colors map to style sheet variables, which are chosen for contrast. */
function toCssColor(name: string, trueColor: string): string {
  const paletteIndex = /^ansi-palette-(\d+)$/.exec(name)?.[1];
  const rgb = paletteIndex
    ? Anser.ansiToJson(`\x1b[38;5;${paletteIndex}m `).at(-1)!.fg
    : name === "ansi-truecolor" && trueColor;
  return rgb ? `rgb(${rgb})` : `var(--${name.replace("bright-", "")})`;
}
