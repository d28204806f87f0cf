import type { CommandSpec } from "../../checks/command.ts";
import type { TestCounts, TestResults } from "../../checks/results/test_results.ts";

/** A command that passed on the files with the change. */
export interface PassedCheck {
  /** The name of a required check, or else the masked command. */
  name: string;
  isRequired: boolean;
  spec: CommandSpec;
  counts: TestCounts | null;
  results: TestResults;
  durationMs: number;
  /** True if a stored result shows that it passes on the files before the change, and none that it fails there. */
  hasPassedAtBase: boolean;
  /** The failures that it also had on the files with the change. */
  flakyResults: TestResults[];
}
