import { joinPath } from "../../base/paths.ts";
import { acquireScratchCheckout } from "../../checks/scratch/scratch_checkout.ts";
import { removeIfPresent, statIfPresent } from "../../system/fs/files.ts";
import { GitError } from "../../system/git/errors.ts";
import { runGit } from "../../system/git/run_git.ts";
import { TEMP_INDEX_ARGS } from "../../system/git/trees.ts";
import { findGitLocation } from "../../system/git/worktrees.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { Integrator } from "./integration.ts";
import { addTempWorktree } from "./temp_worktrees.ts";

export interface CommitRequest {
  tree: string;
  parents: string[];
  message: string;
}

/** A commit, or the output of the hook that rejected it. `files`: the pre-commit hook. `message`: a later one. */
export type CommitResult = { commit: string } | { rejected: "files" | "message"; output: string };

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
const UTF8_SETTING = "i18n.commitEncoding=UTF-8";

interface CommitSettings {
  /** Undefined if no hook runs on a commit. */
  hooksDirectory: string | undefined;
  shouldSign: boolean;
}

/**
 * Commits with the user's hooks, identity and signing. If there are hooks, it runs `git commit`: HEAD and the index are
 * those of a temporary worktree without files, and the hooks see the commit's files in a scratch checkout.
 */
export class Committer {
  #settings: Promise<CommitSettings> | undefined;
  #worktreeRoot: Promise<string> | undefined;

  /** `checkout` is the project's directory in the repository of `integrator`. */
  constructor(
    readonly context: ServiceContext,
    readonly projectId: string,
    readonly checkout: string,
    readonly integrator: Integrator,
  ) {}

  async commit(request: CommitRequest): Promise<CommitResult> {
    const { hooksDirectory, shouldSign } = await (this.#settings ??= this.#loadSettings());
    if (hooksDirectory) return await this.#commitWithHooks(request, hooksDirectory);
    const { tree, parents, message } = request;
    const args = [...shouldSign ? ["-S"] : [], ...parents.flatMap((parent) => ["-p", parent]), tree];
    const output = await runGit(this.integrator.repository.root, ["-c", UTF8_SETTING, "commit-tree", ...args], {
      ...{ readOnly: false, signal: this.context.signal },
      input: `${message.replace(/[ \t\r]+$/gm, "").replace(/\n{3,}/g, "\n\n").trim()}\n`,
    });
    this.integrator.registerCommit(output.trim(), tree);
    return { commit: output.trim() };
  }

  async #commitWithHooks({ tree, parents, message }: CommitRequest, hooksDirectory: string): Promise<CommitResult> {
    const { context, projectId, integrator: { repository } } = this;
    const root =
      await (this.#worktreeRoot ??= addTempWorktree(context, projectId, repository.root, parents[0], "--no-checkout"));
    const { gitDirectory } = findGitLocation(root)!;
    await Promise.all([
      runGit(root, ["update-ref", "--no-deref", "HEAD", parents[0]]),
      runGit(root, [...TEMP_INDEX_ARGS, "read-tree", tree]),
    ]);
    if (parents.length > 1) Deno.writeTextFileSync(`${gitDirectory}/MERGE_HEAD`, `${parents[1]}\n`);
    else removeIfPresent(`${gitDirectory}/MERGE_HEAD`);
    Deno.writeTextFileSync(`${gitDirectory}/MERGE_MODE`, "no-ff");
    const { paths, signal } = this.context;
    await using scratch = await acquireScratchCheckout(paths, this.checkout, signal);
    await scratch.syncToCommit(await this.integrator.createTempCommit(tree, parents));
    const workTree = scratch.treeRoot;
    const settings = [
      `core.hooksPath=${hooksDirectory}`,
      "gc.auto=0",
      "maintenance.auto=false",
      UTF8_SETTING,
      "core.fsmonitor=false",
    ];
    const runAsUser = (args: string[], input?: string): Promise<string> =>
      runGit(workTree, [...TEMP_INDEX_ARGS, ...settings.flatMap((setting) => ["-c", setting]), ...args], {
        ...{ readOnly: false, signal, input },
        env: { GIT_DIR: gitDirectory, GIT_WORK_TREE: workTree },
      });
    try {
      await runAsUser(
        ["commit", "--quiet", "--allow-empty", "--no-status", "--cleanup=whitespace", "--file=-"],
        message,
      );
    } catch (error) {
      // A fatal error, such as a missing identity or signing key, has exit code 128 and is no fault of the task.
      if (!(error instanceof GitError && error.failure.exitCode === 1)) throw error;
      const rejected = await runAsUser(["hook", "run", "--ignore-missing", "pre-commit"])
        .then(() => "message" as const, () => "files" as const);
      signal?.throwIfAborted();
      return { rejected, output: error.failure.stderr.trim() };
    }
    return { commit: (await runGit(root, ["rev-parse", "HEAD"])).trim() };
  }

  async #loadSettings(): Promise<CommitSettings> {
    const { root } = this.integrator.repository;
    const options = { readOnly: false, maxExitCode: 1 };
    const [hooksPath, configuredHooks, signing] = await Promise.all([
      runGit(root, ["rev-parse", "--git-path", "hooks"], options),
      runGit(root, ["config", "--get-regexp", String.raw`^hook\..*\.event$`], options),
      runGit(root, ["config", "--type=bool", "commit.gpgSign"], options),
    ]);
    const directory = joinPath(root, hooksPath.trimEnd());
    const hasHooks = !!configuredHooks ||
      COMMIT_HOOKS.some((name) => (statIfPresent(`${directory}/${name}`)?.mode ?? 0) & 0o111);
    return { hooksDirectory: hasHooks ? directory : undefined, shouldSign: signing.trim() === "true" };
  }
}
