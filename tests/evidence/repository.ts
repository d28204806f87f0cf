import assert from "node:assert/strict";
import { registerProject } from "../../src/domain/project/registry.ts";
import { Machine } from "../exchange/machine.ts";

const GIT_IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [[`GIT_${role}_NAME`, "Tester"], [`GIT_${role}_EMAIL`, "t@example.com"]]),
);

/** Shell text that gives git an identity and no configuration of the user's. */
export const ISOLATE_GIT = `export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 ${
  Object.entries(GIT_IDENTITY).map((entry) => entry.join("=")).join(" ")
}`;

/**
 * Creates a git repository with `files` committed, whose `directory` is a project with `checks` required. Operations
 * run in this process, and `root` is a directory outside the repository.
 */
export async function createRepository(files, { checks = { test: "sh check.sh" }, directory = "" } = {}) {
  const machine = await Machine.createEmpty();
  const runShell = (script, { cwd = machine.repo, mayFail = false } = {}) => {
    const args = ["-ec", `${ISOLATE_GIT}\n${script}`];
    const { success, stdout, stderr } = new Deno.Command("sh", { args, cwd }).outputSync();
    assert.ok(success || mayFail, `${script}\n${new TextDecoder().decode(stderr)}`);
    return success ? new TextDecoder().decode(stdout).trim() : undefined;
  };
  machine.write(files);
  runShell("git init -q -b main --template=; git add -A; git commit -qm Start");
  machine.repo += directory && `/${directory}`;
  await machine.createContext().write((tx) => registerProject(tx, { root: machine.repo, known_commit: null }, "shop"));
  await machine.runJson("project config verification off");
  for (const [name, command] of Object.entries(checks)) await machine.runJson(`check add ${name} -- ${command}`);
  return Object.assign(machine, {
    runShell,
    async startTask(flags = "") {
      const { task } = await machine.runJson(`task create --title Work ${flags}`);
      await machine.runJson(`task claim ${task.number} --without-retrieval --override-reason Unneeded`);
      return task.number;
    },
    listStatuses: () => machine.db.values("SELECT status FROM validations ORDER BY rowid"),
  });
}

/** Returns the command that completes a task whatever its tests prove. */
export function buildDoneCommand(task = 1) {
  return `task done ${task} --note Done --justification Unneeded`;
}
