import { Sandbox } from "./sandbox.ts";

export const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");

/** Fails if a file named `bad*` exists, or both `left` and `right`. It first runs ~/during_check, once. */
export const CHECK_SCRIPT =
  `if [ -e "$HOME/during_check" ]; then mv "$HOME/during_check" "$HOME/ran"; sh "$HOME/ran"; fi
for name in bad*; do [ -e "$name" ] && { echo "found $name"; exit 1; }; done
if [ -e left ] && [ -e right ]; then echo "left and right disagree"; exit 1; fi
`;

/** Returns LINES with the given 1-based lines replaced. */
export function editLines(replacements) {
  return LINES.replace(/^line (\d+)$/gm, (line, number) => replacements[number] ?? line);
}

/** Creates a project whose required check is CHECK_SCRIPT, and whose tasks need no review by default. */
export async function createMergeProject({ files = {}, review = "never" } = {}) {
  const sandbox = await Sandbox.createProject({ "check.sh": CHECK_SCRIPT, "a.txt": LINES, ...files });
  await sandbox.runJson("check add test -- sh check.sh");
  await sandbox.runJson(`project config review ${review}`);
  // Only `flagged` reads the verification status, which costs a second run of the check.
  if (review !== "flagged") await sandbox.runJson("project config verification off");
  return sandbox;
}

/** Starts a new task in its own worktree, or in the main checkout if `worktree` is false. */
export async function startTask(sandbox, title, { worktree = true, args = [] } = {}) {
  const command = ["task", "start", "--title", title, "--without-retrieval", "--override-reason", "Test", ...args];
  const { task, run } = await sandbox.runJson(worktree ? [...command, "--worktree"] : command);
  return { number: task.number, checkout: run.checkout };
}

export async function finishTask(sandbox, { number, checkout }, { override = false } = {}) {
  const overrideArgs = override ? " --allow-unvalidated --override-reason Test" : "";
  return (await sandbox.runJson(`task done ${number} --note "Did task ${number}"${overrideArgs}`, { cwd: checkout }))
    .task;
}

/** Starts a task, writes `files`, commits them if `commit` is set, and finishes the task. */
export async function createDoneTask(sandbox, title, files, { commit = false, override = false, ...options } = {}) {
  const started = await startTask(sandbox, title, options);
  sandbox.write(files, started.checkout);
  if (commit) sandbox.commit(`Commit for ${title}`, started.checkout);
  return { ...await finishTask(sandbox, started, { override }), checkout: started.checkout };
}

export async function showTask(sandbox, number) {
  return (await sandbox.runJson(`task show ${number}`)).task;
}

export function listOutcomes({ tasks }) {
  return tasks.map(({ number, outcome, reopened }) => `${number} ${outcome}${reopened ? " reopened" : ""}`);
}

export function writeHook(sandbox, name, script) {
  sandbox.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  Deno.chmodSync(`${sandbox.repo}/.git/hooks/${name}`, 0o755);
}
