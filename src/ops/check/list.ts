import { citeCommand, createHint } from "../../base/hints.ts";
import { formatDuration } from "../../base/time.ts";
import { listChecks } from "../../domain/evidence/checks.ts";
import { formatNextPageHint, joinDetails, joinLines } from "../../views/layout.ts";
import { PAGE, toPage } from "../fields/common.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "List the required checks",
  examples: ["istok check list"],
  effect: "read",
  listedFor: "supervisor",
  input: PAGE,
  async run(input, context) {
    const { id } = await context.resolveProject();
    const checks = await context.read((tx) => listChecks(tx, id));
    const { limit, offset } = toPage(input, checks.length);
    return { checks: checks.slice(offset, offset + limit), total: checks.length };
  },
  view({ checks, total }, style, input) {
    if (total === 0) {
      return style.hint(
        createHint`No check is required. Add one with ${
          citeCommand("check add", { name: "test", argv: ["COMMAND"] })
        }.`,
      );
    }
    const rows = checks.map((
      { name, command, timeout_ms, ignore, task, paths, allow_base_failures, approved },
    ) => [
      approved ? name : `${name} (not approved)`,
      command,
      formatDuration(timeout_ms),
      ignore.join(", "),
      joinDetails(task !== null && `task ${task}`, paths.join(", "), allow_base_failures && "allows base failures"),
    ]);
    return joinLines(
      style.renderTable(["Name", "Command", "Timeout", "Ignores", "Scope"], rows),
      formatNextPageHint(style, input, rows.length, total),
    );
  },
});
