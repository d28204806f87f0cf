import assert from "node:assert/strict";
import * as fc from "fast-check";
import { buildSearchText } from "../../../text/tokenizer.ts";
import { FREQUENCIES, hashTerm, LINE_BREAK } from "./terms.ts";
import { buildTextRecord } from "./text_record.ts";

function assertAgreesWithTokenizer(text: string) {
  const lines = text.split("\n").map((line) => buildSearchText(line).split(" ").filter(Boolean));
  const { termSequence, columns } = buildTextRecord(text, undefined);
  assert.deepEqual([...termSequence], lines.flatMap((terms) => [LINE_BREAK, ...terms.map(hashTerm)]).slice(1));
  const expected = [...Map.groupBy(lines.flat(), (term) => term)]
    .map(([term, occurrences]) => `${term} ${FREQUENCIES.findLast((bucket) => bucket <= occurrences.length)}`);
  const stored = columns.flatMap((terms, index) =>
    terms.split(" ").filter(Boolean).map((term) => `${term} ${FREQUENCIES[index]}`)
  );
  assert.deepEqual(stored.sort(), expected.sort());
}

Deno.test("a record has the tokenizer's terms, line by line, and their frequencies", async () => {
  const piece = fc.oneof(
    fc.constantFrom("readFile", "read", "\n", " ", "__", "_", "IDs", "X2", "x".repeat(40), "缓存"),
    fc.string({ unit: "binary" }),
  );
  const text = fc.array(piece, { maxLength: 200, size: "max" }).map((pieces) => pieces.join(""));
  await fc.assert(fc.property(text, assertAgreesWithTokenizer), { seed: 4, numRuns: 100 });
});

Deno.test("a record matches the tokenizer after the vocabulary's hash table grows", () => {
  assertAgreesWithTokenizer(Array.from({ length: 40_000 }, (_, index) => `name${index} again`).join("\n"));
});
