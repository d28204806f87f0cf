import { citeCommand, createHint } from "../../base/hints.ts";
import { TEST_STATUSES } from "../../checks/results/test_results.ts";
import { loadRunTests } from "../../services/run/list_tests.ts";
import { formatNextPageHint, joinLines } from "../../views/layout.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { RUN_TARGET } from "../fields/run.ts";
import { enumField, listField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";
import { findTargetRun } from "../framework/run_resolution.ts";

export default defineOperation({
  summary: "List the tests that a run's checks ran",
  details: "It shows the latest result of each command, with failed tests first.",
  examples: ["istok run tests --task 12", "istok run tests 3f9c2a1e --status failed --status skipped"],
  effect: "read",
  input: { ...RUN_TARGET, status: listField(enumField("Only tests with this status", TEST_STATUSES)), ...PAGE },
  async run(input, context) {
    const { id } = await findTargetRun(context, input);
    const { tests, complete } = await loadRunTests(context, id);
    const matches = tests.filter(({ status }) => !input.status?.length || input.status.includes(status));
    const { limit, offset } = toPage(input);
    return { tests: matches.slice(offset, offset + limit), total: matches.length, complete };
  },
  view({ tests, total, complete }, style, input) {
    const hasBase = tests.some(({ base_status }) => base_status);
    const rows = tests.map((
      { status, base_status, file, name },
    ) => [status, ...hasBase ? [base_status ?? ""] : [], file ?? "", name]);
    return joinLines(
      total === 0
        ? style.hint("No tests found.")
        : style.renderTable(["Status", ...hasBase ? ["At base"] : [], "File", "Test"], rows),
      total > 0 && formatNextPageHint(style, input, rows.length, total),
      !complete &&
        style.hint(
          createHint`The list may lack tests: no check has run, one stopped early, or its runner does not name them. For such a runner, see ${
            citeCommand("check add", { name: "NAME", report: ["GLOB"], argv: ["COMMAND"] })
          }.`,
        ),
    );
  },
});
