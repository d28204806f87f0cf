export default {
  parent: "project",
  covers: ["project restore"],
  setup: (sandbox) => sandbox.runJson("project delete --yes"),
};
