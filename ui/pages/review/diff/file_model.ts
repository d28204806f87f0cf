import type { ReviewPatch } from "../../../../src/services/review/patches.ts";
import type { DiffLine, Hunk } from "../../../../src/text/hunks.ts";

/** The number of unchanged lines that git prints around a change. */
const CONTEXT_LINE_COUNT = 3;

export type Side = "old" | "new";
export type DiffLayout = "unified" | "split";

/** Unchanged lines that the patch omits. `count` is undefined for those after the last hunk. */
export interface Gap {
  kind: "gap";
  index: number;
  count?: number;
  heading: string;
}

/** One line in the unified layout; the old and the new line in the split layout. */
export type DiffRow = Gap | { kind: "lines"; cells: (DiffLine | undefined)[] };

/** The content of a file after the change, and which of its gaps are displayed. */
export interface Expansion {
  fileLines: string[];
  gaps: number[] | "all";
}

/** The displayed lines of one file's patch. */
export class FileModel {
  /** Runs of consecutive lines, separated by gaps. */
  readonly sections: (Gap | DiffLine[])[] = [];
  readonly lines: DiffLine[];
  /** Maps a deleted line to the added line that replaces it, and the reverse. */
  readonly counterparts = new Map<DiffLine, DiffLine>();
  readonly #rows: Partial<Record<DiffLayout, DiffRow[]>> = {};

  constructor(readonly patch: ReviewPatch, readonly expansion?: Expansion) {
    const { hunks } = patch;
    let [oldNumber, newNumber] = [1, 1];
    for (const [index, hunk] of hunks.entries()) {
      const count = hunk.newStart - newNumber;
      if (count > 0) this.#addGap({ kind: "gap", index, count, heading: hunk.heading }, oldNumber, newNumber);
      this.#addLines(hunk.lines);
      oldNumber = hunk.oldStart + hunk.lines.filter((line) => line.old).length;
      newNumber = hunk.newStart + hunk.lines.filter((line) => line.new).length;
    }
    if (hunks.length > 0 && !patch.truncated && !reachesEndOfFile(hunks.at(-1)!)) {
      this.#addGap({ kind: "gap", index: hunks.length, heading: "" }, oldNumber, newNumber);
    }
    this.lines = this.sections.flatMap((section) => Array.isArray(section) ? section : []);
    for (const [left, right] of pairLines(this.lines)) {
      if (left && right && left !== right) this.counterparts.set(left, right).set(right, left);
    }
  }

  getRows(layout: DiffLayout): DiffRow[] {
    return this.#rows[layout] ??= this.sections.flatMap((section): DiffRow[] => {
      if (!Array.isArray(section)) return [section];
      const rows = layout === "split" ? pairLines(section) : section.map((line) => [line]);
      return rows.map((cells) => ({ kind: "lines", cells }));
    });
  }

  /** Returns the displayed lines whose number on `side` is from `first` to `last`. */
  listLines(side: Side, first: number, last: number): DiffLine[] {
    return this.lines.filter(({ [side]: number }) => number && first <= number && number <= last);
  }

  #addGap(gap: Gap, oldStart: number, newStart: number): void {
    const { fileLines = [], gaps = [] } = this.expansion ?? {};
    if (gaps !== "all" && !gaps.includes(gap.index)) return void this.sections.push(gap);
    this.#addLines(
      fileLines.slice(newStart - 1, gap.count && newStart - 1 + gap.count)
        .map((text, offset) => ({ kind: "context", old: oldStart + offset, new: newStart + offset, text })),
    );
  }

  #addLines(lines: DiffLine[]): void {
    const previous = this.sections.at(-1);
    this.sections.push(Array.isArray(previous) ? (this.sections.pop(), previous.concat(lines)) : lines);
  }
}

/** Returns the side whose numbers identify `line`. */
export function getSide({ kind }: DiffLine): Side {
  return kind === "deleted" ? "old" : "new";
}

function reachesEndOfFile({ lines }: Hunk): boolean {
  return lines.length - 1 - lines.findLastIndex(({ kind }) => kind !== "context") < CONTEXT_LINE_COUNT;
}

/** Pairs the nth deleted line of each change with its nth added line. A context line is paired with itself. */
function pairLines(lines: DiffLine[]): [DiffLine | undefined, DiffLine | undefined][] {
  const pairs: [DiffLine | undefined, DiffLine | undefined][] = [];
  let unpairedIndex = 0;
  for (const line of lines) {
    if (line.kind === "deleted") pairs.push([line, undefined]);
    else if (line.kind === "added" && unpairedIndex < pairs.length) pairs[unpairedIndex++][1] = line;
    else unpairedIndex = pairs.push([line.kind === "context" ? line : undefined, line]);
  }
  return pairs;
}
