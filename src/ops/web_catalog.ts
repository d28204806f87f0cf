import type { Catalog } from "./framework/operation.ts";

/** The operations that only the web UI uses. They are separate, so that help and the MCP server never load them. */
export const WEB_OPERATIONS = {
  "activity": () => import("./web/activity.ts"),
  "checkout version": () => import("./web/checkout_version.ts"),
  "concerns": () => import("./web/concerns.ts"),
  "context budget": () => import("./web/context_budget.ts"),
  "home": () => import("./web/home.ts"),
  "merge queue": () => import("./web/merge_queue.ts"),
  "review queue": () => import("./web/review_queue.ts"),
  "task review": () => import("./web/task_review.ts"),
  "task suggestions": () => import("./web/task_suggestions.ts"),
  "task attempts": () => import("./web/task_attempts.ts"),
  "task transcript": () => import("./web/task_transcript.ts"),
  "task board": () => import("./web/task_board.ts"),
  "task graph": () => import("./web/task_graph.ts"),
  "task labels": () => import("./web/task_labels.ts"),
  "task page": () => import("./web/task_page.ts"),
  "symbol page": () => import("./web/symbol_page.ts"),
  "run callers": () => import("./web/run_callers.ts"),
  "run file": () => import("./web/run_file.ts"),
  "run patches": () => import("./web/run_patches.ts"),
  "run log file": () => import("./web/run_log_file.ts"),
  "run output": () => import("./web/run_output.ts"),
} satisfies Catalog;
