export default {
  parent: "project",
  covers: ["task reopen"],
  setup: (sandbox) => sandbox.runJson("task cancel 12 --reason Obsolete"),
};
