import { IstokError } from "../../base/errors.ts";
import { generateId } from "../../base/ids.ts";
import type { Submission } from "../../domain/merge/submissions.ts";
import { getProjectConfig } from "../../domain/project/config.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { readEntries } from "../../system/git/trees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { setUpWorktree } from "../worktree/set_up.ts";
import { addTempWorktree } from "./temp_worktrees.ts";

/** The files that decide which dependencies are installed. */
const DEPENDENCY_FILE_PATTERN =
  /(?:^|\/)(?:package(?:-lock)?\.json|[^/]+\.lockb?|pnpm-lock\.yaml|pyproject\.toml|requirements[^/]*\.txt|Gemfile|composer\.json)$/;

/** Chooses the checkout whose installed dependencies the checks of a merge use. */
export class DependencySource {
  /** The worktree that worktree_setup prepared for each set of dependency files, or undefined if it failed. */
  readonly #preparedCheckouts = new Map<string, string | undefined>();
  #isProjectCheckoutTrusted = true;

  /** `checkout` is the project's directory in the repository at `root`. */
  constructor(
    readonly context: ServiceContext,
    readonly projectId: string,
    readonly checkout: string,
    readonly root: string,
  ) {}

  /** Returns the checkout for `commit`, which adds `submissions` to the target. */
  async selectCheckout(commit: string, submissions: Submission[]): Promise<string> {
    const dependencyChange = submissions.findLast(({ files }) =>
      files.some(({ path }) => DEPENDENCY_FILE_PATTERN.test(path))
    );
    if (!dependencyChange && this.#isProjectCheckoutTrusted) return this.checkout;
    // A task that changed the dependencies has installed them in its own checkout.
    const taskCheckout = dependencyChange && this.#toCheckout(dependencyChange.root);
    return await this.#prepareCheckout(commit) ??
      (taskCheckout && statIfPresent(taskCheckout) ? taskCheckout : this.checkout);
  }

  /** Call it when a check fails, which outdated dependencies can cause. Returns true if later checks get fresh ones. */
  async distrustProjectCheckout(): Promise<boolean> {
    if (!this.#isProjectCheckoutTrusted || !await this.#hasSetupCommand()) return false;
    this.#isProjectCheckoutTrusted = false;
    return true;
  }

  async #prepareCheckout(commit: string): Promise<string | undefined> {
    if (!await this.#hasSetupCommand()) return undefined;
    const { context, projectId } = this;
    const key = [...await readEntries(this.root, commit)].filter(([path]) => DEPENDENCY_FILE_PATTERN.test(path)).join();
    if (this.#preparedCheckouts.has(key)) return this.#preparedCheckouts.get(key);
    const root = await addTempWorktree(context, projectId, this.root, commit, "--checkout");
    const worktree = { root, checkout: this.#toCheckout(root) };
    try {
      await setUpWorktree(context, projectId, this, worktree, `${context.paths.mergeLogs}/${generateId()}.log`);
      this.#preparedCheckouts.set(key, worktree.checkout);
    } catch (error) {
      // The checks decide, with the dependencies that are installed already, whether a task is at fault.
      if (!(error instanceof IstokError && error.code === "setup_failed")) throw error;
      context.progress?.(error.message);
      this.#preparedCheckouts.set(key, undefined);
    }
    return this.#preparedCheckouts.get(key);
  }

  #hasSetupCommand(): Promise<boolean> {
    return this.context.read((tx) => getProjectConfig(tx, this.projectId).worktree_setup !== null);
  }

  #toCheckout(root: string): string {
    return root + this.checkout.slice(this.root.length);
  }
}
