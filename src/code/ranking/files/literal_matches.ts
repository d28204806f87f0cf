import { tokenizeRun } from "../../../text/tokenizer.ts";
import { WORD_RUN } from "../../../text/words.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { hasSequence } from "../../index/storage/text_storage.ts";
import { computeTermCodes, type QueryTerm } from "../query/query.ts";
import type { Literal } from "../query/search_query.ts";
import type { Candidate, CandidateSet, QueryMatches } from "./candidate_set.ts";
import { findFilesWithTerm } from "./lookup.ts";
import { loadSource } from "./source.ts";

/** Reading a file costs this many times as much as searching its term sequence. */
const READ_COST_FACTOR = 8;

/** Returns the top `limit` files that contain `literal`. Only files with a matching term sequence are read. */
export function findFilesWithLiteral(
  literal: Literal,
  index: CheckoutIndex,
  candidateSet: CandidateSet,
  limit: number,
): Candidate[] {
  const { table, terms } = candidateSet.queryMatches;
  const requiredTerms = new Set((literal.text.match(WORD_RUN) ?? []).flatMap(tokenizeRun));
  const lists = terms.filter(({ text }) => requiredTerms.has(text)).map(({ inText }) => inText);
  if (lists.length === 0) lists.push(findFilesWithTerm(index.database, table, [...requiredTerms][0]));
  const codes = Uint16Array.from(computeTermCodes(literal.text));
  const matchingFiles: Candidate[] = [];
  let remainingBytes = literal.maxScanBytes;
  for (const candidate of candidateSet.iterateCandidates(intersectLists(lists, table.files.size))) {
    const { file } = candidate.entry;
    const isPossible = hasSequence(index.database, file.contentId, codes);
    if (isPossible && loadSource(index, file).lines.some((line) => literal.pattern.test(line))) {
      matchingFiles.push(candidate);
    } else remainingBytes -= file.size * (isPossible ? READ_COST_FACTOR : 1);
    if (matchingFiles.length >= limit || remainingBytes < 0) break;
  }
  return matchingFiles;
}

/** Returns the files whose text or path has every query word. An identifier matches in full or by all its parts. */
export function findFilesWithAllWords({ query, terms, table }: QueryMatches): number[] {
  const getTermFiles = ({ text }: QueryTerm): number[] =>
    terms.filter((term) => term.text === text).flatMap(({ inText, inPaths }) => inText.concat(inPaths));
  const { parts = [], compounds = [] } = Object.groupBy(
    query.terms.filter(({ traits }) => !traits.joined),
    ({ traits }) => traits.compound ? "compounds" : "parts",
  );
  const [withParts, withCompounds] = [parts, compounds]
    .map((queryTerms) => intersectLists(queryTerms.map(getTermFiles), table.files.size));
  return intersectLists([withParts.concat(withCompounds)], table.files.size);
}

/** Returns the distinct file indexes that are in each of `lists`, or none if there is no list. */
function intersectLists(lists: number[][], fileCount: number): number[] {
  const listCounts = new Uint32Array(fileCount);
  const common: number[] = [];
  lists.forEach((list, position) => {
    for (const file of list) {
      if (listCounts[file] === position && ++listCounts[file] === lists.length) common.push(file);
    }
  });
  return common;
}
