import { HISTORY_UNAVAILABLE } from "../../system/git/commits.ts";
import { tryRunGit } from "../../system/git/run_git.ts";
import type { Change } from "./storage.ts";

/** These override the user's `log.*` and `diff.*` settings. Without rename detection git reads no file contents. */
const LOG_ARGS = [
  ...["-c", "log.diffMerges=first-parent", "-c", "log.follow=false", "--literal-pathspecs", "log"],
  "--no-walk=unsorted",
  "--stdin",
  "--encoding=UTF-8",
  // Equivalent to --diff-merges=first-parent, which needs git 2.31.
  ...["--first-parent", "-m"],
  "--no-renames",
  "--relative",
];
const PATH_ARGS = ["--format=%x00%x00%H%x00%s%n%b", "--name-only", "-z"];
const PATCH_ARGS = [
  "--format=%x00%H",
  "--unified=0",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
];
const COMMIT_HASH = /^[\da-f]{40,64}$/;

/** Returns the hashes of `head` and its ancestors, newest first. A root commit adds every file, so it is omitted. */
export async function loadAncestorHashes(
  checkout: string,
  head: string,
  maxCount: number,
  signal?: AbortSignal,
): Promise<string[]> {
  const args = ["rev-list", "--min-parents=1", `--max-count=${maxCount}`, head, "--"];
  return (await tryRunGit(checkout, args, HISTORY_UNAVAILABLE, { signal }))?.split("\n").slice(0, -1) ?? [];
}

/** Returns the commits of `hashes`, with paths relative to `checkout`, or none if a partial clone lacks their trees. */
export async function loadCommits(checkout: string, hashes: string[], signal?: AbortSignal): Promise<Change[]> {
  const input = `${hashes.join("\n")}\n`;
  const log = await tryRunGit(checkout, [...LOG_ARGS, ...PATH_ARGS], HISTORY_UNAVAILABLE, { input, signal }) ?? "";
  return log.split(/\0\0(?=[\da-f]{40,64}\0)/).slice(1).map((record) => {
    const [key, message, ...paths] = record.split("\0");
    const subjectEnd = message.indexOf("\n");
    return {
      key,
      subject: message.slice(0, subjectEnd),
      body: message.slice(subjectEnd + 1),
      paths: paths.map((path, index) => index === 0 ? path.replace(/^\n/, "") : path).filter(Boolean),
    };
  });
}

/**
 * Maps each commit of `keys` to the lines that it added to the file `path`. Keys that are not commit hashes are
 * ignored. The result is empty if a partial clone lacks the contents.
 */
export async function loadAddedLines(
  checkout: string,
  keys: string[],
  path: string,
  signal?: AbortSignal,
): Promise<Map<string, string[]>> {
  const input = keys.filter((key) => COMMIT_HASH.test(key)).map((hash) => `${hash}\n`).join("");
  const args = [...LOG_ARGS, ...PATCH_ARGS, "--", path];
  const log = input && await tryRunGit(checkout, args, HISTORY_UNAVAILABLE, { input, signal }) || "";
  return new Map(
    log.split("\0").map((record) => record.split("\n")).filter(([hash]) => keys.includes(hash))
      .map((
        [hash, ...lines],
      ) => [hash, lines.filter((line) => /^\+(?!\+\+ )/.test(line)).map((line) => line.slice(1))]),
  );
}
