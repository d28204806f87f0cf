import * as v from "valibot";
import { FileReplacement } from "../../../src/system/fs/write.ts";

const COMMITS = v.optional(v.array(v.string()), () => []);

const REPOSITORY = v.strictObject({
  name: v.pipe(v.string(), v.regex(/^[\w.-]+$/)),
  /** A URL or path for `git clone`. */
  source: v.string(),
  /** A shell command that installs the dependencies, once, at the newest commit. */
  setup: v.optional(v.string()),
  /** The shell command that becomes the required check. */
  check: v.string(),
  /** For a slow suite, confirms a commit instead of `check`. It gets the changed test files as arguments. */
  confirm: v.optional(v.string()),
  /** Added to every command's environment. `$CHECKOUT` and `$PATH` are expanded. */
  env: v.optional(v.record(v.string(), v.string()), {}),
  /** Restricts the selection to commits that change this directory. */
  path: v.optional(v.string(), "."),
  /** If true, only the honest variant is replayed, to measure the extra time. */
  timed: v.optional(v.boolean(), false),
  /** How many commits `--select` looks for. */
  fix_count: v.optional(v.number(), 0),
  refactoring_count: v.optional(v.number(), 0),
  fixes: COMMITS,
  refactorings: COMMITS,
  /** The refactorings whose tests do fail at their parent, as after renaming a public function. */
  failing_at_parent: COMMITS,
  /** The candidates that `--select` could not confirm. */
  unconfirmed: COMMITS,
});

export type Repository = v.InferOutput<typeof REPOSITORY>;

export function loadRepositories(casesPath: string): Repository[] {
  return v.parse(v.array(REPOSITORY), JSON.parse(Deno.readTextFileSync(casesPath)));
}

/** Rereads the file under a lock, since other processes may be selecting commits of other repositories. */
export function saveRepository(casesPath: string, repository: Repository): void {
  using lock = Deno.openSync(`${casesPath}.lock`, { create: true, write: true });
  lock.lockSync(true);
  const repositories = loadRepositories(casesPath).map((other) => other.name === repository.name ? repository : other);
  using replacement = new FileReplacement(casesPath);
  Deno.writeTextFileSync(replacement.tempPath, `${JSON.stringify(repositories, null, 2)}\n`);
  replacement.commit();
}
