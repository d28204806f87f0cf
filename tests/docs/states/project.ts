/** The registered project "shop", with ready tasks 1 to 13 and no required check. */
export default {
  parent: "repository",
  covers: [
    ...["project show", "project list", "project rename", "project config", "project delete"],
    ...["task start", "task create", "task list", "task ready", "task search", "task show", "task update"],
    ...["task comment", "task block", "task cancel", "task delete", "task dependency add", "task done 13"],
    ...[
      "setup",
      "check add",
      "context add",
      "knowledge add",
      "search",
      "index status",
      "index complete",
      "index rebuild",
    ],
    ...["graph symbol", "graph neighbors", "graph callers", "graph path", "graph impact"],
    ...["docs/agents.md", "docs/concepts.md", "docs/configuration.md", "docs/context.md", "docs/evidence.md"],
    ...["docs/index.md", "docs/retrieval.md"],
  ],
  async setup(sandbox) {
    await sandbox.runJson("init");
    for (let number = 1; number <= 13; number++) {
      const title = number === 12 ? "Fix the login redirect" : `Task ${number}`;
      await sandbox.runJson(["task", "create", "--title", title, "--label", "auth"]);
    }
  },
  /** The pages leave out the edit that precedes `task done`. */
  run(sandbox, command) {
    if (command.startsWith("istok task done")) sandbox.write({ "src/edit.ts": "export const isEdited = true;\n" });
    return sandbox.runCommand(command);
  },
};
