export default {
  parent: "project",
  covers: ["setup --undo", "doctor", "docs/troubleshooting.md"],
  setup: (sandbox) => sandbox.runJson("setup"),
};
