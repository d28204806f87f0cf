export default {
  parent: "entries",
  covers: ["context restore", "knowledge restore"],
  async setup(sandbox) {
    await sandbox.runJson(["context", "delete", sandbox.samples["1f3a9c2e"]]);
    await sandbox.runJson(["knowledge", "delete", sandbox.samples["7be04d11"]]);
  },
};
