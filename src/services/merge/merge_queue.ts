import type { Project } from "../../domain/project/projects.ts";
import { getRunById } from "../../domain/run/runs.ts";
import { type Branch, readBranch } from "../../system/git/branches.ts";
import { formatList } from "../../text/format.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { requireTargetBranch } from "../submission/target_branch.ts";
import { WorkLocator } from "../submission/work_locator.ts";
import { formatMergeSubject, formatTaskBody, formatWorkSubject } from "./commit_message.ts";
import type { CommitResult, Committer } from "./committer.ts";
import type { Integrator } from "./integration.ts";
import type { CheckFailure, MergeChecker } from "./merge_checks.ts";
import {
  describeCheckFailure,
  findReviewRejection,
  formatOutputBlock,
  type MergeItem,
  type MergeOutcome,
  recordMerge,
  type Rejection,
  reopenRejectedTask,
} from "./outcomes.ts";
import { describeBlockingEdits, loadTargetCheckout, planCheckoutUpdate, updateTarget } from "./target_update.ts";

/** A task in a batch. `commit` has the target, the earlier tasks of the batch, and this one. */
interface Step {
  item: MergeItem;
  commit: string;
}

export interface MergeTools {
  integrator: Integrator;
  checker: MergeChecker;
  /** Undefined in a dry run, which commits nothing, runs no check and changes no task. */
  committer: Committer | undefined;
}

/** How often the queue starts again on a target that someone else has moved. */
const MAX_TARGET_MOVES = 10;

/**
 * Merges tasks in rounds. A round commits every remaining task on top of the target and checks the last commit. If
 * that fails, it bisects the commits, moves the target to the last one that passed, and rejects the task after it.
 */
export class MergeQueue {
  readonly outcomes = new Map<string, MergeOutcome>();
  readonly #locator: WorkLocator;
  #targetMoveCount = 0;

  constructor(
    readonly context: ServiceContext,
    readonly project: Project,
    readonly targetName: string,
    readonly tools: MergeTools,
  ) {
    this.#locator = new WorkLocator(tools.integrator.repository.root, tools.integrator.store);
  }

  /** Gives each of `items` an outcome. Each item's prerequisites are earlier items, or have an outcome already. */
  async mergeAll(items: MergeItem[]): Promise<void> {
    const { context, project, targetName } = this;
    for (
      let remaining = items;
      remaining.length > 0;
      remaining = remaining.filter(({ task }) => !this.outcomes.has(task.id))
    ) {
      context.signal?.throwIfAborted();
      const target = await requireTargetBranch(context, project.id, this.#locator.directory, "merge", targetName);
      const steps = await this.#buildBatch(remaining, target);
      if (steps.length > 0 && this.tools.committer) await this.#mergeBatch(steps, target);
      else for (const { item } of steps) this.#setOutcome(item, { outcome: "merged" });
    }
  }

  async #buildBatch(items: MergeItem[], target: Branch): Promise<Step[]> {
    const { integrator, committer } = this.tools;
    const checkout = await loadTargetCheckout(this.#locator.directory, target.name);
    const steps: Step[] = [];
    const blockedItems = new Map<MergeItem, Rejection>();
    for (const item of items) {
      if (await this.#locator.containsWork(item.submission, target.commit)) {
        if (committer) await this.context.write((tx) => recordMerge(tx, item, target.name, target.commit));
        this.#setOutcome(item, {
          outcome: "merged",
          commit: target.commit,
          detail: `${target.name} already has its work.`,
        });
        continue;
      }
      const unmerged = item.prerequisites.filter(({ id }) =>
        this.outcomes.get(id)?.outcome !== "merged" && !steps.some((step) => step.item.task.id === id)
      );
      const rejection = await this.context.read((tx) => findReviewRejection(tx, item)) ??
        this.#inheritRejection(unmerged);
      if (rejection) await this.#reject(item, rejection);
      if (rejection || unmerged.length > 0) continue;
      const result = await this.#commitItem(item, steps.at(-1)?.commit ?? target.commit, target);
      if (typeof result !== "string") {
        // A conflict with a task that is not merged yet is judged in the next round, since that task may fail.
        if (steps.length === 0 || !committer) await this.#reject(item, result);
        continue;
      }
      const submissions = [...steps.map((step) => step.item.submission), item.submission];
      const plan = checkout &&
        await planCheckoutUpdate(checkout, integrator.store, target.commit, result, submissions, {
          env: integrator.env,
        });
      if (plan?.blockingPaths.length) {
        blockedItems.set(item, { outcome: "conflict", detail: describeBlockingEdits(checkout!, plan) });
      } else steps.push({ item, commit: result });
    }
    // The edits that are in the way may be the work of a later task in the batch.
    if (steps.length === 0 || !committer) {
      for (const [item, rejection] of blockedItems) await this.#reject(item, rejection);
    }
    return steps;
  }

  #inheritRejection(prerequisites: MergeItem["prerequisites"]): Rejection | undefined {
    const failed = prerequisites.values().map(({ id }) => this.outcomes.get(id)).find(Boolean);
    return failed &&
      {
        outcome: failed.outcome as Rejection["outcome"],
        detail: `It waits for task ${failed.number}, which was not merged.`,
      };
  }

  /** Returns the commit that adds the work of `item` to `parent`. */
  async #commitItem(item: MergeItem, parent: string, target: Branch): Promise<string | Rejection> {
    const { task, submission } = item;
    const { integrator, committer } = this.tools;
    this.context.progress?.(`Merging task ${task.number}`);
    const integration = await integrator.integrate(submission, parent, target.commit);
    if (integration.status === "unavailable") {
      const paths = formatList(integration.paths, 5);
      const detail = submission.files.some(({ nested }) => nested)
        ? `Its changes to ${paths} are in a submodule or cannot be read. Commit and merge it with git.`
        : `The content of ${paths} was too large to keep, and its checkout no longer has it.`;
      return { outcome: "conflict", detail };
    }
    if (integration.status === "conflict") {
      const { paths, messages } = integration;
      const detail = `It conflicts with ${target.name} in ${formatList(paths)}.${
        formatOutputBlock(messages.join("\n"))
      }`;
      return { outcome: "conflict", detail, paths, needsRework: true };
    }
    const { tree, history } = integration;
    if (tree === await integrator.resolveTree(parent)) return parent;
    if (!committer) return await integrator.createTempCommit(tree, history ? [parent, history.head] : [parent]);
    const note = await this.context.read((tx) => getRunById(tx, submission.run_id).summary);
    const body = formatTaskBody(task, submission, note ?? "");
    const workMessage = `${formatWorkSubject(task)}\n\n${body}`;
    if (!history) return toCommit(await committer.commit({ tree, parents: [parent], message: workMessage }));
    const { head, uncommittedTree } = history;
    const source = uncommittedTree
      ? toCommit(await committer.commit({ tree: uncommittedTree, parents: [head], message: workMessage }))
      : head;
    if (typeof source !== "string") return source;
    const message = `${formatMergeSubject(task, target.name)}\n\n${uncommittedTree ? "" : body}`;
    return toCommit(await committer.commit({ tree, parents: [parent, source], message }));
  }

  async #mergeBatch(steps: Step[], target: Branch): Promise<void> {
    const { checker } = this.tools;
    checker.targetCommit = target.commit;
    const checkFirstSteps = (count: number): Promise<CheckFailure | undefined> =>
      checker.checkCommit(steps[count - 1].commit, steps.slice(0, count).map(({ item }) => item.submission));
    let failure = await checkFirstSteps(steps.length);
    if (!failure) return void await this.#moveTarget(steps, target);
    let [passingCount, failingCount] = [0, steps.length];
    while (failingCount - passingCount > 1) {
      const count = Math.floor((passingCount + failingCount) / 2);
      const prefixFailure = await checkFirstSteps(count);
      if (prefixFailure) [failingCount, failure] = [count, prefixFailure];
      else passingCount = count;
    }
    if (passingCount > 0 && !await this.#moveTarget(steps.slice(0, passingCount), target)) return;
    const { item } = steps[passingCount];
    const base = steps[passingCount - 1]?.commit ?? target.commit;
    const baseFailure = await checker.checkBase(
      base,
      failure,
      steps.slice(0, passingCount).map(({ item }) => item.submission),
    );
    if (baseFailure) {
      const detail = describeCheckFailure(baseFailure, `${target.name} itself, so the task stays done`);
      for (const step of steps.slice(passingCount)) {
        await this.#reject(step.item, { outcome: "checks_failed", detail, log: baseFailure.logPath });
      }
    } else if ((await readBranch(this.#locator.directory, target.name))?.commit === base || this.#countTargetMove()) {
      const detail = describeCheckFailure(failure, `its merge with ${target.name}`);
      await this.#reject(item, { outcome: "checks_failed", detail, log: failure.logPath, needsRework: true });
    }
  }

  /** Moves the target to the last of `steps`. Returns false if it did not, in which case the round starts again. */
  async #moveTarget(steps: Step[], target: Branch): Promise<boolean> {
    const { context, tools: { integrator } } = this;
    context.signal?.throwIfAborted();
    // A review can arrive while the checks run.
    if (await context.read((tx) => steps.some(({ item }) => findReviewRejection(tx, item)))) return false;
    const submissions = steps.map(({ item }) => item.submission);
    const update = await updateTarget(
      this.#locator.directory,
      integrator.store,
      target,
      steps.at(-1)!.commit,
      submissions,
    );
    if (update.status === "updated") {
      for (const { item, commit } of steps) this.#setOutcome(item, { outcome: "merged", commit });
      await context.write((tx) => steps.forEach(({ item, commit }) => recordMerge(tx, item, target.name, commit)));
      return true;
    }
    if (update.status === "refused" || this.#countTargetMove()) {
      const detail = update.status === "refused"
        ? update.reason
        : `${target.name} moved during each of ${MAX_TARGET_MOVES} attempts. Merge again.`;
      for (const { item } of steps) await this.#reject(item, { outcome: "conflict", detail });
    }
    return false;
  }

  /** Returns true once the target has moved too often to start again. */
  #countTargetMove(): boolean {
    return ++this.#targetMoveCount >= MAX_TARGET_MOVES;
  }

  async #reject(item: MergeItem, rejection: Rejection): Promise<void> {
    const reopened = !!rejection.needsRework && !!this.tools.committer &&
      await this.context.write((tx) => reopenRejectedTask(tx, item, this.targetName, rejection));
    this.#setOutcome(item, { outcome: rejection.outcome, detail: rejection.detail, log: rejection.log, reopened });
  }

  #setOutcome({ task }: MergeItem, result: Pick<MergeOutcome, "outcome"> & Partial<MergeOutcome>): void {
    const { outcome, commit = null, reopened = false, detail = null, log } = result;
    this.outcomes.set(task.id, { number: task.number, title: task.title, outcome, commit, reopened, detail, log });
  }
}

function toCommit(result: CommitResult): string | Rejection {
  if ("commit" in result) return result.commit;
  const output = formatOutputBlock(result.output);
  return result.rejected === "files"
    ? { outcome: "checks_failed", detail: `The pre-commit hook rejected it.${output}`, needsRework: true }
    : {
      outcome: "checks_failed",
      detail:
        `A hook rejected the commit message, whose subject is the task's title. Change the title, then merge again.${output}`,
    };
}
