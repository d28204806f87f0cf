import { findPartitionPoint } from "../../base/binary_search.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";

export interface Range {
  start: number;
  end: number;
}

export interface Token extends Range {
  /** `word` is an identifier or a keyword. The text of a string literal is normalized to double quotes. */
  kind: "word" | "literal" | "operator";
  text: string;
}

export interface TokenizedFile {
  /** Excludes comments and docstrings. */
  tokens: Token[];
  comments: string[];
}

const COMMENT_TYPE = /comment$/;
const STRING_TYPE = /string|^(?:char|rune|character)_literal$|^regex$|^heredoc_body$|^jsx_text$/;
const TOKEN_PATTERN = /(\d[\w.]*|(?:true|false|True|False|null|nil|None|undefined)\b)|([\p{L}_$][\p{L}\p{N}_$]*)|\S/gu;

/** Splits text into tokens without a grammar, so comments and strings are not recognized. offset is its position. */
export function tokenizeText(text: string, offset: number = 0): Token[] {
  return Array.from(text.matchAll(TOKEN_PATTERN), ({ 0: text, 1: literal, 2: word, index }) => ({
    kind: literal ? "literal" : word ? "word" : "operator",
    text,
    start: offset + index,
    end: offset + index + text.length,
  }));
}

/** Splits the source of root into tokens. If isIndentationSignificant is true, the end of each block is a token. */
export function tokenizeTree(root: SyntaxNode, isIndentationSignificant: boolean): TokenizedFile {
  const { source } = root;
  const tokens: Token[] = [];
  const comments: string[] = [];
  let offset = 0;
  const readCodeUntil = (end: number): void => {
    for (const token of tokenizeText(source.slice(offset, end), offset)) tokens.push(token);
    offset = Math.max(offset, end);
  };
  const blockEnds: number[] = [];
  const closeBlocksUntil = (position: number): void => {
    while (blockEnds.length > 0 && blockEnds.at(-1)! <= position) {
      const end = blockEnds.pop()!;
      readCodeUntil(end);
      tokens.push({ kind: "operator", text: "}", start: offset - 1, end: offset });
    }
  };
  for (let node: SyntaxNode | undefined = root; node;) {
    closeBlocksUntil(node.start);
    const isComment: boolean = COMMENT_TYPE.test(node.type) || (isIndentationSignificant && isDocstring(node));
    const isAtomic: boolean = isComment || STRING_TYPE.test(node.type);
    if (isAtomic) {
      const { start, end, text } = node;
      readCodeUntil(start);
      if (isComment) comments.push(text);
      else tokens.push({ kind: "literal", text: text.replace(/^(['`])([^]*)\1$/, '"$2"'), start, end });
      offset = end;
    } else if (isIndentationSignificant && node.type === "block") blockEnds.push(node.end);
    node = node.getNextInPreorder(root, !isAtomic);
  }
  closeBlocksUntil(Infinity);
  readCodeUntil(source.length);
  return { tokens, comments };
}

/** Returns the tokens that start within range and within none of excludedRanges. tokens must be in source order. */
export function selectTokens(tokens: Token[], range: Range, excludedRanges: Range[] = []): Token[] {
  const findIndex = (offset: number): number => findPartitionPoint(tokens, ({ start }) => start < offset);
  const segments: Token[][] = [];
  let offset = range.start;
  for (const { start, end } of excludedRanges.toSorted((a, b) => a.start - b.start)) {
    if (start > offset) segments.push(tokens.slice(findIndex(offset), findIndex(Math.min(start, range.end))));
    offset = Math.max(offset, end);
  }
  return [...segments, tokens.slice(findIndex(offset), findIndex(range.end))].flat();
}

function isDocstring({ type, firstChild }: SyntaxNode): boolean {
  return type === "expression_statement" && firstChild?.type === "string" && !firstChild.nextSibling;
}
