import type { History } from "../../history/history.ts";
import type { FileTable } from "../files/file_table.ts";
import { sumBy } from "../scoring/math.ts";
import { createMovedFileFinder } from "./moved_files.ts";

/** A commit or finished task, with its paths resolved to the files of one checkout. */
export interface ResolvedChange {
  id: number;
  fileIndexes: number[];
  /** The number of later changes. */
  age: number;
  /** How much the change says about each of its files, from 0 to 1: less if it has many. */
  fileShare: number;
  /** 1 divided by the number of its source files. */
  sourceShare: number;
  hasTest: boolean;
  /** 1 for the newest change, and 1/2 at `HALF_WEIGHT_AGE`. */
  recency: number;
  /** The factor that offsets the many matches of a long message. */
  lengthNorm: number;
  /** How well its message matches the task, from 0 to 1. */
  similarity: number;
}

const HALF_WEIGHT_AGE = 1000;
/** Added to the weight of a seed's changes, so that a few weak ones count for little. */
const CO_CHANGE_SMOOTHING = { all: 0.5, similar: 0.05 };

export function resolveChanges({ changes, paths }: History, table: FileTable): ResolvedChange[] {
  const fileIndexByPathId = new Array<number | undefined>(paths.length);
  const findMovedFile = createMovedFileFinder(table);
  const resolvePath = (path: string): number => {
    const fileIndex = table.files.findIndex(path);
    return fileIndex >= 0 ? fileIndex : findMovedFile(path);
  };
  return changes.map(([id, termCount, pathIds], age) => {
    const fileIndexes: number[] = [];
    let [sourceCount, hasTest] = [0, false];
    for (const pathId of pathIds) {
      const fileIndex = fileIndexByPathId[pathId] ??= resolvePath(paths[pathId]);
      if (fileIndex < 0) continue;
      fileIndexes.push(fileIndex);
      const kind = table.paths.getKind(fileIndex);
      if (kind === "source") sourceCount++;
      hasTest ||= kind === "test";
    }
    return {
      id,
      fileIndexes,
      age,
      fileShare: 1 / Math.sqrt(pathIds.length),
      sourceShare: 1 / Math.max(1, sourceCount),
      hasTest,
      recency: 1 / (1 + age / HALF_WEIGHT_AGE),
      lengthNorm: (10 + termCount) ** -0.35,
      similarity: 0,
    };
  });
}

/** Maps each of `fileIndexes` to its changes, newest first. */
export function groupChangesByFile(
  changes: ResolvedChange[],
  fileIndexes: Iterable<number>,
): Map<number, ResolvedChange[]> {
  const groups = new Map([...fileIndexes].map((file): [number, ResolvedChange[]] => [file, []]));
  for (const change of changes) for (const file of change.fileIndexes) groups.get(file)?.push(change);
  return groups;
}

/**
 * Returns, by file index, how regularly a file changed together with the files of `seedShares`, from 0 to 1.
 * `seedShares` maps file indexes to weights that sum to 1. With the scope "similar", a change counts by its similarity.
 */
export function computeCoChange(
  changes: ResolvedChange[],
  seedShares: Map<number, number>,
  fileCount: number,
  scope: keyof typeof CO_CHANGE_SMOOTHING = "all",
): Float32Array {
  const values = new Float32Array(fileCount);
  const getWeight = ({ recency, similarity }: ResolvedChange): number => recency * (scope === "all" ? 1 : similarity);
  for (const [seed, seedChanges] of groupChangesByFile(changes, seedShares.keys())) {
    const scale = seedShares.get(seed)! / (CO_CHANGE_SMOOTHING[scope] + sumBy(seedChanges, getWeight));
    for (const change of seedChanges) {
      const value = scale * getWeight(change) * Math.min(1, Math.sqrt(3) * change.fileShare);
      for (const file of change.fileIndexes) if (file !== seed) values[file] += value;
    }
  }
  return values.map(Math.sqrt);
}
