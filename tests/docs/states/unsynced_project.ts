/** A registered project whose `origin` is empty. */
export default {
  parent: "team",
  covers: ["sync enable"],
  setup: (sandbox) => sandbox.runJson("init"),
};
