export default {
  parent: "project",
  covers: ["task restore"],
  setup: (sandbox) => sandbox.runJson("task delete 12 --reason Duplicate"),
};
