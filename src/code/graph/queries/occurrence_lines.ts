import { type AccessPath, STEP } from "../../parse/access_path.ts";
import { TOP_LEVEL } from "../../parse/facts.ts";
import type { Graph } from "../graph.ts";
import type { GraphSymbol, SourceFile } from "../model/source_file.ts";
import { extractSymbols } from "../model/values.ts";
import { findEnclosingSymbol } from "./lookup.ts";

/**
 * `reference`: a resolved use that the result omits, such as a callback. `unresolved`: a string, member or other form in
 * a parsed file. `unparsed`: a file that has no grammar or failed to parse. `skipped`: a file that is not indexed.
 */
export type OccurrenceReason = "reference" | "unresolved" | "unparsed" | "skipped";

const COMMENT_LINE = /^\s*(?:\/\/|\/\*(?!.*\*\/\s*\S)|\*(?:\s|$)|#\s(?!\s*(?:define|if|elif)\b))/;
/** Matches the names in an import or export list. The graph follows them to their uses. */
const IMPORT_STATEMENT = new RegExp(
  `^[ \\t]*(?:${
    [
      /(?:import|export)\s+(?:type\s+)?(?:[\w$]+,\s*)?\{[\w$\s,]*\}(?:\s*from\s*["'][^"'\n]*["'])?/,
      /(?:const|let|var)\s+(?:\{[\w$\s,:]*\}|[\w$]+)\s*=\s*require\([^()\n]*\)/,
      /(?:module\.exports\s*=|export\s+default)\s*(?:\{[\w$\s,]*\}|[\w$]+(?=;|$))/,
      /import\s+(?:static\s+|\*\s+as\s+)?[\w$.]+(?:\s+from\s*["'][^"'\n]*["'])?/,
      /from\s+[\w.]+\s+import\s+(?:\([\w\s,]*\)|[\w ,]*)/,
      /use\s[\w\s:{},*\\]{1,1000};/,
      /#include\s*\S+/,
    ].map(({ source }) => source).join("|")
  })`,
  "gm",
);

function keepLineBreaks(text: string): string {
  return text.replace(/[^\n]+/g, "");
}

/** A docstring starts a file or follows a header's colon. One that contains a doctest is code, so it is kept. */
function stripDocstrings(code: string): string {
  return code.replace(
    /(^|:\n\s*)?r?"""[^]*?"""/g,
    (text, prefix) => prefix === undefined || text.includes(">>>") ? text : keepLineBreaks(text),
  );
}

/** Returns the 1-based numbers of the `lines` that match `pattern`, except comments and the imports of `file`. */
export function findMatchingLines(lines: string[], pattern: RegExp, file: SourceFile | undefined): number[] {
  let code = lines.join("\n");
  if (file?.family === "python") code = stripDocstrings(code);
  const codeLines = (file ? code.replace(IMPORT_STATEMENT, keepLineBreaks) : code).split("\n");
  return codeLines.flatMap((line, index) => pattern.test(line) && !COMMENT_LINE.test(line) ? [index + 1] : []);
}

/** Returns the reason for each of `lines` that is not a definition, a use of another symbol or, if `includesCalls`, a resolved call. */
export function classifyLines(
  graph: Graph,
  file: SourceFile,
  lines: number[],
  names: string[],
  targets: ReadonlySet<GraphSymbol>,
  includesCalls: boolean,
): Map<number, OccurrenceReason> {
  const reasons = new Map<number, OccurrenceReason>();
  if (lines.length === 0) return reasons;
  const explainedLines = new Set(file.symbols.filter(({ name }) => names.includes(name)).map(({ line }) => line));
  const referenceOwners = new Set<number>();
  file.references.findByNames(new Set(names)).forEach((group) => {
    const { accessPath } = group;
    const values = graph.resolver.resolveCallee(file, accessPath);
    const symbols = extractSymbols(values);
    const isResolved = symbols.length > 0 || (values.length > 0 && isCertainlyExternal(graph, file, accessPath));
    const isTarget = symbols.some((symbol) => targets.has(symbol));
    for (const { kind, line, owner } of group.listReferences()) {
      if (!isResolved) reasons.set(line, "unresolved");
      else if (!isTarget || (kind === "calls" && includesCalls)) explainedLines.add(line);
      else {
        reasons.set(line, "reference");
        referenceOwners.add(owner);
      }
    }
  });
  return new Map(lines.flatMap((line): [number, OccurrenceReason][] => {
    if (reasons.has(line)) return [[line, reasons.get(line)!]];
    if (explainedLines.has(line)) return [];
    // Only the first reference in each definition is stored.
    const isRepeated = referenceOwners.size > 0 &&
      referenceOwners.has(findEnclosingSymbol(file.symbols, line)[0]?.index ?? TOP_LEVEL);
    return [[line, isRepeated ? "reference" : "unresolved"]];
  }));
}

/** A dependency's function may return one of the project's objects, and a match by name is never certain. */
function isCertainlyExternal(graph: Graph, file: SourceFile, accessPath: AccessPath): boolean {
  return graph.getModuleSystem(file) !== undefined && !accessPath.includes(STEP.result);
}
