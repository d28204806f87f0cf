import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { createLazyModuleHook } from "../use_module.ts";
import { Button } from "../button.tsx";
import "./markdown.css";

const PREVIEW_LENGTH = 4000;

const useRenderer = createLazyModuleHook(() => import("./render.tsx"));

/** Renders text as Markdown. Falls back to plain text while the parser loads and if parsing fails. */
export function Markdown({ text }: { text: string }): VNode {
  const renderer = useRenderer();
  const nodes = useMemo(() => renderer?.renderMarkdown(text), [renderer, text]);
  return <div class="markdown">{nodes ?? <PlainText text={text} />}</div>;
}

/** Displays the first PREVIEW_LENGTH characters until expanded, since layout of a huge paragraph takes seconds. */
function PlainText({ text }: { text: string }): VNode {
  const [length, setLength] = useState(PREVIEW_LENGTH);
  return (
    <>
      <p class="verbatim">{text.slice(0, length)}</p>
      {text.length > length && <Button label="Show all" onClick={() => setLength(Infinity)} />}
    </>
  );
}
