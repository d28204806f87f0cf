import { findStoredEvidence } from "../../domain/evidence/evidence.ts";
import { listLatestRuns } from "../../domain/run/runs.ts";
import { listEvents } from "../../domain/task/events.ts";
import { findTask } from "../../domain/task/tasks.ts";
import { renderTaskReport } from "../../reports/task_report.ts";
import { maskDocument } from "../../text/document_masking.ts";
import { TASK_ID } from "../fields/common.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Print a task, its criteria and its evidence as a pull request's description",
  examples: ["istok task report 12"],
  effect: "read",
  input: { task_id: TASK_ID },
  async run({ task_id }, context) {
    const { id } = await context.resolveProject();
    return context.read((tx) => {
      const task = findTask(tx, id, task_id);
      const [run] = task.state === "done" ? listLatestRuns(tx, task.id, 1) : [];
      const evidence = run?.evidence_level ? findStoredEvidence(tx, run.id) : undefined;
      const [approval] = task.review === "approved"
        ? listEvents(tx, task.id, { limit: 1, offset: 0 }, { kinds: ["approved"] })
        : [];
      return {
        markdown: renderTaskReport(
          maskDocument({ task, note: evidence ? run.summary : null, evidence, approval }),
        ),
      };
    });
  },
  view: ({ markdown }) => markdown.trimEnd(),
});
