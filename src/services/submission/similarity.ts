/** How many of the lines that an edit added or removed are added or removed in a later version of the file. */
export interface EditMatch {
  matchedCount: number;
  lineCount: number;
}

export function toLineSet(content: Uint8Array): Set<string> {
  return new Set(new TextDecoder().decode(content).split("\n"));
}

/** Returns the match of the closest of `versions`. It ignores the characters that formatters change. */
export function computeEditMatch(before: Uint8Array, after: Uint8Array, versions: Uint8Array[]): EditMatch {
  const [beforeLines, afterLines] = [before, after].map(toNormalizedLineSet);
  const [added, removed] = [afterLines.difference(beforeLines), beforeLines.difference(afterLines)];
  const counts = versions.map(toNormalizedLineSet).map((lines) =>
    added.intersection(lines).size + removed.difference(lines).size
  );
  return { matchedCount: Math.max(0, ...counts), lineCount: Math.max(1, added.size + removed.size) };
}

function toNormalizedLineSet(content: Uint8Array): Set<string> {
  return new Set(toLineSet(content).values().map((line) => line.replace(/[\s"'`;,]/g, "")).filter(Boolean));
}
