/** A repository whose `origin` is empty. From the command marked "on the other machine", commands use a second store. */
export default {
  parent: "repository",
  covers: ["docs/sync.md"],
  setup(sandbox) {
    sandbox.git(["init", "-q", "--bare", "--template=", `${sandbox.root}/origin.git`]);
    sandbox.git(["remote", "add", "origin", `${sandbox.root}/origin.git`]);
    // A background push could outlive the scenario, so `run` stands in for it.
    sandbox.env.ISTOK_SYNC_INTERVAL = "off";
  },
  async run(sandbox, command) {
    if (command.endsWith("# on the other machine")) {
      await sandbox.runCommand("istok sync");
      sandbox.env.ISTOK_DATABASE = `${sandbox.root}/other/istok.db`;
    }
    return sandbox.runCommand(command);
  },
  expectedOutput: [/Round discounts to whole cents/],
};
