import type { VNode } from "preact";
import type { Snippet } from "../../../src/code/ranking/snippets/results.ts";
import { buildGraphLink } from "../../lib/links.ts";
import { Row } from "../row.tsx";
import { CodeBlock } from "./code_block.tsx";
import "./snippets.css";

/** Code snippets with their ranking reasons. Each heading links to the graph of the symbol or file. */
export function Snippets({ project, snippets }: { project: string; snippets: Snippet[] }): VNode {
  return (
    <>
      {snippets.map(({ path, line_start, symbol, snippet, reasons }) => (
        <article key={`${path}:${line_start}`} class="snippet card">
          <Row href={buildGraphLink(project, symbol ? `${path}:${symbol}` : path)}>
            <code class="truncate">{path}</code>
            <code class="toned truncate" data-tone="violet">{symbol}</code>
            <span class="reasons muted truncate" title={reasons.join("\n")}>{reasons.join(" · ")}</span>
          </Row>
          <CodeBlock code={snippet.trimEnd()} language={path.split(".").pop()} firstLine={line_start} />
        </article>
      ))}
    </>
  );
}
