import { join, resolve } from "node:path";
import * as v from "valibot";
import { runGit, tryRunGit } from "../../src/system/git/run_git.ts";

const CASE_SCHEMA = v.object({
  id: v.string(),
  /** As "owner/name". */
  repo: v.pipe(v.string(), v.regex(/^[\w.-]+\/[\w.-]+$/)),
  base_commit: v.pipe(v.string(), v.hexadecimal()),
  title: v.string(),
  body: v.string(),
  /** The changed lines of each source file that the real fix changed. */
  gold: v.record(v.string(), v.array(v.number())),
});

/** A real issue and its fix. */
export type Case = v.InferOutput<typeof CASE_SCHEMA>;

/** Reads a JSON Lines file, and groups its cases by repository. `onlyRepositories` filters them if given. */
export function loadCases(path: string, onlyRepositories?: string[]): Map<string, Case[]> {
  const cases = Deno.readTextFileSync(path).split("\n").flatMap((line, index) => {
    try {
      return line.trim() ? [v.parse(CASE_SCHEMA, JSON.parse(line))] : [];
    } catch (cause) {
      throw new Error(`Line ${index + 1} of ${path} is not a valid case.`, { cause });
    }
  });
  return Map.groupBy(cases.filter(({ repo }) => onlyRepositories?.includes(repo) ?? true), ({ repo }) => repo);
}

/**
 * Clones the repository of `cases` into `directory`, and yields each case with the clone at its base commit. The order
 * is chronological, so that few files change between cases. `cloneSource` is a git path or URL with {owner} and {name}.
 * Cases whose repository or commit it lacks are skipped.
 */
export async function* iterateCheckouts(
  cases: Case[],
  cloneSource: string,
  directory: string,
): AsyncGenerator<[Case, checkout: string]> {
  const [owner, name] = cases[0].repo.split("/");
  const source = cloneSource.replaceAll("{owner}", owner).replaceAll("{name}", name);
  const checkout = join(directory, "clone");
  const cloneArgs = ["clone", "--quiet", "--shared", "--no-checkout", "--", source, resolve(checkout)];
  if (await tryRunGit(Deno.cwd(), cloneArgs, ["failed", "not_a_repository"], { readOnly: false }) === undefined) return;
  const logArgs = ["log", "--no-walk", "--reverse", "--ignore-missing", "--format=%H", "--stdin"];
  const input = cases.map(({ base_commit }) => `${base_commit}\n`).join("");
  const casesByCommit = Map.groupBy(cases, ({ base_commit }) => base_commit);
  for (const commit of (await runGit(checkout, logArgs, { input })).split("\n")) {
    if (!casesByCommit.has(commit)) continue;
    await runGit(checkout, ["checkout", "--quiet", "--force", "--detach", commit]);
    for (const testCase of casesByCommit.get(commit)!) yield [testCase, checkout];
  }
}
