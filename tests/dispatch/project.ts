import { buildTaskText, CHECK_ARGS, PROJECT_FILES, SCRIPTED_AGENT } from "../../tasks/dispatch/scripted_project.ts";
import { readTextIfPresent } from "../../src/system/fs/files.ts";
import { ISTOK, parseArgs, Sandbox } from "../support/sandbox.ts";

/** Creates a project with a task for each entry: its steps, or an array of its steps and flags of `task create`. */
export async function createDispatchProject(entries) {
  const sandbox = await Sandbox.createProject(PROJECT_FILES);
  sandbox.env.ISTOK_BIN = ISTOK;
  await sandbox.runJson(CHECK_ARGS);
  for (const [index, entry] of entries.entries()) {
    const [steps, flags = ""] = [entry].flat();
    const { title, description } = buildTaskText(index + 1, steps);
    await sandbox.runJson(["task", "create", "--title", title, "--description", description, ...parseArgs(flags)]);
  }
  return sandbox;
}

export function buildDispatchCommand(flags = "") {
  return ["dispatch", ...parseArgs(flags), "--", SCRIPTED_AGENT];
}

export function listOutcomes({ tasks }) {
  return tasks.map(({ number, outcome, attempts }) => `${number} ${outcome} ${attempts}`);
}

export function readHomeFile(sandbox, path) {
  return readTextIfPresent(`${sandbox.home}/${path}`);
}

export async function listStates(sandbox) {
  const { tasks } = await sandbox.runJson("task list --state ready,in_progress,blocked,done");
  return tasks.toSorted((a, b) => a.number - b.number).map(({ state }) => state);
}
