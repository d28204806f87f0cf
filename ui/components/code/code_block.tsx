import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { createLazyModuleHook } from "../use_module.ts";
import "./code_block.css";

export type Highlighter = typeof import("./highlight.tsx");

export const useHighlighter = createLazyModuleHook<Highlighter>(() => import("./highlight.tsx"));

interface CodeBlockProps {
  code: string;
  /** A language name or a file extension. */
  language?: string;
  /** The number of the first line. Line numbers are displayed only if it is set. */
  firstLine?: number;
}

export function CodeBlock({ code, language = "", firstLine }: CodeBlockProps): VNode {
  const highlighter = useHighlighter();
  const nodes = useMemo(() => highlighter?.highlightCode(code, language), [highlighter, code, language]);
  return (
    <div class="code-block" tabIndex={0}>
      {firstLine && (
        <pre
          class="line-numbers"
          aria-hidden="true"
        >{code.split("\n").map((_, index) => firstLine + index).join("\n")}</pre>
      )}
      <pre><code>{nodes ?? code}</code></pre>
    </div>
  );
}
