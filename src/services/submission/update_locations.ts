import {
  findContinuedSubmission,
  findSubmission,
  saveWorkLocation,
  type WorkLocation,
} from "../../domain/merge/submissions.ts";
import { ContentStore } from "../../system/content/store.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { OutdatedSubmission } from "./refresh_status.ts";
import { loadTargetBranch } from "./target_branch.ts";
import { WorkLocator } from "./work_locator.ts";

/** Locates the work of each of `outdated` in the repository at `root`, and stores the result. */
export async function updateWorkLocations(
  context: ServiceContext,
  projectId: string,
  root: string,
  outdated: OutdatedSubmission[],
): Promise<void> {
  const target = await loadTargetBranch(context, projectId, root);
  const locator = new WorkLocator(root, new ContentStore(context.paths.content));
  const locations: WorkLocation[] = [];
  for (const { submission } of outdated) {
    const location = await locator.locateWork(submission, target);
    const continued = location.status === "missing" &&
      await context.read((tx) => findContinuedSubmission(tx, submission));
    locations.push(continued ? await locator.locateWork(continued, target) : location);
  }
  await context.write((tx) =>
    outdated.forEach(({ submission, signature }, index) => {
      // Another process may have merged the work since it was located.
      const current = findSubmission(tx, submission.task_id);
      if (current?.run_id !== submission.run_id || current.merge_commit !== submission.merge_commit) return;
      saveWorkLocation(tx, submission, locations[index], signature);
    })
  );
}
