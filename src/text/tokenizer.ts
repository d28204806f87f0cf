import { stem } from "porter2";
import { STOP_WORDS } from "./stop_words.ts";
import { splitWords, type Word, WORD_RUN } from "./words.ts";

/** The `tokenize=` option of a table filled by `buildSearchText`: FTS5 only has to split at spaces. */
export const FTS_TOKENIZER = "ascii";

/** FTS5 parses a query in superlinear time, so a query with more terms is truncated. */
const MAX_QUERY_TERMS = 1000;

/** Returns the index terms for one match of `WORD_RUN`: `readFiles` gives `readfil`, `read` and `file`. */
export function tokenizeRun(run: string): string[] {
  const terms: string[] = [];
  for (const { full, parts } of splitWords(run, true)) {
    terms.push(stemWord(full));
    for (const part of parts) terms.push(stemWord(part));
  }
  return terms;
}

export function stemWord(word: string): string {
  return word.length > 2 && word.charCodeAt(word.length - 1) < 128 ? stem(word) : word;
}

/** Returns the terms of `text`, in order and separated by spaces, for insertion into an FTS5 table. */
export function buildSearchText(text: string): string {
  const termsByRun = new Map<string, string>();
  return (text.match(WORD_RUN) ?? []).map((run) =>
    termsByRun.getOrInsertComputed(run, () => tokenizeRun(run).join(" "))
  )
    .filter(Boolean).join(" ");
}

/** Returns the words of a query in order, including stop words. */
export function splitQueryWords(text: string): Word[] {
  return (text.match(WORD_RUN) ?? []).flatMap((run) => splitWords(run, false));
}

/**
 * Returns one entry per distinct word of a query, for `buildMatchExpression`. An identifier's entry is its full term
 * followed by its parts, separated by spaces. Stop words are omitted unless there are no other words.
 */
export function extractQueryTerms(text: string): string[] {
  return [...new Set(extractContentWords(text).map(({ full, parts }) => [full, ...parts].map(stemWord).join(" ")))];
}

/** Returns the words of a query without its stop words, unless there are no other words. */
export function extractContentWords(text: string): Word[] {
  const words = [...new Set(text.match(WORD_RUN))].flatMap((run) => splitWords(run, false));
  const contentWords = words.filter(({ full }) => !STOP_WORDS.has(full));
  return contentWords.length > 0 ? contentWords : words;
}

/**
 * Builds an FTS5 query that matches all or any of `terms` (from `extractQueryTerms`). Returns undefined if `terms` is
 * empty. An identifier matches by its full term, or by all of its parts.
 */
export function buildMatchExpression(terms: string[], mode: "all" | "any"): string | undefined {
  const clauses: string[] = [];
  let remainingTerms = MAX_QUERY_TERMS;
  for (const entry of terms) {
    const [fullTerm, ...parts] = entry.split(" ", remainingTerms).map((term) => `"${term.replaceAll('"', '""')}"`);
    clauses.push(parts.length > 0 ? `(${fullTerm} OR (${parts.join(" AND ")}))` : fullTerm);
    remainingTerms -= 1 + parts.length;
    if (remainingTerms <= 0) break;
  }
  return clauses.length > 0 ? clauses.join(mode === "all" ? " AND " : " OR ") : undefined;
}

/** Builds SQL that tests whether `sqlExpression` contains `:fragment`, for unindexed punctuation or partial words. */
export function buildSubstringCondition(sqlExpression: string): string {
  return `instr(lower(${sqlExpression}), lower(trim(:fragment))) > 0`;
}
