import { requireRole } from "../../base/authorization.ts";
import { createCommand } from "../../checks/command.ts";
import { buildCommandSpec } from "../../checks/command_request.ts";
import {
  addCheck,
  approveCheck,
  findCheckByName,
  hasCheckSpec,
  removeCheck,
  saveCheckSecrets,
} from "../../domain/evidence/checks.ts";
import { findTask } from "../../domain/task/tasks.ts";
import { formatList, truncateToLine } from "../../text/format.ts";
import { COMMAND_FIELDS } from "../fields/command.ts";
import { booleanField, globField, lineField, listField, makeRequired } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Require a command to pass before a task is done",
  details: "Adding a name that exists replaces that check.",
  examples: [
    "istok check add test -- go test ./...",
    "istok check add lint --cwd web --timeout 5m --ignore '*.md' -- npm run lint",
    "istok check add java --report 'target/surefire-reports/*.xml' -- mvn test",
    "istok check add web --path 'web/**' --allow-base-failures -- npm test",
  ],
  effect: "write",
  listedFor: "supervisor",
  frontEnds: ["cli", "mcp"],
  input: {
    name: makeRequired(lineField("A short name, such as test", { positional: "NAME" })),
    ...COMMAND_FIELDS,
    argv: makeRequired(COMMAND_FIELDS.argv),
    ignore: listField(globField("A glob of paths whose changes do not matter to this check")),
    path: listField(globField("Require it only when a file that matches this glob has changed")),
    task: lineField("Require it for this task alone"),
    allow_base_failures: booleanField("Pass although tests fail, if they fail in the same way without the change"),
    report: listField(globField("A glob of the JUnit XML files that the command writes")),
  },
  async run(input, context) {
    const { project, checkout } = await context.resolveCheckout();
    const reports = input.report?.length ? { reports: input.report } : {};
    const command = createCommand({ ...buildCommandSpec(input.argv, input, checkout), ...reports }, true);
    return context.write((tx) => {
      const options = {
        ignore: input.ignore ?? [],
        paths: input.path?.length ? input.path : undefined,
        task_id: input.task === undefined ? undefined : findTask(tx, project.id, input.task).id,
        allow_base_failures: input.allow_base_failures || undefined,
      };
      const existingCheck = findCheckByName(tx, project.id, input.name);
      if (existingCheck) {
        requireRole(context.role, "supervisor", "change a required check");
        // A new ID would make the other machines lose their copies of the secret.
        if (
          command.stored.masked && hasCheckSpec(tx, existingCheck, { ...command.stored, ...options })
        ) {
          saveCheckSecrets(context.paths, existingCheck.id, command);
          return { check: approveCheck(tx, existingCheck), replaced: existingCheck.command };
        }
        removeCheck(tx, context.paths, existingCheck);
      }
      return {
        check: addCheck(tx, context.paths, project.id, input.name, command, options),
        replaced: existingCheck?.command ?? null,
      };
    });
  },
  view: ({ check, replaced }, style) =>
    `${check.task ? `Task ${check.task}` : "Every task"} now needs ${
      style.colorize("strong", truncateToLine(check.name))
    } to pass${check.paths.length > 0 ? ` if it changes ${truncateToLine(formatList(check.paths), 200)}` : ""}: ${
      truncateToLine(check.command, 500)
    }` +
    (replaced ? `\nIt replaces: ${truncateToLine(replaced, 500)}` : ""),
});
