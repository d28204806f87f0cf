import { LINE_BREAK } from "../../index/record/terms.ts";
import type { FoundTerm } from "./lookup.ts";
import type { RankedFile } from "./rank.ts";

const termIndexCache = new WeakMap<FoundTerm[], Int16Array>();

/** Calls `visit` for each occurrence of one of `terms` in `file`, in order, except on the lines that `isComment` flags. */
export function forEachTermInCode(
  { layout: { termSequence }, termPositions: { frequencies } }: RankedFile,
  terms: FoundTerm[],
  isComment: boolean[],
  visit: (term: number, line: number) => void,
): void {
  const termByCode = termIndexCache.getOrInsertComputed(terms, indexTermsByCode);
  for (let index = 0, line = 1; index < termSequence.length; index++) {
    const term = termByCode[termSequence[index]];
    if (termSequence[index] === LINE_BREAK) line++;
    else if (term >= 0 && frequencies[term] > 0 && !isComment[line - 1]) visit(term, line);
  }
}

function indexTermsByCode(terms: FoundTerm[]): Int16Array {
  const termByCode = new Int16Array(0x10000).fill(-1);
  for (let term = terms.length - 1; term >= 0; term--) termByCode[terms[term].code] = term;
  return termByCode;
}
