import assert from "node:assert/strict";
import * as fc from "fast-check";
import { getByteLength } from "../text/format.ts";
import { renderSnapshot } from "./snapshot.ts";
import { PLAIN_STYLE } from "./style.ts";

Deno.test("renderSnapshot for a model names every record and snippet within maxBytes", async () => {
  const sizes = fc.array(fc.nat(3000), { maxLength: 5 });
  const property = fc.property(
    sizes,
    sizes,
    fc.integer({ min: 3000, max: 18_000 }),
    (bodySizes, snippetSizes, maxBytes) => {
      const records = bodySizes.map((size, index) => ({
        id: `rule-00${index}`,
        kind: "note",
        title: "T",
        body: "я".repeat(size),
      }));
      const retrieval = snippetSizes.map((size, index) => (
        { path: `file${index}.ts`, line_start: 1, line_end: 1, snippet: "x".repeat(size), reasons: [] }
      ));
      const snapshot = { records, retrieval, files: [], knowledge: [], left_out: [], left_out_total: 0 };
      const text = renderSnapshot(snapshot, { ...PLAIN_STYLE, reader: "model" }, maxBytes);
      assert.ok(getByteLength(text) <= maxBytes);
      for (const name of [...records.map(({ id }) => id), ...retrieval.map(({ path }) => path)]) {
        assert.ok(text.includes(name));
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 200 });
});
