import { createIgnoreMatcher } from "../../system/scan/rules.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { decodeSource, readSource } from "./source_text.ts";

const IGNORE_FILE_NAME = ".istokignore";

export interface Exclusions {
  /** Cache key: equal rules have equal keys. */
  key: string;
  isExcluded(path: string): boolean;
}

/** Reads the root `.istokignore`. Git may ignore it, so the scan may miss it, and every refresh must read it. */
export function readRootPatterns(root: string): string {
  return decodeSource(readSource(`${root}/${IGNORE_FILE_NAME}`));
}

/** Loads the `.istokignore` files, which use gitignore syntax and apply to their own directory. */
export async function loadExclusions(scan: Scan, rootPatterns: string): Promise<Exclusions> {
  const patterns = new Map(rootPatterns ? [["", rootPatterns]] : []);
  for (const path of scan.manifest.listPathsContaining(`/${IGNORE_FILE_NAME}`)) {
    if (path.endsWith(`/${IGNORE_FILE_NAME}`)) {
      patterns.set(path.slice(0, -IGNORE_FILE_NAME.length), decodeSource(readSource(`${scan.root}/${path}`)));
    }
  }
  const isExcluded = patterns.size > 0
    ? await createIgnoreMatcher((directory) => patterns.get(directory))
    : () => false;
  return { key: JSON.stringify([...patterns]), isExcluded };
}
