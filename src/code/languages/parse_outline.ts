import { runWithCpuTimeout } from "../../system/cpu_timeout.ts";
import { FactCollector } from "../parse/fact_collector.ts";
import { packFacts } from "../parse/facts.ts";
import type { Outline } from "../parse/outline.ts";
import type { SyntaxNode } from "../parse/syntax_node.ts";
import type { Language } from "./catalog.ts";
import { discardParser, type LoadedLanguage, loadLanguage } from "./parsers.ts";

const PARSE_TIMEOUT_MS = 5000;

/** Parses `text`. Returns a partial outline on syntax errors, and an empty one if that takes `timeoutMs` of CPU time. */
export async function parseOutline(
  language: Language | undefined,
  text: string,
  timeoutMs: number = PARSE_TIMEOUT_MS,
): Promise<Outline> {
  if (!language) return { definitions: [] };
  const loaded = await loadLanguage(language);
  try {
    const outline = runWithCpuTimeout(timeoutMs, (isPastDeadline) => readOutline(loaded, text, isPastDeadline));
    return outline ?? { definitions: [], problem: "timeout" };
  } catch {
    discardParser(language);
    return { definitions: [], problem: "parser_failed" };
  }
}

/** Returns the syntax tree of `text`, or undefined if the parser fails or exceeds its limits. */
export async function parseSyntaxTree(language: Language, text: string): Promise<SyntaxNode | undefined> {
  const loaded = await loadLanguage(language);
  try {
    return runWithCpuTimeout(PARSE_TIMEOUT_MS, (isPastDeadline) => readTree(loaded, text, isPastDeadline))?.root;
  } catch {
    discardParser(language);
    return undefined;
  }
}

function readTree(
  { parser, heap, copier, rules }: LoadedLanguage,
  text: string,
  isPastDeadline: () => boolean,
): { root: SyntaxNode; hasError: boolean } | undefined {
  const isTooLarge = heap.createLimitCheck();
  const tree = parser.parse(rules.preprocess?.(text) ?? text, null, {
    progressCallback: () => isPastDeadline() || isTooLarge(),
  });
  if (!tree) {
    // Without a reset, the next call would resume this parse.
    parser.reset();
    return undefined;
  }
  const result = { hasError: tree.rootNode.hasError, root: copier.copy(tree, text) };
  tree.delete();
  return result;
}

function readOutline(loaded: LoadedLanguage, text: string, isPastDeadline: () => boolean): Outline | undefined {
  const tree = readTree(loaded, text, isPastDeadline);
  if (!tree) return { definitions: [], problem: "parser_failed" };
  const { root, hasError } = tree;
  const file = new FactCollector(root, loaded.rules);
  if (!file.read(isPastDeadline)) return undefined;
  return {
    definitions: file.symbols.map(({ name, kind, lineStart, lineEnd, parent, exported }) => (
      { name, kind, lineStart, lineEnd, parent, exported }
    )),
    problem: hasError ? "syntax_errors" : undefined,
    packed: packFacts(file.symbols, file.links, file.references),
  };
}
