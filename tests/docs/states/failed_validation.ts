export default {
  parent: "open_run",
  covers: ["run validation dismiss"],
  async setup(sandbox) {
    await sandbox.runJson("run validate --task 12 -- cat mistyped.txt", { code: 1 });
    const { validations } = await sandbox.runJson("run show --task 12");
    sandbox.samples["8d41b7c0"] = validations.find(({ status }) => status === "failed").id.slice(-8);
  },
};
