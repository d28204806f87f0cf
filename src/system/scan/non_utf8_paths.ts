import { computeHash } from "../fs/hashing.ts";

/** Deno substitutes this for the non-UTF-8 bytes of a name, so the decoded name no longer resolves to its file. */
const REPLACEMENT_CHARACTER = "\ufffd";
const CHECKSUM_SCRIPT = "IFS=; find $@ -type f -exec cksum {} +";
/** Captures the path in a line of `cksum` output, up to and including its first non-UTF-8 component. */
const CHECKED_PATH = /^\d+ \d+ \.\/([^\ufffd]*[^/]*\/?)/;

export function isNonUtf8Path(path: string): boolean {
  return path.includes(REPLACEMENT_CHARACTER);
}

/** Hashes the contents at or below each of `paths`, accessing them through shell globs. */
export async function hashNonUtf8Paths(root: string, paths: string[]): Promise<string[]> {
  const patterns = paths.map((path) =>
    `./${path}`.replace(/\/$/, "").replace(/[*[\\]/g, "?").replace(/\ufffd+/g, "[!\x01-\x7f]*")
  );
  const { stdout } = await new Deno.Command("/bin/sh", {
    args: ["-c", CHECKSUM_SCRIPT, "sh", ...new Set(patterns)],
    cwd: root,
    env: { LC_ALL: "C" },
  }).output();
  const lines = [...new Set(new TextDecoder().decode(stdout).split("\n"))].sort();
  const byPath = Map.groupBy(lines, (line) => CHECKED_PATH.exec(line)?.[1]);
  return await Promise.all(paths.map((path) => computeHash(byPath.get(path.split("\n")[0])?.join() ?? "")));
}
