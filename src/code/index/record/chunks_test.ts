import assert from "node:assert/strict";
import { parseOutline } from "../../languages/parse_outline.ts";
import { splitIntoChunks } from "./chunks.ts";

async function describeChunks(lines: string[], language?: "typescript") {
  const { definitions } = await parseOutline(language, lines.join("\n"));
  return splitIntoChunks(lines, definitions).map(({ lineStart, symbol }) => `${lineStart} ${symbol}`.trim());
}

Deno.test("chunks are split at definitions and include the preceding comment", async () => {
  const source = [
    'import { a } from "../a.ts";',
    "",
    "export class Pool {",
    "  size = 1;",
    "  /** Closes it. */",
    "  close() {",
    "    function inner() {",
    "    }",
    "  }",
    "}",
    "",
    "// Opens one.",
    "function open() {}",
  ];
  assert.deepEqual(await describeChunks(source, "typescript"), ["1", "3 Pool", "5 Pool.close", "12 open"]);
});

Deno.test("a long range is split at a blank line, or else at the maximum chunk length", async () => {
  const buildLines = (count: number) => Array(count).fill("text");
  assert.deepEqual(await describeChunks([...buildLines(39), "", ...buildLines(70)]), ["1", "41", "91"]);
});

Deno.test("text without definitions is split at its headings", async () => {
  const body = ["", "text", "text", ""];
  assert.deepEqual(await describeChunks(["# Shop", ...body, "## Install", ...body, "```sh", "# a comment", "```"]), [
    "1",
    "6",
  ]);
});
