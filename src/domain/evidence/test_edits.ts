/** The text of a changed test file. Null means that the file is absent, and undefined that its text is unknown. */
export interface TestFileEdit {
  path: string;
  before: string | null | undefined;
  after: string | null | undefined;
}

export interface TestEdits {
  /** The files in which a line was changed or removed, or that gained a way to skip a test. */
  changed: string[];
  /** The deleted files, except those whose lines have moved to another test file. */
  deleted: string[];
}

/** A renamed file keeps at least this fraction of its lines, as in git. */
const MIN_RENAME_SIMILARITY = 0.5;
/** Imports change with a new test or a new location, and a line of brackets asserts nothing. */
const INSIGNIFICANT_LINE =
  /^(?:import\b|from \S+ import\b|use \S|using \S+;|package \S|(?:const|let|var) .*\brequire\(|\} from |[^\w]*$)/;
const SKIPPING_LINE =
  /\b(?:skip(?:if|f|Now|Unless|Test|ped)?|only|todo|xfail|fixme|x(?:it|describe|test)|f(?:it|describe))\b|@(?:Disabled|Ignore)\b|\[ignore\b|\bignore: |^(?:return|exit 0|process\.exit\(0?\));?$|^(?:\/\*|"""|if \(?false)(?!.*(?:\*\/|"""))(?!\*)/i;

/** Selects the edits that may have weakened a test. Adding tests, and moving them between files, does not. */
export function classifyTestEdits(edits: TestFileEdit[]): TestEdits {
  const lineChanges = edits.map(({ before, after }) => {
    const [beforeLines, afterLines] = [before, after].map((text) => listSignificantLines(text ?? ""));
    return {
      lineCount: beforeLines.length,
      removed: subtractLines(beforeLines, afterLines),
      added: subtractLines(afterLines, beforeLines),
    };
  });
  const allAdded = lineChanges.flatMap(({ added }) => added);
  const result: TestEdits = { changed: [], deleted: [] };
  for (const [index, { path, before, after }] of edits.entries()) {
    if (before === null) continue;
    const { lineCount, removed, added } = lineChanges[index];
    const lostCount = subtractLines(removed, allAdded).length;
    const isUnknown = before === undefined || after === undefined;
    if (after === null && (isUnknown || lostCount > lineCount * MIN_RENAME_SIMILARITY)) result.deleted.push(path);
    else if (isUnknown || lostCount > 0 || added.some((line) => SKIPPING_LINE.test(line))) result.changed.push(path);
  }
  return result;
}

function listSignificantLines(text: string): string[] {
  return text.split("\n").map((line) => line.trim().replace(/,$/, "")).filter((line) => !INSIGNIFICANT_LINE.test(line));
}

/** Removes one occurrence from `lines` for each of `others`. */
function subtractLines(lines: string[], others: string[]): string[] {
  if (lines.length === 0) return lines;
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}
