import { getGraph } from "../../graph/graph.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { getSubjectName } from "../files/file_table.ts";
import type { RankedFile } from "../files/rank.ts";
import { loadSource } from "../files/source.ts";
import { computeMax, sumBy } from "../scoring/math.ts";
import { computeWeightedSum, WEIGHTS } from "../scoring/weights.ts";
import type { Passage } from "../snippets/passages.ts";
import type { TaskFile, TaskRanking } from "./rank_files.ts";
import type { CodeUnit } from "./rank_functions.ts";

/** The first line of a test. Its name is in the first group that matches. */
const TEST_START = new RegExp(
  [
    /(?:Deno\.|t\.)?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?:"([^"]+)"|'([^']+)'|`([^`]+)`)/,
    /(?:(?:async|public|static|void|def|func|function) )+([Tt]est\w*)/,
    /(?:#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\]|TEST(?:_[FP]|_CASE)?\()/,
  ].map(({ source }) => `^\\s*${source}`).join("|"),
);
const FUNCTION_NAME = /\b(?:fn|void|fun|func|Task) (\w+)/;
const MAX_TEST_FILES = 6;
const MAX_TEST_LINES = 200;
const UNIT_COUNT = 5;

interface TestCase {
  name: string;
  lineStart: number;
  lineEnd: number;
}

/** Returns the existing test that is closest to the task and to its most probable code, if any file has tests. */
export function findNearestTest(index: CheckoutIndex, ranking: TaskRanking, units: CodeUnit[]): Passage | undefined {
  const topUnits = units.slice(0, UNIT_COUNT);
  const totalProbability = sumBy(topUnits, ({ probability }) => probability);
  const computeCallShare = (lines: string[]): number => {
    const words = new Set(lines.join("\n").match(/[\w$]+/g));
    return sumBy(
      topUnits,
      ({ passage: { symbol }, probability }) =>
        Number(words.has(symbol.split(".").at(-1)!)) * probability / totalProbability,
    );
  };
  let nearest: { passage: Passage; score: number } | undefined;
  for (const [file, fileScore] of listTestFiles(index, ranking)) {
    const { lines } = loadSource(index, file.entry.file);
    const testCases = listTestCases(lines);
    const matches = testCases.map(({ lineStart, lineEnd }) => {
      const lineScores = file.termPositions.lineScores.subarray(lineStart, lineEnd + 1);
      return lineScores[0] + computeMax(lineScores) + sumBy(lineScores, Number) / (lineScores.length + 5);
    });
    const maxMatch = computeMax(matches) || 1;
    testCases.forEach(({ name, lineStart, lineEnd }, position) => {
      const score = fileScore + computeWeightedSum(WEIGHTS.nearestTest, {
        match: matches[position] / maxMatch,
        callsLikelyCode: computeCallShare(lines.slice(lineStart - 1, lineEnd)),
      });
      if (nearest && score <= nearest.score) return;
      const focus = { line: lineStart, reason: "nearest test" };
      const passage = {
        file,
        chunk: 0,
        lineStart,
        lineEnd,
        symbol: name,
        relevance: 1,
        frame: -1,
        isQuoted: false,
        focus,
      };
      nearest = { passage, score };
    });
  }
  return nearest?.passage;
}

/** Returns the files most likely to hold the nearest test, with their scores. */
function listTestFiles(index: CheckoutIndex, { files, tests, testCoChange }: TaskRanking): [RankedFile, number][] {
  const likelyFiles = files.slice(0, UNIT_COUNT);
  const computeShare = (isRelated: (file: TaskFile) => boolean): number =>
    sumBy(likelyFiles, (file) => isRelated(file) ? file.probability : 0);
  const bestScore = tests[0]?.score ?? 0;
  const scoreFile = (test: RankedFile): number =>
    computeWeightedSum(WEIGHTS.nearestTest, {
      text: test.score - bestScore,
      sameName: computeShare((file) => getSubjectName(file.entry) === getSubjectName(test.entry)),
      coChange: testCoChange[test.fileIndex],
    });
  // Rust keeps unit tests in the file that they test.
  const inlineTests = likelyFiles.filter(({ entry }) => entry.kind === "source" && entry.file.language === "rust");
  return [...tests, ...inlineTests.map((file) => ({ ...file, score: bestScore }))]
    .filter(({ entry }) => entry.file.language).map((test): [RankedFile, number] => [test, scoreFile(test)])
    .sort(([, a], [, b]) => b - a).slice(0, MAX_TEST_FILES)
    .map(([test, score]) => {
      const imports = getGraph(index).listImports(test.entry.file.path);
      const importShare = computeShare(({ entry }) => imports.includes(entry.file.path) || entry === test.entry);
      return [test, score + WEIGHTS.nearestTest.imports * importShare];
    });
}

/** Finds tests by their first line and indentation: the index has no callbacks, and a claim must not wait for a parse. */
function listTestCases(lines: string[]): TestCase[] {
  return lines.flatMap((line, start): TestCase[] => {
    const match = TEST_START.exec(line);
    if (!match) return [];
    const ownName = match.slice(1).find(Boolean);
    const signatureOffset = ownName ? 0 : lines.slice(start, start + 5).findIndex((text) => FUNCTION_NAME.test(text));
    const signature = start + Math.max(0, signatureOffset);
    const name = ownName ?? FUNCTION_NAME.exec(lines[signature])?.[1] ?? line.trim();
    return [{ name, lineStart: start + 1, lineEnd: findBlockEnd(lines, signature) + 1 }];
  });
}

/** Returns the index of the last line of the block that `lines[start]` opens. */
function findBlockEnd(lines: string[], start: number): number {
  const indentation = lines[start].search(/\S/);
  let end = start;
  for (let next = start + 1; next < Math.min(lines.length, start + MAX_TEST_LINES); next++) {
    const depth = lines[next].search(/\S/);
    if (depth < 0) continue;
    const isDelimiter = depth === indentation && /^(?:[{})\]]|end\b)/.test(lines[next].trim());
    if (depth <= indentation && !isDelimiter) break;
    end = next;
  }
  return end;
}
