import { REVIEW_FLAGS } from "../../domain/review/flags.ts";
import { listReviewQueue } from "../../domain/review/reviews.ts";
import { loadWithMergeStatus } from "../../services/submission/refresh_status.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "List the tasks that wait for review, riskiest first",
  input: PAGE,
  async run(input, context) {
    const project = await context.resolveProject();
    const queue = await loadWithMergeStatus(
      context,
      project,
      (tx) => listReviewQueue(tx, project.id, toPage(input)),
      ({ tasks }) => tasks,
    );
    return { ...queue, flag_definitions: REVIEW_FLAGS };
  },
});
