import type { Token } from "../../../code/test_cases/tokens.ts";

/** Maps the new name of each renamed identifier to its old name. */
export type Renames = ReadonlyMap<string, string>;

/** Returns the texts of tokens with renames reverted, and without the separators that a formatter adds or removes. */
export function normalizeTokens(tokens: readonly Token[], renames?: Renames): string[] {
  return tokens.filter(({ text }) => text !== "," && text !== ";").map(({ text }) => renames?.get(text) ?? text);
}

export function computeTokenKey(tokens: readonly Token[], renames?: Renames): string {
  return normalizeTokens(tokens, renames).join(" ");
}

export function listTokenTexts(tokens: readonly Token[], kind: Token["kind"]): string[] {
  return tokens.filter((token) => token.kind === kind).map(({ text }) => text);
}

export function toBigrams(texts: readonly string[]): Set<string> {
  return new Set(texts.slice(1).map((text, index) => `${texts[index]} ${text}`));
}

/** Returns the Dice coefficient of two sets, from 0 to 1. */
export function computeSimilarity(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return 2 * a.intersection(b).size / (a.size + b.size) || 0;
}

/** Returns the fraction of the elements of part that are in whole, or 1 if part is empty. */
export function computeContainment(part: ReadonlySet<string>, whole: ReadonlySet<string>): number {
  return part.size === 0 ? 1 : part.intersection(whole).size / part.size;
}

/** Returns the elements of items that remain after each element of others has removed one with the same key. */
export function subtractByKey<Item>(items: Item[], others: Item[], getKey: (item: Item) => string): Item[] {
  const othersByKey = Map.groupBy(others, (item) => getKey(item));
  return items.filter((item) => othersByKey.get(getKey(item))?.pop() === undefined);
}
