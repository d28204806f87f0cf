import { splitQueryWords, stemWord, tokenizeRun } from "../../../text/tokenizer.ts";
import { WORD_RUN } from "../../../text/words.ts";

/** One component of a path. */
export interface Segment {
  /** The component in lower case. */
  text: string;
  /** The component's terms. The last is the term for all its words concatenated. */
  terms: string[];
  /** The component's words, unstemmed. */
  words: string[];
}

const DIRECTORY_MODULE = /\/(index|__init__|mod)$/;

export function splitModulePath(path: string): string[] {
  return path.replace(/(?<=[^/])\.[^./]*$/, "").replace(DIRECTORY_MODULE, "").split("/");
}

/** Returns the segments of `path` in import form: no extension, and `a/index.ts` is `a`. */
export function parseSegments(path: string, cache: Map<string, Segment>): Segment[] {
  return splitModulePath(path).map((text) => cache.getOrInsertComputed(text, parseSegment));
}

function parseSegment(text: string): Segment {
  const words = splitQueryWords(text).flatMap(({ full: fullWord, parts }) => parts.length > 0 ? parts : [fullWord]);
  const terms = (text.match(WORD_RUN) ?? []).flatMap(tokenizeRun);
  return { text: text.toLowerCase(), terms: [...terms, stemWord(words.join(""))], words };
}
