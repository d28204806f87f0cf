import assert from "node:assert/strict";
import { computeScores } from "./metrics.ts";
import { fitWeights } from "./model.ts";
import { fitTermWeights } from "./term_model.ts";

Deno.test("fitWeights recovers the log-odds of the labels from any initial weights", () => {
  const buildChoice = (
    signal,
    share,
  ) => [{ signals: { [signal]: 1, given: 1 }, label: share }, { signals: {}, label: 1 - share }];
  for (const initialWeight of [0, 5, -5]) {
    const weights = fitWeights(Array(100).fill([buildChoice("a", 0.9), buildChoice("b", 0.2)]).flat(), {
      initialWeights: { a: initialWeight, b: initialWeight },
      fixedWeights: { given: 1 },
      regularization: 1e-3,
    });
    assert.deepEqual(
      [weights.a.toFixed(2), weights.b.toFixed(2)],
      [Math.log(9) - 1, Math.log(1 / 4) - 1].map((x) => x.toFixed(2)),
    );
  }
});

Deno.test("Acc@k needs every gold file, and LineHit needs one changed line", () => {
  const passages = [{ path: "a", line_start: 3, line_end: 5 }];
  const scoreGold = (gold) => Object.values(computeScores({ files: ["a", "b"], passages, bytes: 7 }, gold));
  assert.deepEqual(scoreGold({ a: [5] }), [100, 100, 100, 7]);
  assert.deepEqual(scoreGold({ a: [6], b: [4] }), [0, 100, 0, 7]);
  assert.deepEqual(scoreGold({ a: [3], c: [1] }), [0, 0, 100, 7]);
});

Deno.test("fitTermWeights recovers the ratio of two terms' weights", () => {
  // The first file has the term with the trait, the second the other term, and the third neither.
  const odds = [Math.exp(3), Math.exp(1), 1];
  const files = odds.map((value, term) => ({
    signals: {},
    termMatches: term < 2 ? { text: [[term, 1]] } : {},
    label: value / (odds[0] + odds[1] + odds[2]),
  }));
  const { termInText } = fitTermWeights(
    Array(100).fill({ terms: [{ inTitle: 1 }, {}], files }),
    { termInText: { inTitle: 0 }, termInPath: {} },
    { initialWeights: {}, regularization: 1e-3 },
  );
  assert.equal(termInText.inTitle.toFixed(2), Math.log(3).toFixed(2));
});
