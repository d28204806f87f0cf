import { loadAddedLines } from "../../history/git_log.ts";
import { findChangeKey } from "../../history/storage.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import type { RankedFile } from "../files/rank.ts";
import { loadSource } from "../files/source.ts";
import { groupChangesByFile, type ResolvedChange } from "./changes.ts";

/** What remains of one commit's change to a file. */
export interface Patch {
  change: ResolvedChange;
  /** The current numbers of the lines that the commit added. */
  lines: number[];
}

/** Patches by file index. */
export type FilePatches = ReadonlyMap<number, Patch[]>;

const SIMILAR_COMMIT_COUNT = 10;
const RECENT_COMMIT_COUNT = 5;
/** A shorter line does not identify a position in a file. */
const MIN_LINE_LENGTH = 10;
/** The time that git takes for a diff grows with the file's size. */
const MAX_FILE_BYTES = 300_000;

/** Returns the patches of each file's latest commits, and of those whose messages best match the task. */
export async function loadFilePatches(
  index: CheckoutIndex,
  changes: ResolvedChange[],
  files: RankedFile[],
  signal?: AbortSignal,
): Promise<FilePatches> {
  const smallFiles = files.filter(({ entry }) => entry.file.size <= MAX_FILE_BYTES);
  const changesByFile = groupChangesByFile(changes, smallFiles.map(({ fileIndex }) => fileIndex));
  const getPriority = ({ similarity, recency }: ResolvedChange): number => similarity * Math.sqrt(recency);
  const loadPatches = async ({ fileIndex, entry: { file } }: RankedFile): Promise<[number, Patch[]]> => {
    const fileChanges = changesByFile.get(fileIndex)!;
    const similarChanges = fileChanges.filter(({ similarity }) => similarity > 0)
      .sort((a, b) => getPriority(b) - getPriority(a)).slice(0, SIMILAR_COMMIT_COUNT);
    const changesByKey = new Map(
      [...similarChanges, ...fileChanges.slice(0, RECENT_COMMIT_COUNT)]
        .map((change) => [findChangeKey(index.database, change.id) ?? "", change]),
    );
    const addedLines = await loadAddedLines(index.root, [...changesByKey.keys()], file.path, signal);
    const lineNumbers = indexUniqueLines(loadSource(index, file).lines);
    const patches = [...addedLines].map(([hash, lines]) => ({
      change: changesByKey.get(hash)!,
      lines: lines.map((line) => lineNumbers.get(line.trim()) ?? 0).filter((line) => line > 0),
    }));
    return [fileIndex, patches];
  };
  return new Map(await Promise.all(smallFiles.map(loadPatches)));
}

/** Maps each trimmed line to its number, or to 0 if it occurs more than once. */
function indexUniqueLines(lines: string[]): Map<string, number> {
  const lineNumbers = new Map<string, number>();
  lines.forEach((line, lineIndex) => {
    const text = line.trim();
    if (text.length >= MIN_LINE_LENGTH) lineNumbers.set(text, lineNumbers.has(text) ? 0 : lineIndex + 1);
  });
  return lineNumbers;
}
