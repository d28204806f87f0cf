export interface DiffLine {
  kind: "context" | "added" | "deleted";
  /** The 1-based line numbers before and after the change. An added line has no `old`, a deleted line no `new`. */
  old?: number;
  new?: number;
  text: string;
  /** True for a last line that has no line terminator. */
  lacksNewline?: boolean;
}

export interface Hunk {
  /** The number of the first line on each side. For a side without lines, the number of the line that would follow. */
  oldStart: number;
  newStart: number;
  /** The enclosing definition, as git detects it. */
  heading: string;
  lines: DiffLine[];
}

const HEADER_PATTERN = /^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@ ?(.*)/;

/** Numbers the lines of one file's patch. Unlike a parser for applying patches, it accepts a truncated last hunk. */
export function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let lines: DiffLine[] | undefined;
  let [oldNumber, newNumber] = [0, 0];
  for (const line of patch.split("\n")) {
    const text = line.slice(1);
    const header = line[0] === "@" && HEADER_PATTERN.exec(line);
    if (header) {
      oldNumber = Number(header[1]) + Number(header[2] === ",0");
      newNumber = Number(header[3]) + Number(header[4] === ",0");
      hunks.push({ oldStart: oldNumber, newStart: newNumber, heading: header[5], lines: lines = [] });
    } else if (!lines) continue;
    else if (line[0] === " ") lines.push({ kind: "context", old: oldNumber++, new: newNumber++, text });
    else if (line[0] === "-") lines.push({ kind: "deleted", old: oldNumber++, text });
    else if (line[0] === "+") lines.push({ kind: "added", new: newNumber++, text });
    else if (line[0] === "\\") lines.at(-1)!.lacksNewline = true;
    else lines = undefined;
  }
  return hunks.filter((hunk) => hunk.lines.length > 0);
}
