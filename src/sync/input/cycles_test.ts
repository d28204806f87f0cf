import assert from "node:assert/strict";
import * as fc from "fast-check";
import { findCycleClosingLinks } from "./cycles.ts";

function isReachable(links, start, target) {
  const seen = new Set([start]);
  for (const node of seen) for (const { from, to } of links) if (from === node) seen.add(to);
  return seen.has(target);
}

Deno.test("accepted links are acyclic, and only links on a cycle are rejected", async () => {
  const link = fc.record({ from: fc.constantFrom(..."abcdefg"), to: fc.constantFrom(..."abcdefg") });
  const property = fc.property(fc.array(link), fc.array(link), (candidates, requested) => {
    const existing = candidates.filter(({ from, to }) => from < to);
    const rejected = findCycleClosingLinks(existing, requested);
    const accepted = [...existing, ...requested.filter((link) => !rejected.has(link))];
    assert.ok(accepted.every(({ from, to }) => !isReachable(accepted, to, from)));
    for (const link of rejected) {
      assert.ok(requested.includes(link) && isReachable([...existing, ...requested], link.to, link.from));
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 3000 });
});

Deno.test("exactly one link of a long cycle is rejected", () => {
  const cycle = Array.from({ length: 50_000 }, (_, index) => ({ from: `${index}`, to: `${(index + 1) % 50_000}` }));
  assert.equal(findCycleClosingLinks([], cycle).size, 1);
});
