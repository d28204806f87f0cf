import { BARE_REPOSITORY_STEPS } from "./bare_repositories.ts";
import { DELIVERY_TABLE } from "./deliveries.ts";
import { DISPATCH_TABLE } from "./dispatch.ts";
import { INPUT_TABLES } from "./inputs.ts";
import type { MigrationStep } from "./migration_step.ts";
import { REVIEW_TABLES } from "./review.ts";
import { RUN_DIFF_TABLE } from "./run_diffs.ts";
import { SUBAGENT_COLUMN } from "./subagents.ts";
import { SYNC_TABLES } from "./sync.ts";
import { WEB_TABLES } from "./web.ts";

/** The steps from format 1 to format 2, in order. */
export const FORMAT_2_STEPS: readonly MigrationStep[] = [
  SYNC_TABLES,
  REVIEW_TABLES,
  RUN_DIFF_TABLE,
  INPUT_TABLES,
  DELIVERY_TABLE,
  SUBAGENT_COLUMN,
  WEB_TABLES,
  DISPATCH_TABLE,
  ...BARE_REPOSITORY_STEPS,
];
