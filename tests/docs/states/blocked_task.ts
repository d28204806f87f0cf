export default {
  parent: "project",
  covers: ["task unblock", "task dependency remove"],
  async setup(sandbox) {
    await sandbox.runJson("task block 12 --reason Credentials");
    await sandbox.runJson("task dependency add 12 --blocker 9");
  },
};
