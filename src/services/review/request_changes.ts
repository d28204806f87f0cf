import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import type { Project } from "../../domain/project/projects.ts";
import { requestChanges, requireReviewable } from "../../domain/review/reviews.ts";
import { listLatestRuns, type Run } from "../../domain/run/runs.ts";
import type { LineComment } from "../../domain/task/events.ts";
import { findTask, type Task } from "../../domain/task/tasks.ts";
import type { Tx } from "../../store/store.ts";
import type { Change } from "../../system/content/change.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { FILE_MODE } from "../../system/scan/files.ts";
import { pluralize, truncateToBytes, truncateToLine } from "../../text/format.ts";
import { loadTaskChange } from "../diff/task_change.ts";
import { scanFiles } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import type { TaskTarget } from "../task/change_task.ts";
import { decodeMaskedLines } from "./patches.ts";

export interface ChangesRequest extends TaskTarget {
  body: string;
  comment?: string[];
  diff_id?: string;
}

const COMMENT_PATTERN = /^(?:\.\/)?([^\n]+?):(-?)(\d{1,9})(?:-(\d{1,9}))?=(.*\S.*)$/s;
const MAX_QUOTED_LINES = 12;
const MAX_QUOTED_LINE_BYTES = 300;
const COMMENT_HINT = createHint`Write it like ${
  citeArgument("comment", "src/app.ts:12=Handle the empty list")
}. LINE may be a range, 12-15; a minus sign before it selects the old file.`;

/** Reopens a done task with the reviewer's feedback. Each comment is stored with the lines that it is about. */
export async function requestTaskChanges(
  context: ServiceContext,
  project: Project,
  { task_id, expected_revision, body, comment = [], diff_id }: ChangesRequest,
): Promise<{ task: Task }> {
  const findReviewableTask = (tx: Tx, diffId: string | undefined): Task => {
    const task = findTask(tx, project.id, task_id, expected_revision);
    requireReviewable(task, "request changes to", diffId);
    return task;
  };
  const parsedComments = comment.map(parseComment);
  const task = await context.read((tx) => findReviewableTask(tx, diff_id));
  const [run] = await context.read((tx) => listLatestRuns(tx, task.id, 1));
  const change = run && comment.length > 0 ? await loadTaskChange(context, run) : undefined;
  const comments: LineComment[] = [];
  for (const parsed of parsedComments) {
    comments.push({ ...parsed, lines: await loadQuotedLines(context, task, run, change, parsed) });
  }
  return {
    task: await context.write((tx) =>
      requestChanges(tx, findReviewableTask(tx, task.diff_id ?? undefined), body, comments)
    ),
  };
}

function parseComment(text: string): Omit<LineComment, "lines"> {
  const [, path, sign, first, last = first, body] = COMMENT_PATTERN.exec(text) ?? [];
  if (path && Number(first) > 0 && Number(last) >= Number(first)) {
    return { path, side: sign ? "old" : "new", line: Number(first), end_line: Number(last), body: body.trim() };
  }
  throw new UsageError(`comment "${truncateToLine(text, 80)}" is not PATH:LINE=TEXT.`, COMMENT_HINT, {
    field: "comment",
  });
}

/** Returns no lines if the file's content is not on this machine, or is binary. */
async function loadQuotedLines(
  context: ServiceContext,
  task: Task,
  run: Run | undefined,
  change: Change | undefined,
  { path, side, line, end_line }: Omit<LineComment, "lines">,
): Promise<string[]> {
  if (!run || !change) return [];
  const createError = (reason: string): UsageError =>
    new UsageError(
      `Cannot comment on ${truncateToLine(path, 200)}:${line}: ${reason}.`,
      createHint`${citeCommand("task diff", { task_id: task.number })} shows the files and lines.`,
      { field: "comment" },
    );
  const file = change.files.find((changedFile) => changedFile.path === path);
  let content: Uint8Array | undefined;
  if (file) {
    const version = side === "old" ? file.before : file.after ?? file.before;
    if (!version) throw createError("the task added the file, so it has no old lines");
    content = change.store.read(version.hash);
  } else if (statIfPresent(run.checkout)) {
    const scanned = (await scanFiles(context, run.checkout)).files.get(path);
    if (!scanned) throw createError(`task ${task.number} has no such file`);
    if (scanned.mode !== FILE_MODE.link) content = Deno.readFileSync(`${run.checkout}/${path}`);
  }
  if (!content || content.includes(0)) return [];
  const lines = decodeMaskedLines(run, path, content);
  if (end_line > lines.length) throw createError(`the file has ${pluralize(lines.length, "line")}`);
  const quoted = lines.slice(line - 1, Math.min(end_line, line - 1 + MAX_QUOTED_LINES));
  return quoted.map((text) => truncateToBytes(text, MAX_QUOTED_LINE_BYTES));
}
