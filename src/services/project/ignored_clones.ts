import { listDirectory, statIfPresent } from "../../system/fs/files.ts";
import { scanCheckoutRecord } from "../../system/scan/scan.ts";
import { classifyIgnoredDirectory } from "../../system/scan/tool_directories.ts";
import { formatList } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Returns a warning if an ignored directory of `checkout`, or one directly in it, is a git clone. */
export async function loadIgnoredCloneWarnings({ paths }: ServiceContext, checkout: string): Promise<string[]> {
  const [, { metadata }] = await scanCheckoutRecord(checkout, paths.scanCache, paths.internalPaths);
  const clones = metadata.ignored.filter((path) => path.endsWith("/")).flatMap((directory) => {
    const path = `${checkout}/${directory.slice(0, -1)}`;
    const names = listDirectory(path);
    if (classifyIgnoredDirectory(path, names, true)) return [];
    return [directory, ...names.map((name) => `${directory}${name}/`)]
      .filter((candidate) => statIfPresent(`${checkout}/${candidate}.git`)?.isDirectory);
  });
  return clones.length === 0 ? [] : [
    `Git-ignored clones are not indexed, and their edits are not a task's changed files: ${formatList(clones, 5)}. ` +
    "An edit there still makes a pass stale. To work on one, register it as its own project.",
  ];
}
