/** The code that separates two lines in a term sequence. */
export const LINE_BREAK = 0;

/** Returns the FNV-1a hash of `text` as a signed 32-bit integer. */
export function computeFnvHash(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

/** A 16-bit hash of a term, never `LINE_BREAK`. */
export function hashTerm(term: string): number {
  return (computeFnvHash(term) >>> 0) % 0xffff + 1;
}

export const DEFINITION_MARK = "§";
const ESCAPES = Array.from({ length: 128 }, (_, code) => escapeCode(code));

/** Returns the term that marks a definition of `name`. It encodes case and punctuation; no word tokenizes to it. */
export function toDefinitionTerm(name: string): string {
  let [term, copiedLength] = [DEFINITION_MARK, 0];
  for (let index = 0; index < name.length; index++) {
    const code = name.charCodeAt(index);
    const isLowercaseOrDigit = (code >= 97 && code <= 122) || (code >= 48 && code <= 57);
    if (isLowercaseOrDigit) continue;
    term += name.slice(copiedLength, index) + (ESCAPES[code] ?? escapeCode(code));
    copiedLength = index + 1;
  }
  return term + name.slice(copiedLength);
}

function escapeCode(code: number): string {
  return `·${code.toString(36)}`;
}

/** A term's frequency in a file is rounded down to one of these buckets. Each has a column in the index. */
export const FREQUENCIES = [1, 2, 3, 4, 6, 9, 14, 22, 40, 100];
