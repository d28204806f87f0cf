import { retrieveCode } from "../../code/ranking/retrieve.ts";
import { findSubmission } from "../../domain/merge/submissions.ts";
import type { Task } from "../../domain/task/tasks.ts";
import { lstatIfPresent } from "../../system/fs/files.ts";
import { getIndexLocation } from "../code/location.ts";
import type { DispatchSession } from "./session.ts";

/** The files that a task is expected to change. */
export interface LikelyFiles {
  /** Two tasks that share one of these never run together. */
  probable: ReadonlySet<string>;
  /** Two tasks that share one of these run together only if no other task can. It includes `probable`. */
  possible: ReadonlySet<string>;
}

const PATH_PATTERN = /(?<![\w./:-])(?:\.\/)?((?:[\w.-]{1,100}\/){0,20}[\w-][\w.-]{0,100}\.[a-z]\w{0,9})(?![\w/(-])/gi;
const MAX_NAMED_FILES = 100;
const MAX_RANKED_FILES = 3;

/** Uses the files that the task's text names or its earlier work changed, and otherwise the best search results. */
export async function loadLikelyFiles({ context, scope }: DispatchSession, task: Task): Promise<LikelyFiles> {
  const body = `${task.description}\n\n${task.acceptance_criteria}`.trim();
  const namedPaths = `${task.title}\n${body}`.matchAll(PATH_PATTERN).take(MAX_NAMED_FILES).map(([, path]) => path)
    .filter((path) => path.includes("/") || lstatIfPresent(`${scope.checkout}/${path}`));
  const submission = await context.read((tx) => findSubmission(tx, task.id));
  const probable = new Set([...namedPaths, ...submission?.files.map(({ path }) => path) ?? []]);
  if (probable.size > 0) return { probable, possible: probable };
  const { files } = await retrieveCode(getIndexLocation(context, scope), { title: task.title, body }, 0);
  return { probable: new Set(files.slice(0, 1)), possible: new Set(files.slice(0, MAX_RANKED_FILES)) };
}
