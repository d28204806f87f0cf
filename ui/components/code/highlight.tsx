import { createLowlight } from "lowlight";
import type { ComponentChildren } from "preact";
import { GRAMMARS } from "./grammars.ts";

const lowlight = createLowlight(GRAMMARS);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export function highlightCode(code: string, language: string): ComponentChildren {
  return lowlight.registered(language) ? lowlight.highlight(language, code).children.map(renderNode) : code;
}

export interface Token {
  text: string;
  className?: string;
}

/** Highlights `lines` as one text, and returns the tokens of each line. */
export function highlightLines(lines: string[], language: string): Token[][] {
  if (!lowlight.registered(language)) return lines.map((text) => [{ text }]);
  const tokenLines: Token[][] = [[]];
  const visitNode = (node: Node, className?: string): void => {
    if (node.type === "element") {
      for (const child of node.children) visitNode(child, (node.properties.className as string[]).join(" "));
    } else if (node.type === "text") {
      for (const [index, text] of node.value.split("\n").entries()) {
        if (index > 0) tokenLines.push([]);
        if (text) tokenLines.at(-1)!.push({ text, className });
      }
    }
  };
  for (const node of lowlight.highlight(language, lines.join("\n")).children) visitNode(node);
  return tokenLines;
}

function renderNode(node: Node): ComponentChildren {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return <span class={(node.properties.className as string[]).join(" ")}>{node.children.map(renderNode)}</span>;
}
