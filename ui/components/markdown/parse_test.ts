import assert from "node:assert/strict";
import { parseMarkdown } from "./parse.ts";

Deno.test("parseMarkdown rejects a long text only if it would take quadratic time", () => {
  const paragraph = "Some **bold** text, `code` and a [link](https://example.com). ".repeat(10);
  assert.equal(parseMarkdown(`${paragraph}\n\n`.repeat(100)).filter(({ type }) => type === "paragraph").length, 100);
  assert.throws(() => parseMarkdown("[a](".repeat(16_000)), RangeError);
});
