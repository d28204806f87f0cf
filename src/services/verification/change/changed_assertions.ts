import type { ChangedAssertion } from "../../../domain/verification/verification.ts";
import { truncateToLine } from "../../../text/format.ts";
import { maskSecrets } from "../../../text/masking.ts";
import { formatTestName, type LocatedAssertion, type TestInventory } from "./test_inventory.ts";
import type { TestMatching } from "./test_matching.ts";
import { computeSimilarity, computeTokenKey, normalizeTokens, type Renames, subtractByKey } from "./token_sequences.ts";

const MAX_LISTED_ASSERTIONS = 100;
const MAX_ASSERTION_BYTES = 300;
const MIN_REPLACEMENT_SIMILARITY = 0.4;

/** Returns the old assertions that no changed file has any longer, each with its replacement in the same test. */
export function listChangedAssertions(
  before: TestInventory,
  after: TestInventory,
  { successors }: TestMatching,
  renames: Renames,
): ChangedAssertion[] {
  const newAssertions = new Set(after.assertions);
  const getKey = (assertion: LocatedAssertion): string =>
    computeTokenKey(assertion.tokens, newAssertions.has(assertion) ? renames : undefined);
  // Equal assertions cancel within a test first, so that the report names the test that lost one.
  const testIndexes = new Map(after.tests.map((test, index) => [test, index]));
  const getKeyInTest = (assertion: LocatedAssertion): string => {
    const { test, path } = assertion;
    return `${test ? testIndexes.get(successors.get(test) ?? test) : path} ${getKey(assertion)}`;
  };
  const removedFromTests = subtractByKey(before.assertions, after.assertions, getKeyInTest);
  const addedToTests = subtractByKey(after.assertions, before.assertions, getKeyInTest);
  const added = new Set(subtractByKey(addedToTests, removedFromTests, getKey));

  return subtractByKey(removedFromTests, addedToTests, getKey).slice(0, MAX_LISTED_ASSERTIONS).map((assertion) => {
    const { path, test, source, start } = assertion;
    const texts = new Set(normalizeTokens(assertion.tokens));
    const [replacement] = [...added]
      .filter((other) => test ? other.test && other.test === successors.get(test) : other.path === path)
      .map((other) => ({ other, score: computeSimilarity(texts, new Set(normalizeTokens(other.tokens, renames))) }))
      .filter(({ score }) => score >= MIN_REPLACEMENT_SIMILARITY)
      .sort((a, b) => b.score - a.score);
    added.delete(replacement?.other);
    return {
      file: path,
      test: test && !test.isWholeFile ? maskSecrets(formatTestName(test)) : null,
      line: source.slice(0, start).split("\n").length,
      before: formatAssertion(assertion),
      after: replacement ? formatAssertion(replacement.other) : null,
    };
  });
}

function formatAssertion({ source, start, end }: LocatedAssertion): string {
  return truncateToLine(maskSecrets(source.slice(start, end)), MAX_ASSERTION_BYTES);
}
