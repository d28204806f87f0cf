import { STOP_WORDS } from "../../../text/stop_words.ts";
import { splitQueryWords, stemWord, tokenizeRun } from "../../../text/tokenizer.ts";
import { WORD_RUN } from "../../../text/words.ts";
import { hashTerm } from "../../index/record/terms.ts";
import type { Trait } from "../scoring/weights.ts";
import { type FileKind, parseRequestedKinds } from "./file_kind.ts";
import {
  classifyLines,
  extractMessages,
  extractSpellings,
  type LineKind,
  stripBoilerplate,
  truncateBody,
} from "./query_text.ts";

/** Terms that describe a task's action, and so rarely identify the relevant files. */
const GENERIC_TERMS: ReadonlySet<string> = new Set(
  `add address allow apply avoid better break broken bump case cause certain change chore clarify cleanup commit
  consistent correct crash due during enable ensure error example exist explicit fail failure feat feature following get
  give handle happen help implement improve incorrect introduce keep let logic longer make mention minor missing move
  need new note old possible potential prevent previous proper provide reduce redundant refactor related remove result
  return set simplify small specific specify suggest support take try tweak typo unnecessary unused update version want
  way within without wrong`.split(/\s+/).map(stemWord),
);

/** In a title, the word after one of these often names the component to change: "Crash in the parser". */
const PREPOSITIONS: ReadonlySet<string> = new Set(["in", "for", "of", "on", "to", "from"]);

export interface QueryTerm {
  text: string;
  /** A query word that produced this term. */
  word: string;
  traits: Partial<Record<Trait, number>>;
  /** The occurrence counts by trait: in the title and the prose, and in code. */
  mentions: Record<"repeated" | "repeatedInCode", number>;
}

export interface Query {
  title: string;
  /** The title and the description, including links and boilerplate. */
  text: string;
  terms: QueryTerm[];
  /** The term codes of each line, tokenized like a file. The title is first. */
  lines: number[][];
  /** The term codes of each quoted message. */
  messages: number[][];
  /** Words that are written as identifiers. */
  names: string[];
  /** Messages and code as they are written, with case and punctuation: `Pool.close`, `--dry-run`. */
  spellings: string[];
  requestedKinds: FileKind[];
}

/** The `leading` trait decays to 1/e at this word position. */
const LEADING_WORDS = 50;
const MAX_SPELLED_MESSAGES = 8;
const IDENTIFIER = /[\p{L}_$][\p{L}\d_$]*/gu;

export function parseQuery(title: string, fullBody: string): Query {
  const body = truncateBody(fullBody);
  const cleanedBody = stripBoilerplate(body);
  const lines = [...classifyLines(title, cleanedBody)];
  const text = `${title}\n${body}`;
  const messages = extractMessages(text);
  const discriminativeTerms = extractTerms(lines, isDiscriminative);
  const terms = discriminativeTerms.size > 0 ? discriminativeTerms : extractTerms(lines, () => true);
  return {
    title,
    text,
    terms: [...terms.values()],
    messages: messages.map(computeTermCodes),
    lines: lines.map(([line]) => computeTermCodes(line)),
    names: extractIdentifiers(text),
    spellings: [...new Set(messages.slice(0, MAX_SPELLED_MESSAGES)), ...extractSpellings(`${title}\n${cleanedBody}`)],
    requestedKinds: parseRequestedKinds(title),
  };
}

export function computeTermCodes(text: string): number[] {
  return (text.match(WORD_RUN) ?? []).flatMap(tokenizeRun).map(hashTerm);
}

function isDiscriminative(word: string): boolean {
  return !STOP_WORDS.has(word) && !/^([a-z]|\d{1,2})$/.test(word);
}

function extractTerms(lines: [string, LineKind][], isIncluded: (word: string) => boolean): Map<string, QueryTerm> {
  const terms = new Map<string, QueryTerm>();
  let position = 0;

  function addTerm(word: string, kind: LineKind, form: "full" | "fragment" | "joined"): QueryTerm {
    const text = stemWord(word);
    const term = terms.getOrInsertComputed(text, () => ({
      text,
      word,
      mentions: { repeated: 0, repeatedInCode: 0 },
      traits: {
        generic: Number(GENERIC_TERMS.has(text)),
        leading: Math.exp(-position / LEADING_WORDS),
        fragment: Number(form === "fragment"),
        joined: Number(form === "joined"),
      },
    }));
    const { traits } = term;
    if (form === "full") traits.fragment = traits.joined = 0;

    if (kind === "title") Object.assign(traits, { inTitle: 1, opening: traits.opening ?? Number(position === 0) });
    const countTrait = kind === "code" ? "repeatedInCode" : "repeated";
    if (kind !== "frame") traits[countTrait] = Math.log1p(term.mentions[countTrait] += form === "full" ? 1 : 0.5);
    return term;
  }

  for (const [line, kind] of lines) {
    let previous = "";
    for (const { full: fullWord, parts } of splitQueryWords(line)) {
      if (isIncluded(fullWord)) {
        const added = [
          addTerm(fullWord, kind, "full"),
          ...parts.filter(isIncluded).map((part) => addTerm(part, kind, "fragment")),
        ];
        if (parts.length > 0) added[0].traits.compound = 1;
        if (kind === "title" && PREPOSITIONS.has(previous)) {
          for (const { traits } of added) traits.afterPreposition = 1;
        }
        // Prose says "change stream" where code says `ChangeStream`.
        const isProse = kind === "title" || kind === "prose";
        if (previous && isIncluded(previous) && isProse) addTerm(previous + fullWord, kind, "joined");
      }
      previous = fullWord;
      position++;
    }
  }
  return terms;
}

function extractIdentifiers(text: string): string[] {
  const names = new Set<string>();
  for (const { 0: name, index } of text.matchAll(IDENTIFIER)) {
    const before = text.slice(Math.max(0, index - 2), index);
    const isMarked = /[.`]$/.test(before) || /[(`]/.test(text.charAt(index + name.length));
    const isCapitalized = /[a-z,] /.test(before) && /^[A-Z]/.test(name);
    if (isMarked || isCapitalized || isCompound(name)) names.add(name);
  }
  return [...names];
}

export function isCompound(name: string): boolean {
  return /[a-z\d][A-Z]|[A-Z]{2}[a-z]|[^_]_[^_]/.test(name);
}
