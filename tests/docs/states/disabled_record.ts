export default {
  parent: "entries",
  covers: ["context enable"],
  setup: (sandbox) => sandbox.runJson(["context", "disable", sandbox.samples["1f3a9c2e"]]),
};
