import { getByteLength } from "../../../text/format.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import { sumBy } from "../scoring/math.ts";
import { WEIGHTS } from "../scoring/weights.ts";
import type { OutlineEntry, Snippet } from "../snippets/results.ts";
import { buildSnippet, estimateHeadingBytes, estimateRenderedBytes } from "../snippets/snippet.ts";
import type { TaskRanking } from "./rank_files.ts";
import type { CodeUnit } from "./rank_functions.ts";

const MAX_SNIPPETS = 12;
const MAX_OUTLINE_ENTRIES = 8;
/** The typical size of a snippet's heading. */
const HEADING_BYTES = 120;
/** The bytes that the line range and punctuation add to a rendered outline entry. */
const OUTLINE_OVERHEAD_BYTES = 16;

/** Consecutive units of one definition, and their snippet. */
interface Selection {
  units: CodeUnit[];
  snippet: Snippet;
}

/**
 * Selects whole units by probability per byte, within `maxBytes`. Improbable units are not worth reading,
 * least of all next to a clear match. Only the best unit is ever truncated, if it alone exceeds `maxBytes`.
 * Returns them grouped by file. Consecutive parts of one definition share a snippet.
 */
export function selectSnippets(
  index: CheckoutIndex,
  { queryMatches, files }: TaskRanking,
  units: CodeUnit[],
  maxBytes: number,
): Map<CodeUnit, Snippet> {
  const { sizeExponent, minProbability, clearProbability, minProbabilityIfClear } = WEIGHTS.delivery;
  const computePriority = ({ probability, bytes }: CodeUnit): number =>
    probability / (bytes + HEADING_BYTES) ** sizeExponent;
  const buildJointSnippet = (parts: CodeUnit[], limit: number): Snippet | undefined => {
    const { passage, partOf } = parts.reduce((a, b) => b.probability > a.probability ? b : a);
    const lineStart = Math.min(...parts.map(({ passage }) => passage.lineStart));
    const lineEnd = Math.max(...parts.map(({ passage }) => passage.lineEnd));
    const probability = sumBy(parts, ({ probability }) => probability);
    const snippet = buildSnippet(index, queryMatches, { ...passage, lineStart, lineEnd }, probability, limit);
    if (partOf && (lineStart > partOf.lineStart || lineEnd < partOf.lineEnd)) {
      snippet?.reasons.push(`part of lines ${partOf.lineStart}-${partOf.lineEnd}`);
    }
    return snippet;
  };
  const threshold = units[0]?.probability >= clearProbability ? minProbabilityIfClear : minProbability;
  const [best, ...others] = units.filter(({ probability }, rank) => rank === 0 || probability >= threshold);
  let selections: Selection[] = [];
  for (const unit of best ? [best, ...others.sort((a, b) => computePriority(b) - computePriority(a))] : []) {
    const { adjacent = [], separate = [] } = Object.groupBy(
      selections,
      ({ units }) => units.some((other) => areConsecutiveParts(unit, other)) ? "adjacent" : "separate",
    );
    const parts = [unit, ...adjacent.flatMap(({ units }) => units)];
    const remainingBytes = maxBytes - sumBy(separate, ({ snippet }) => estimateRenderedBytes(snippet));
    if (separate.length === MAX_SNIPPETS || (unit !== best && unit.bytes > remainingBytes)) continue;
    let snippet = buildJointSnippet(parts, Infinity);
    if (snippet && unit === best && estimateRenderedBytes(snippet) > remainingBytes) {
      snippet = buildJointSnippet(parts, remainingBytes - estimateHeadingBytes(snippet));
    }
    if (snippet && estimateRenderedBytes(snippet) <= remainingBytes) {
      selections = [...separate, { units: parts, snippet }];
    }
  }
  const getFileRank = ({ path }: Snippet): number => files.findIndex(({ entry }) => entry.file.path === path);
  selections.sort(({ snippet: a }, { snippet: b }) => getFileRank(a) - getFileRank(b) || a.line_start - b.line_start);
  return new Map(selections.flatMap(({ units, snippet }) => units.map((unit) => [unit, snippet])));
}

function areConsecutiveParts({ passage: a }: CodeUnit, { passage: b }: CodeUnit): boolean {
  return a.file === b.file && a.symbol === b.symbol && (a.lineEnd + 1 === b.lineStart || b.lineEnd + 1 === a.lineStart);
}

/** Lists the most probable definitions of `units`, each once, within `maxBytes`. */
export function selectOutline(units: CodeUnit[], maxBytes: number): OutlineEntry[] {
  const entries = new Map<string, OutlineEntry>();
  let remainingBytes = maxBytes;
  for (const { passage, partOf, probability } of units) {
    if (entries.size === MAX_OUTLINE_ENTRIES || probability < WEIGHTS.delivery.minOutlineProbability) break;
    const { lineStart, lineEnd } = partOf ?? passage;
    const entry = {
      path: passage.file.entry.file.path,
      line_start: lineStart,
      line_end: lineEnd,
      symbol: passage.symbol,
    };
    const key = `${entry.path}:${lineStart}`;
    if (!entry.symbol || entries.has(key) || estimateOutlineBytes(entry) > remainingBytes) continue;
    remainingBytes -= estimateOutlineBytes(entry);
    entries.set(key, entry);
  }
  return [...entries.values()];
}

export function estimateOutlineBytes({ path, symbol }: OutlineEntry): number {
  return OUTLINE_OVERHEAD_BYTES + getByteLength(path + symbol);
}
