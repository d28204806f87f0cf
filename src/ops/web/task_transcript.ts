import { IstokError } from "../../base/errors.ts";
import { MIB } from "../../base/limits.ts";
import { listAttempts } from "../../domain/dispatch/attempts.ts";
import { findAnyTask } from "../../domain/task/tasks.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { readLog, toPlainText } from "../../system/process/log.ts";
import { TASK_ID } from "../fields/common.ts";
import { lineField, makeRequired } from "../framework/fields.ts";
import { defineWebRead } from "../framework/web_read.ts";

export default defineWebRead({
  summary: "Read the end of an attempt's transcript",
  input: { task_id: TASK_ID, attempt: makeRequired(lineField("The attempt's ID")) },
  async run(input, context) {
    const project = await context.resolveProject();
    const attempts = await context.read((tx) => listAttempts(tx, findAnyTask(tx, project.id, input.task_id).id));
    const attempt = attempts.find(({ id }) => id === input.attempt);
    if (!attempt) throw new IstokError("not_found", `The task has no attempt ${input.attempt}.`, "Reload the page.");
    const path = context.paths.getTranscriptPath(attempt.run_id, attempt.id);
    const { text, truncated } = readLog(path, { tail: Infinity, maxBytes: MIB });
    return { text: toPlainText(text), truncated, path, removed: !statIfPresent(path) };
  },
});
