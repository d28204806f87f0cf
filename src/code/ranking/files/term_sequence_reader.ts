import { LINE_BREAK } from "../../index/record/terms.ts";
import type { Layout } from "../../index/record/text_record.ts";
import type { Query } from "../query/query.ts";
import { saturateFrequency } from "../scoring/math.ts";
import type { FoundTerm } from "./lookup.ts";

/** The positions of a query's terms in one file. */
export interface TermPositions {
  /** Occurrence counts by term index. */
  frequencies: Uint32Array;
  chunkScores: Float32Array;
  chunkTerms: { chunk: number; term: number; count: number }[];
  /** By line number: the total weight of the distinct terms on the line. */
  lineScores: Float32Array;
  /** For each pair of terms adjacent in the query, how often it is adjacent in the file. */
  pairs: Map<number, number>;
  /** Maps each sequence of `PHRASE_TERMS` terms shared with the query to a line that contains it. */
  phrases: Map<number, number>;
}

const PHRASE_TERMS = 4;
const TYPICAL_CHUNK_TERMS = 150;
/** Values of `#slots`: ABSENT is a code not in the query; UNWEIGHTED is a query word that is not in `terms`. */
const [ABSENT, UNWEIGHTED, FIRST_TERM] = [0, 1, 2];

/** Scans files' term sequences for one query, at a few nanoseconds per term. */
export class TermSequenceReader {
  readonly #slots = new Uint8Array(0x10000);
  readonly #weights: number[];
  /** By pair: 2 when it is in the title, 1 when it is in the description. */
  readonly pairWeights: Uint8Array;
  readonly #phrases = new Set<number>();
  /** The phrases of the messages that the query quotes. */
  readonly messagePhrases = new Set<number>();

  constructor(terms: FoundTerm[], { lines: queryLines, messages }: Query) {
    this.#weights = terms.map((term) => term.textWeight);
    this.pairWeights = new Uint8Array(terms.length ** 2);
    for (const codes of queryLines) for (const code of codes) this.#slots[code] = UNWEIGHTED;
    for (let term = terms.length - 1; term >= 0; term--) this.#slots[terms[term].code] = FIRST_TERM + term;
    queryLines.forEach((codes, line) => {
      const termIndexes = codes.map((code) => this.#slots[code] - FIRST_TERM);
      for (let index = 1; index < codes.length; index++) {
        if (termIndexes[index - 1] >= 0 && termIndexes[index] >= 0 && termIndexes[index - 1] !== termIndexes[index]) {
          this.pairWeights[termIndexes[index - 1] * terms.length + termIndexes[index]] ||= line === 0 ? 2 : 1;
        }
        if (index + 1 < PHRASE_TERMS) continue;
        const weightedTerms = termIndexes.slice(index + 1 - PHRASE_TERMS, index + 1).filter((term) => term >= 0);
        if (weightedTerms.length >= 2) this.#phrases.add(hashPhrase(codes, index));
      }
    });
    for (const codes of messages) {
      for (let index = PHRASE_TERMS - 1; index < codes.length; index++) {
        this.messagePhrases.add(hashPhrase(codes, index));
      }
    }
  }

  /** `present` flags the terms that the file contains, since the codes of different terms can collide. */
  read({ termSequence, chunkStarts }: Layout, lineCount: number, present: Uint8Array): TermPositions {
    const [slots, weights, pairWeights] = [this.#slots, this.#weights, this.pairWeights];
    const termCount = weights.length;
    const termPositions: TermPositions = {
      frequencies: new Uint32Array(termCount),
      chunkScores: new Float32Array(chunkStarts.length),
      chunkTerms: [],
      lineScores: new Float32Array(lineCount + 2),
      pairs: new Map(),
      phrases: new Map(),
    };
    const { frequencies, chunkScores, chunkTerms, lineScores, pairs, phrases } = termPositions;
    const inChunk = new Uint32Array(termCount);
    const lastLine = new Uint32Array(termCount);
    let [index, line, runLength] = [0, 1, 0];
    for (let chunk = 0; chunk < chunkStarts.length; chunk++) {
      const start = index;
      const nextStart = chunk + 1 < chunkStarts.length ? chunkStarts[chunk + 1] : lineCount + 2;
      for (; index < termSequence.length && line < nextStart; index++) {
        const code = termSequence[index];
        if (slots[code] === ABSENT) {
          if (code === LINE_BREAK) line++;
          runLength = 0;
          continue;
        }
        if (++runLength >= PHRASE_TERMS && this.#phrases.has(hashPhrase(termSequence, index))) {
          phrases.set(hashPhrase(termSequence, index), line);
        }
        const term = slots[code] - FIRST_TERM;
        if (term < 0 || !present[term]) continue;
        inChunk[term]++;
        if (lastLine[term] !== line) lineScores[line] += weights[term];
        lastLine[term] = line;
        for (let previousIndex = Math.max(0, index - 2); previousIndex < index; previousIndex++) {
          const pair = (slots[termSequence[previousIndex]] - FIRST_TERM) * termCount + term;
          if (pair >= 0 && pairWeights[pair]) pairs.set(pair, (pairs.get(pair) ?? 0) + 1);
        }
      }
      const length = (1 + (index - start) / TYPICAL_CHUNK_TERMS) / 2;
      for (let term = 0; term < termCount; term++) {
        if (inChunk[term] === 0) continue;
        chunkScores[chunk] += weights[term] * saturateFrequency(inChunk[term], 1.2, length);
        chunkTerms.push({ chunk, term, count: inChunk[term] });
        frequencies[term] += inChunk[term];
        inChunk[term] = 0;
      }
    }
    return termPositions;
  }
}

/** Returns a small-integer hash of the phrase that ends at index `end`. */
function hashPhrase(codes: ArrayLike<number>, end: number): number {
  let hash = 0;
  for (let index = end + 1 - PHRASE_TERMS; index <= end; index++) hash = Math.imul(hash ^ codes[index], 0x9e3779b1);
  return hash >> 2;
}
