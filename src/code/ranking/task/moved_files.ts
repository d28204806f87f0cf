import { type FileTable, splitModulePath } from "../files/file_table.ts";

const AMBIGUOUS = -1;

/**
 * The function that this returns gives the index of the file that `oldPath` has probably become, or -1: the only file
 * of its name and type with the longest common suffix. Thousands of files may have one name, so they are indexed once.
 */
export function createMovedFileFinder(table: FileTable): (oldPath: string) => number {
  const suffixIndexes = new Map<string, Map<string, number>>();
  const indexSuffixes = (name: string): Map<string, number> => {
    const fileBySuffix = new Map<string, number>();
    for (const fileIndex of table.findByName(name)) {
      for (const suffix of listSuffixes(table.files.paths[fileIndex]).suffixes) {
        fileBySuffix.set(suffix, fileBySuffix.has(suffix) ? AMBIGUOUS : fileIndex);
      }
    }
    return fileBySuffix;
  };
  return (oldPath) => {
    const { name, suffixes } = listSuffixes(oldPath);
    const fileBySuffix = suffixIndexes.getOrInsertComputed(name, indexSuffixes);
    return fileBySuffix.get(suffixes.findLast((suffix) => fileBySuffix.has(suffix)) ?? "") ?? AMBIGUOUS;
  };
}

/** Returns the suffixes of the module path of `path`, shortest first. JavaScript and TypeScript count as one type. */
function listSuffixes(path: string): { name: string; suffixes: string[] } {
  const lowerCasePath = path.toLowerCase();
  const segments = splitModulePath(lowerCasePath).reverse();
  let suffix = lowerCasePath.match(/\.\w+$/)?.[0].replace(/^\.[cm]?[jt]sx?$/, ".js") ?? "";
  return { name: segments[0], suffixes: segments.map((segment) => suffix = `${segment}/${suffix}`) };
}
