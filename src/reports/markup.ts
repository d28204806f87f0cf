/** Replaces matches of `pattern` with character references, which HTML, XML and Markdown all render literally. */
export function escapeMarkup(text: string, pattern: RegExp): string {
  const entityNames: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };
  return text.replace(pattern, (character) => `&${entityNames[character] ?? `#${character.codePointAt(0)}`};`);
}
