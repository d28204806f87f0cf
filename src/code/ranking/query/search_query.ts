import { LIMITS, MIB } from "../../../base/limits.ts";
import { computeTermCodes, isCompound, parseQuery, type Query } from "./query.ts";
import { truncateBody } from "./query_text.ts";

/** Text that a search must match verbatim. */
export interface Literal {
  text: string;
  pattern: RegExp;
  /** The maximum bytes of source to scan for the literal, top-ranked files first. */
  maxScanBytes: number;
}

export interface SearchQuery extends Query {
  literals: Literal[];
  /** The identifiers as written, without their separators. */
  words: string[];
  /** True if the query is one identifier or quotation, so a file with only some of its words does not match. */
  isOneLiteral: boolean;
  /** The substring to search for if no full word matches. Undefined for a query of several unquoted words. */
  fragment: string | undefined;
}

const QUOTED = /"([^"\n]+)"|`([^`\n]+)`|“([^“”\n]+)”|(?<!\S)'([^'\n]+)'(?!\S)/g;
/** Punctuation that does not occur in prose: `a.b`, `x::y`, `--dry-run`, `C++`, `__init__`. */
const PUNCTUATED = /\w[^\w\s']+\w|^(--|[_$@])|\+\+/;
const MAX_LITERALS = 4;
const MAX_LITERAL_LENGTH = 300;
/** In a query of up to this many words, any word may be a name. A longer query may be a pasted message. */
const MAX_NAME_QUERY_WORDS = 2;
const EXPLICIT_SCAN_BYTES = 64 * MIB;
const INFERRED_SCAN_BYTES = MIB;

export function parseSearch(fullText: string): SearchQuery {
  const text = truncateBody(fullText.trim());
  const query = text.length <= LIMITS.titleCharacters ? parseQuery(text, "") : parseQuery("", text);
  const words = text.match(/[\p{L}\d_$]+/gu) ?? [];
  return {
    ...query,
    names: words.length <= MAX_NAME_QUERY_WORDS ? words : query.names,
    words,
    literals: extractLiterals(text),
    fragment: text.length > MAX_LITERAL_LENGTH ? undefined : /^"([^"\n]+)"$/.exec(text)?.[1] ?? /^\S+$/.exec(text)?.[0],
    isOneLiteral: /^"[^"]+"$/.test(text) || (words.length === 1 && isCompound(words[0])),
  };
}

/** Quoted text and pasted messages match case-insensitively; identifiers match case-sensitively. */
function extractLiterals(query: string): Literal[] {
  const quoted = [...query.matchAll(QUOTED)].map((match) => match.slice(1).find(Boolean)!.trim());
  const words = query.replace(QUOTED, " ").split(/\s+/).filter(Boolean);
  const inferred = words.length > MAX_NAME_QUERY_WORDS ? [query] : [];
  const identifiers = words.map((word) => word.replace(/\(\)|[.,;:?!]{1,3}$/g, ""))
    .filter((word) => isCompound(word) || PUNCTUATED.test(word) || (words.length === 1 && /[A-Z\d]/.test(word)));
  return [...new Set([...quoted, ...inferred, ...identifiers])].values()
    .filter((text) => text.length <= MAX_LITERAL_LENGTH && computeTermCodes(text).length > 0).take(MAX_LITERALS)
    .map((text) => ({
      text,
      pattern: buildLiteralPattern(text, identifiers.includes(text) ? "" : "i"),
      maxScanBytes: inferred.includes(text) ? INFERRED_SCAN_BYTES : EXPLICIT_SCAN_BYTES,
    })).toArray();
}

function buildLiteralPattern(text: string, flags: string): RegExp {
  const body = text.split(/\s+/).map(RegExp.escape).join("\\s+");
  return new RegExp(`${/^\w/.test(text) ? "\\b" : ""}${body}${/\w$/.test(text) ? "\\b" : ""}`, flags);
}
