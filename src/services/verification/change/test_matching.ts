import { formatTestName, type LocatedTest, type TestInventory } from "./test_inventory.ts";
import {
  computeContainment,
  computeSimilarity,
  computeTokenKey,
  listTokenTexts,
  normalizeTokens,
  type Renames,
  toBigrams,
} from "./token_sequences.ts";

/** Relates the tests in the old versions of the changed files to those in the new versions. */
export interface TestMatching {
  /** Maps each old test to the new test that it became, through any edit, rename or move. */
  successors: Map<LocatedTest, LocatedTest>;
  /** The old tests whose content is gone. */
  deletedTests: LocatedTest[];
  /** The new tests without a predecessor. */
  addedTests: LocatedTest[];
  /** addedTests, and the new tests whose tokens differ from their predecessor's. */
  changedTests: LocatedTest[];
}

/** The thresholds above which a test with a new name and an edited body is the same test. */
const MIN_BODY_SIMILARITY = 0.5;
const MIN_NAME_SIMILARITY = 0.5;
const MIN_LITERAL_CONTAINMENT = 0.8;
const MIN_DISTINCTIVE_LITERAL_LENGTH = 24;
/** The thresholds above which a test was merged into other tests or into a table. */
const MIN_MERGED_LITERAL_CONTAINMENT = 0.6;
const MIN_MERGED_WORD_CONTAINMENT = 0.6;
/** Bounds the quadratic similarity search: each old test is compared with this many new tests. */
const MAX_SIMILARITY_CANDIDATES = 500;

export function matchTests(before: TestInventory, after: TestInventory, renames: Renames): TestMatching {
  const keys = new Map([
    ...before.tests.map((test) => [test, computeTokenKey(test.tokens)] as const),
    ...after.tests.map((test) => [test, computeTokenKey(test.tokens, renames)] as const),
  ]);
  const successors = new Map<LocatedTest, LocatedTest>();
  const unmatched = new Set(after.tests);
  const listUnmatchedOldTests = (): LocatedTest[] => before.tests.filter((test) => !successors.has(test));
  const link = (oldTest: LocatedTest, newTest: LocatedTest | undefined): void => {
    if (newTest && unmatched.delete(newTest)) successors.set(oldTest, newTest);
  };
  const identities: ((test: LocatedTest) => unknown[])[] = [
    (test) => [test.path, formatTestName(test), keys.get(test)],
    (test) => [test.name, keys.get(test)],
    (test) => [keys.get(test)],
    (test) => [test.path, formatTestName(test)],
    (test) => [test.path, test.name],
  ];
  for (const getIdentity of identities) {
    const candidates = Map.groupBy(unmatched, (test) => getIdentity(test).join("\0"));
    for (const test of listUnmatchedOldTests()) link(test, candidates.get(getIdentity(test).join("\0"))?.shift());
  }
  const candidates = [...unmatched].slice(0, MAX_SIMILARITY_CANDIDATES).map((test) => computeFeatures(test, renames));
  const pairs = listUnmatchedOldTests().map((test) => computeFeatures(test)).flatMap((features) =>
    candidates.map((candidate) => ({ features, candidate, score: scoreSuccessor(features, candidate) }))
      .filter(({ score }) => score > 0)
  );
  for (const { features, candidate } of pairs.sort((a, b) => b.score - a.score)) {
    if (!successors.has(features.test)) link(features.test, candidate.test);
  }

  const editedTests = [...successors].filter(([a, b]) => keys.get(a) !== keys.get(b)).map(([, test]) => test);
  const changedTests = [...unmatched, ...editedTests];
  const isMerged = createMergeDetector(before, after, changedTests, renames);
  const newKeys = new Set(after.tests.filter(({ isSkipped }) => !isSkipped).map((test) => keys.get(test)));
  const deletedTests = listUnmatchedOldTests().filter((test) =>
    !newKeys.has(keys.get(test)) && !isMerged(test) &&
    !(test.isWholeFile && after.tests.some(({ path }) => path === test.path))
  );
  return { successors, deletedTests, addedTests: [...unmatched], changedTests };
}

interface Features {
  test: LocatedTest;
  nameWords: Set<string>;
  bigrams: Set<string>;
  literals: Set<string>;
}

function computeFeatures(test: LocatedTest, renames?: Renames): Features {
  const nameWords = test.name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return {
    test,
    nameWords: new Set(nameWords).difference(new Set(["test", "should"])),
    bigrams: toBigrams(normalizeTokens(test.tokens, renames)),
    literals: new Set(listTokenTexts(test.tokens, "literal")),
  };
}

/** Returns 0 unless candidate resembles the old test in its body, and also in its name or its values. */
function scoreSuccessor(old: Features, candidate: Features): number {
  const body = computeSimilarity(old.bigrams, candidate.bigrams);
  const name = computeSimilarity(old.nameWords, candidate.nameWords);
  const keepsValues = old.literals.size > 0
    ? computeContainment(old.literals, candidate.literals) >= MIN_LITERAL_CONTAINMENT
    : computeContainment(old.bigrams, candidate.bigrams) >= MIN_LITERAL_CONTAINMENT;
  // A fix can invert the name and the expected result of the test for one input.
  const keepsInput = old.literals.intersection(candidate.literals).values().some((text) =>
    text.length >= MIN_DISTINCTIVE_LITERAL_LENGTH
  );
  const isMatch = old.test.name === candidate.test.name ||
    (body >= MIN_BODY_SIMILARITY && (name >= MIN_NAME_SIMILARITY || keepsValues || keepsInput));
  return isMatch ? body + name : 0;
}

/** Returns a predicate that tests whether the values and calls of an old test reappear in new test code. */
function createMergeDetector(
  before: TestInventory,
  after: TestInventory,
  changedTests: LocatedTest[],
  renames: Renames,
): (test: LocatedTest) => boolean {
  const changedSupport = [...after.supportTokens].filter(([path, tokens]) =>
    computeTokenKey(tokens, renames) !== computeTokenKey(before.supportTokens.get(path) ?? [])
  ).flatMap(([, tokens]) => tokens);
  const tokens = [
    ...changedTests.filter(({ isSkipped }) => !isSkipped).flatMap(({ tokens }) => tokens),
    ...changedSupport,
  ];
  const literalPairs = toBigrams(listTokenTexts(tokens, "literal"));
  const words = new Set(normalizeTokens(tokens, renames));
  return (test) => {
    const ownPairs = toBigrams(listTokenTexts(test.tokens, "literal"));
    return ownPairs.size > 0 && computeContainment(ownPairs, literalPairs) >= MIN_MERGED_LITERAL_CONTAINMENT &&
      computeContainment(new Set(listTokenTexts(test.tokens, "word")), words) >= MIN_MERGED_WORD_CONTAINMENT;
  };
}
