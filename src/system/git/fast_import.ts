import { runGit } from "./run_git.ts";
import type { Entry } from "./trees.ts";

export interface ImportedCommit {
  commit: string;
  tree: string;
}

/** `fast-import` needs a name for the commits. It is reset at the end, so that no reference is written. */
const TEMP_REFERENCE = "refs/istok/temporary";

/**
 * Applies each of `edits` in turn to `tree`, and commits each result on top of the previous one; the first commit has
 * no parent. Unlike a temporary index, it reads only the directories that change.
 */
export async function writeTempCommits(
  directory: string,
  tree: string,
  edits: (readonly [string, Entry])[][],
  env: Record<string, string> = {},
): Promise<ImportedCommit[]> {
  const commands = edits.flatMap((entries, index) => [
    `commit ${TEMP_REFERENCE}\nmark :${index + 1}\ncommitter Istok <> now\ndata 9\nTemporary`,
    ...index === 0 ? [`M 040000 ${tree} ""`] : [],
    // Removals come first, so that a file can replace a directory.
    ...entries.filter(([, entry]) => !entry).map(([path]) => `D ${quotePath(path)}`),
    ...entries.filter(([, entry]) => entry).map(([path, entry]) => `M ${entry} ${quotePath(path)}`),
    `\nget-mark :${index + 1}\nls :${index + 1} ""`,
  ]);
  const input = [...commands, `reset ${TEMP_REFERENCE}`, "", "done", ""].join("\n");
  // Few objects are stored loose, which git does not sync either. Paths that differ in case are different paths.
  const settings = ["-c", "core.fsync=none", "-c", "core.ignoreCase=false"];
  const output = await runGit(directory, [...settings, "fast-import", "--quiet", "--done", "--date-format=now"], {
    input,
    env,
  });
  return Array.from(output.matchAll(/^(\w+)\n040000 tree (\w+)/gm), ([, commit, tree]) => ({ commit, tree }));
}

function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
