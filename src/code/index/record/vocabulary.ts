import { stemWord, tokenizeRun } from "../../../text/tokenizer.ts";
import { MAX_WORD_LENGTH, WORD_RUN } from "../../../text/words.ts";
import { hashTerm, LINE_BREAK } from "./terms.ts";

/** The terms of one text. The arrays are valid until the next call of `Vocabulary.read`. */
export interface TextTerms {
  /** The code of every term in order, with `LINE_BREAK` between lines. */
  codes: Uint16Array;
  /** The IDs of the distinct terms, and how often each occurs. */
  termIds: Int32Array;
  counts: Int32Array;
}

const INITIAL_SLOT_COUNT = 1 << 14;
/** A slot has the two hashes of a run and where its terms start and end in `#runTerms`, or those of a term and its ID. */
const SLOT_SIZE = 4;
const [NEWLINE, UNDERSCORE] = [10, 95];
/** The initial hashes of runs and of terms differ, so that they share one table. */
const [RUN_SEED, TERM_SEED] = [0x811c9dc5 | 0, 0x2545f491];
/** By UTF-8 byte. */
const IS_IN_RUN = Uint8Array.from({ length: 256 }, (_, code) => String.fromCharCode(code).search(WORD_RUN) + 1);
const MAX_UTF8_BYTES_PER_CHARACTER = 3;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/**
 * Assigns IDs to terms. This runs on every indexed byte, and a project's files share most words, so each run of word
 * characters is tokenized once and then looked up by a 64-bit hash, without allocating a string.
 */
export class Vocabulary {
  /** Terms by ID. 0 is not an ID. */
  readonly terms: string[] = [""];
  /** The number of runs and terms. */
  size = 0;
  #slots = new Int32Array(INITIAL_SLOT_COUNT * SLOT_SIZE);
  /** The term IDs of all runs. */
  #runTerms = new Int32Array(INITIAL_SLOT_COUNT);
  #runTermCount = 1;
  /** For each term ID, its code and then its count in the current text. */
  #termData = new Int32Array(INITIAL_SLOT_COUNT);
  #codes = new Uint16Array(0);
  #distinctIds = new Int32Array(0);
  /** The current text, its UTF-8 bytes, and whether their offsets are equal. */
  #text = "";
  #bytes = new Uint8Array(0);
  #isAscii = true;

  read(text: string): TextTerms {
    // The line break ends the last run.
    const bytes = this.#bytes = ensureLength(this.#bytes, text.length * MAX_UTF8_BYTES_PER_CHARACTER + 1);
    const { written: byteCount } = encoder.encodeInto(text, bytes);
    bytes[byteCount] = NEWLINE;
    [this.#text, this.#isAscii] = [text, byteCount === text.length];
    const [codeCount, distinctCount] = this.#readRuns(bytes, byteCount);
    const termIds = this.#distinctIds.subarray(0, distinctCount);
    const counts = termIds.map((termId) => this.#termData[2 * termId + 1]);
    for (const termId of termIds) this.#termData[2 * termId + 1] = 0;
    return { codes: this.#codes.subarray(0, codeCount), termIds, counts };
  }

  /** Forgets all runs and terms, but keeps the memory for them. */
  clear(): void {
    this.#slots.fill(0);
    [this.size, this.terms.length, this.#runTermCount] = [0, 1, 1];
  }

  #readRuns(bytes: Uint8Array, byteCount: number): [codeCount: number, distinctCount: number] {
    let [slots, runTerms, termData] = [this.#slots, this.#runTerms, this.#termData];
    let codes = this.#codes = ensureLength(this.#codes, byteCount + 1);
    let distinctIds = this.#distinctIds = ensureLength(this.#distinctIds, this.terms.length);
    let [codeCount, distinctCount] = [0, 0];
    for (let offset = 0; offset < byteCount;) {
      let code = bytes[offset];
      if (IS_IN_RUN[code] === 0) {
        if (code === NEWLINE) codes[codeCount++] = LINE_BREAK;
        offset++;
        continue;
      }
      const start = offset;
      let firstHash = RUN_SEED;
      let secondHash = 0;
      do {
        firstHash = updateFirstHash(firstHash, code);
        secondHash = updateSecondHash(secondHash, code);
        code = bytes[++offset];
      } while (IS_IN_RUN[code] !== 0);
      let slot = findSlot(slots, firstHash, secondHash);
      if (slots[slot + 2] === 0) {
        slot = this.#insertRun(start, offset, firstHash, secondHash);
        slots = this.#slots;
        runTerms = this.#runTerms;
        termData = this.#termData;
        distinctIds = this.#distinctIds = ensureLength(distinctIds, this.terms.length);
      }
      const to = slots[slot + 3];
      let from = slots[slot + 2];
      // Keeps room for one code for each remaining byte, which is all that line breaks can add.
      const minLength = codeCount + to - from + byteCount - offset;
      if (minLength > codes.length) codes = this.#codes = ensureLength(codes, minLength);
      for (; from < to; from++) {
        const termId = runTerms[from];
        codes[codeCount++] = termData[2 * termId];
        if (termData[2 * termId + 1]++ === 0) distinctIds[distinctCount++] = termId;
      }
    }
    return [codeCount, distinctCount];
  }

  #insertRun(start: number, end: number, firstHash: number, secondHash: number): number {
    const termIds = this.#tokenizeSnakeCase(start, end) ??
      tokenizeRun(this.#copyText(start, end)).map((term) => this.#getTermId(term));
    const from = this.#runTermCount;
    const runTerms = this.#runTerms = ensureLength(this.#runTerms, from + termIds.length);
    for (const termId of termIds) runTerms[this.#runTermCount++] = termId;
    return this.#insertSlot(firstHash, secondHash, from, this.#runTermCount);
  }

  /**
   * Most new runs consist of known pieces between underscores, whose terms are looked up instead of computed. Returns
   * undefined for a run that has no underscore or is not ASCII.
   */
  #tokenizeSnakeCase(runStart: number, runEnd: number): number[] | undefined {
    const bytes = this.#bytes;
    let underscoreCount = 0;
    for (let offset = runStart; offset < runEnd; offset++) {
      if (bytes[offset] >= 128) return undefined;
      if (bytes[offset] === UNDERSCORE) underscoreCount++;
    }
    if (underscoreCount === 0) return undefined;
    const termIds = [0];
    const lowercaseCodes: number[] = [];
    for (let start = runStart, end = runStart; start < runEnd; start = ++end) {
      let firstHash = RUN_SEED;
      let secondHash = 0;
      for (; end < runEnd && bytes[end] !== UNDERSCORE; end++) {
        firstHash = updateFirstHash(firstHash, bytes[end]);
        secondHash = updateSecondHash(secondHash, bytes[end]);
        // This bit is set in digits and lowercase letters.
        if (lowercaseCodes.length < MAX_WORD_LENGTH) lowercaseCodes.push(bytes[end] | 0x20);
      }
      if (end === start) continue;
      let slot = findSlot(this.#slots, firstHash, secondHash);
      if (this.#slots[slot + 2] === 0) slot = this.#insertRun(start, end, firstHash, secondHash);
      const from = this.#slots[slot + 2];
      const to = this.#slots[slot + 3];
      // The terms of a piece with several parts start with their concatenation.
      for (let index = to - from > 1 ? from + 1 : from; index < to; index++) termIds.push(this.#runTerms[index]);
    }
    if (termIds.length <= 2) return termIds.slice(1);
    termIds[0] = this.#getTermId(stemWord(String.fromCharCode(...lowercaseCodes)));
    return termIds;
  }

  #copyText(start: number, end: number): string {
    // A sliced string would retain the entire text; concatenation forces a copy.
    return this.#isAscii
      ? ` ${this.#text.slice(start, end)}`.slice(1)
      : decoder.decode(this.#bytes.subarray(start, end));
  }

  #getTermId(term: string): number {
    let firstHash = TERM_SEED;
    let secondHash = TERM_SEED;
    for (let offset = 0; offset < term.length; offset++) {
      firstHash = updateFirstHash(firstHash, term.charCodeAt(offset));
      secondHash = updateSecondHash(secondHash, term.charCodeAt(offset));
    }
    const knownId = this.#slots[findSlot(this.#slots, firstHash, secondHash) + 2];
    if (knownId !== 0) return knownId;
    const termId = this.terms.push(term) - 1;
    this.#insertSlot(firstHash, secondHash, termId, 0);
    this.#termData = ensureLength(this.#termData, 2 * this.terms.length);
    this.#termData[2 * termId] = hashTerm(term);
    return termId;
  }

  #insertSlot(firstHash: number, secondHash: number, from: number, to: number): number {
    if (++this.size * SLOT_SIZE * 2 > this.#slots.length) this.#growSlots();
    const slots = this.#slots;
    const slot = findSlot(slots, firstHash, secondHash);
    slots[slot] = firstHash;
    slots[slot + 1] = secondHash;
    slots[slot + 2] = from;
    slots[slot + 3] = to;
    return slot;
  }

  #growSlots(): void {
    const [old, slots] = [this.#slots, new Int32Array(this.#slots.length * 2)];
    for (let from = 0; from < old.length; from += SLOT_SIZE) {
      if (old[from + 2] === 0) continue;
      const to = findSlot(slots, old[from], old[from + 1]);
      for (let field = 0; field < SLOT_SIZE; field++) slots[to + field] = old[from + field];
    }
    this.#slots = slots;
  }
}

/** Returns `array`, or a longer copy of it if it has fewer than `minLength` elements. */
function ensureLength<Numbers extends Uint8Array | Uint16Array | Int32Array>(
  array: Numbers,
  minLength: number,
): Numbers {
  if (array.length >= minLength) return array;
  const copy = new (array.constructor as new (length: number) => Numbers)(2 * minLength);
  copy.set(array);
  return copy;
}

function updateFirstHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

function updateSecondHash(hash: number, code: number): number {
  return Math.imul(hash + code | 0, 0x9e3779b1) ^ hash >>> 15;
}

/** Returns the slot with `firstHash` and `secondHash`, or the empty slot in which to insert them. */
function findSlot(slots: Int32Array, firstHash: number, secondHash: number): number {
  const mask = slots.length - SLOT_SIZE;
  let slot = (firstHash ^ secondHash >>> 8) & mask;
  while (slots[slot + 2] !== 0 && (slots[slot] !== firstHash || slots[slot + 1] !== secondHash)) {
    slot = (slot + SLOT_SIZE) & mask;
  }
  return slot;
}
