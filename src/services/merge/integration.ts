import type { Submission } from "../../domain/merge/submissions.ts";
import type { ContentStore, FileVersion } from "../../system/content/store.ts";
import { readMergeBase } from "../../system/git/branches.ts";
import { hasCommit } from "../../system/git/commits.ts";
import { writeTempCommits } from "../../system/git/fast_import.ts";
import { runGit, splitNulRecords } from "../../system/git/run_git.ts";
import { getObjectId } from "../../system/git/trees.ts";
import type { GitLocation } from "../../system/git/worktrees.ts";
import { hashVersions } from "../submission/entries.ts";

/** The result of merging a submission onto a commit. */
export type Integration =
  | { status: "conflict"; paths: string[]; messages: string[] }
  | { status: "unavailable"; paths: string[] }
  | {
    status: "clean";
    tree: string;
    /** Set if the task's own commits are kept. `uncommittedTree` is the tree of head with the remaining edits. */
    history?: { head: string; uncommittedTree?: string };
  };

/** A submission as a temporary commit whose parent `base` differs from it by the task's edits alone. */
interface Source {
  commit: string;
  base: string;
  beforeTree: string;
  afterTree: string;
  /** The HEAD of the task's checkout at completion, if the repository still has it. */
  head: string | null;
}

/** The identity of the temporary commits that give `merge-tree` its inputs. No reference ever points at them. */
const TEMP_IDENTITY = {
  GIT_AUTHOR_NAME: "Istok",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "Istok",
  GIT_COMMITTER_EMAIL: "",
};

/** Merges submissions as git objects, without a working tree. */
export class Integrator implements Disposable {
  readonly #temp: ({ path: string } & Disposable) | undefined;
  readonly #sources = new Map<string, Source>();
  readonly #treesByCommit = new Map<string, string>();
  /** The variables with which git finds the objects that this instance writes. */
  readonly env: Record<string, string> = {};

  /** If `dryRun`, the objects go to a temporary directory and not into the repository. */
  constructor(readonly repository: GitLocation, readonly store: ContentStore, dryRun: boolean) {
    if (!dryRun) return;
    this.#temp = store.createTempDirectory();
    this.env.GIT_OBJECT_DIRECTORY = `${this.#temp.path}/objects`;
    Deno.mkdirSync(`${this.#temp.path}/objects/info`, { recursive: true });
    Deno.writeTextFileSync(`${this.#temp.path}/objects/info/alternates`, `${repository.commonDirectory}/objects\n`);
  }

  /** Merges `submission` onto `parent`, which is `targetCommit` or a commit that is queued on top of it. */
  async integrate(submission: Submission, parent: string, targetCommit: string): Promise<Integration> {
    const { root } = this.repository;
    const source = this.#sources.get(submission.run_id) ?? await this.#loadSource(submission, targetCommit);
    if ("status" in source) return source;
    this.#sources.set(submission.run_id, source);
    const { head, beforeTree, afterTree, base } = source;
    const sides = [await this.createTempCommit(`${parent}^{tree}`, [base]), source.commit];
    const args = ["merge-tree", "--write-tree", "--name-only", "-z", ...sides];
    const [tree, ...records] = splitNulRecords(await runGit(root, args, { env: this.env, maxExitCode: 1 }));
    if (records.length > 0) {
      const messages = records.filter((record) => record.startsWith("CONFLICT") && record.endsWith("\n"))
        .map((message) =>
          message.replace(/ +Version .* left in tree\.\n$/, "").trim().replaceAll(sides[0], "the target").replaceAll(
            sides[1],
            "the task",
          )
        );
      return { status: "conflict", paths: records.slice(0, records.indexOf("")), messages };
    }
    if (!head || head === targetCommit || !await this.#hasOnlyOwnCommits(head, beforeTree, parent)) {
      return { status: "clean", tree };
    }
    const uncommittedTree = afterTree === await this.resolveTree(head) ? undefined : afterTree;
    return { status: "clean", tree, history: { head, uncommittedTree } };
  }

  async createTempCommit(tree: string, parents: string[]): Promise<string> {
    const args = [
      "commit-tree",
      "--no-gpg-sign",
      "-m",
      "Temporary",
      ...parents.flatMap((parent) => ["-p", parent]),
      tree,
    ];
    return (await runGit(this.repository.root, args, { env: { ...this.env, ...TEMP_IDENTITY } })).trim();
  }

  /** Saves `resolveTree` a call to git. */
  registerCommit(commit: string, tree: string): void {
    this.#treesByCommit.set(commit, tree);
  }

  async resolveTree(commit: string): Promise<string> {
    if (!this.#treesByCommit.has(commit)) {
      const tree = await runGit(this.repository.root, ["rev-parse", `${commit}^{tree}`], { env: this.env });
      this.#treesByCommit.set(commit, tree.trim());
    }
    return this.#treesByCommit.get(commit)!;
  }

  [Symbol.dispose](): void {
    this.#temp?.[Symbol.dispose]();
  }

  async #loadSource(submission: Submission, targetCommit: string): Promise<Source | Integration> {
    const { root } = this.repository;
    const { head_commit, files } = submission;
    const head = head_commit && (head_commit === targetCommit || await hasCommit(root, head_commit))
      ? head_commit
      : null;
    const unavailablePaths = await this.#storeBlobs(submission, head ?? targetCommit);
    if (unavailablePaths.length > 0) return { status: "unavailable", paths: unavailablePaths };
    const edits = (["before", "after"] as const).map((side) => files.map((file) => [file.path, file[side]] as const));
    const [before, after] = await writeTempCommits(root, await this.resolveTree(head ?? targetCommit), edits, this.env);
    return { commit: after.commit, base: before.commit, beforeTree: before.tree, afterTree: after.tree, head };
  }

  /** Returns true if `head` has commits that `parent` lacks, and merging them brings nothing but the task's edits. */
  async #hasOnlyOwnCommits(head: string, beforeTree: string, parent: string): Promise<boolean> {
    const base = await readMergeBase(this.repository.root, head, parent, { env: this.env });
    return !!base && base !== head && await this.resolveTree(base) === beforeTree;
  }

  /** Writes the blobs of `submission` that the repository lacks. Returns the paths whose content exists nowhere. */
  async #storeBlobs({ root, files }: Submission, commit: string): Promise<string[]> {
    const objectIds = files.flatMap(({ before, after }) => [before, after]).flatMap((entry) =>
      entry ? getObjectId(entry) : []
    );
    const input = objectIds.map((objectId) => `${objectId}\n`).join("");
    const listing = await runGit(this.repository.root, ["cat-file", "--batch-check=%(objectname)"], {
      input,
      env: this.env,
    });
    const presentIds = new Set(listing.split("\n"));
    const unavailablePaths = new Set(files.filter(({ nested }) => nested).map(({ path }) => path));
    for (const side of ["before", "after"] as const) {
      const absentFiles = files.filter((file) => file[side] && !presentIds.has(getObjectId(file[side])));
      const versions = new Map<string, FileVersion>(
        absentFiles.map((file) => [file.path, { hash: file[`${side}_hash`] ?? "", mode: parseInt(file[side]!, 8) }]),
      );
      const { gitDirectory } = this.repository;
      const entries = await hashVersions(versions, {
        store: this.store,
        root,
        gitDirectory,
        commit,
        shouldWrite: true,
        env: this.env,
      });
      for (const file of absentFiles) {
        if (getObjectId(entries.get(file.path) ?? "") !== getObjectId(file[side]!)) unavailablePaths.add(file.path);
      }
    }
    return [...unavailablePaths];
  }
}
