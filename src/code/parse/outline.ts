export const SYMBOL_KINDS = [
  "function",
  "method",
  "class",
  "struct",
  "interface",
  "type",
  "enum",
  "constant",
  "variable",
  "field",
  "module",
] as const;
export type SymbolKind = typeof SYMBOL_KINDS[number];

/** One definition in a file. Line numbers are 1-based and inclusive. */
export interface Definition {
  name: string;
  kind: SymbolKind;
  lineStart: number;
  lineEnd: number;
  /** The index in `definitions` of the enclosing definition, or -1 at the top level. */
  parent: number;
  exported: boolean;
}

/** The result of parsing one file. It depends only on the content, so checkouts with the same content share it. */
export interface Outline {
  /** In source order; each definition precedes those that it encloses. */
  definitions: Definition[];
  /** Why the outline is empty (`timeout`, `parser_failed`) or may be incomplete (`syntax_errors`). */
  problem?: "timeout" | "parser_failed" | "syntax_errors";
  /** The code graph data in its serialized form, which is also the cheapest to pass between threads. */
  packed?: PackedFacts;
}

export interface PackedFacts {
  symbols: string;
  links: string;
  references: string;
  definedNames: string;
  usedNames: string;
}
