export default {
  parent: "project",
  covers: ["task claim"],
  setup: (sandbox) => sandbox.addWorktree("shop-login", `${sandbox.home}/code/shop-login`),
};
