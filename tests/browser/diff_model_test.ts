import assert from "node:assert/strict";
import { createPatch } from "diff";
import * as fc from "fast-check";
import { parseHunks } from "../../src/text/hunks.ts";
import * as highlighter from "../../ui/components/code/highlight.tsx";
import { FileModel } from "../../ui/pages/review/diff/file_model.ts";
import { computeLineTokens } from "../../ui/pages/review/diff/line_tokens.ts";

const LINE_TEXTS = [
  "",
  "const a = 1;",
  "const a = `x",
  "/* b",
  "c */ f(a, 2)",
  "-- d",
  "++ e",
  "@@ -1 +1 @@",
  "é 😀\r",
];
const lineText = fc.constantFrom(...LINE_TEXTS);
/** Each element is the old and the new lines of one part of a file. */
const fileParts = fc.array(
  fc.oneof(
    fc.array(lineText, { maxLength: 12, size: "max" }).map((lines) => [lines, lines]),
    fc.tuple(fc.array(lineText, { maxLength: 3 }), fc.array(lineText, { maxLength: 3 })),
  ),
);

Deno.test("an expanded diff has every line of both files with its number and text, in both layouts", async () => {
  await fc.assert(
    fc.property(fileParts, (parts) => {
      const [before, after] = [0, 1].map((side) => parts.flatMap((part) => part[side]));
      const [beforeText, afterText] = [before, after].map((lines) => lines.map((line) => `${line}\n`).join(""));
      fc.pre(beforeText !== afterText);
      const patch = createPatch("a.ts", beforeText, afterText, "", "", { context: 3 });
      const file = new FileModel({ path: "a.ts", hunks: parseHunks(patch) }, { fileLines: after, gaps: "all" });
      for (const [column, side, expectedLines] of [[0, "old", before], [1, "new", after]]) {
        const expected = expectedLines.map((text, index) => [index + 1, text]);
        const describeLine = (line) => [
          line[side],
          computeLineTokens(file, line, highlighter).map(({ text }) => text).join(""),
        ];
        assert.deepEqual(file.lines.filter((line) => line[side]).map(describeLine), expected);
        assert.deepEqual(file.getRows("split").flatMap(({ cells }) => cells[column] ?? []).map(describeLine), expected);
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});
