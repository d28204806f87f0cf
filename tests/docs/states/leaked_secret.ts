const TOKEN = "vermilion-harbor";

export default {
  parent: "project",
  covers: ["secret erase", "docs/security.md"],
  setup(sandbox) {
    sandbox.env.LEAKED_TOKEN = TOKEN;
    sandbox.write({ "token.txt": `${TOKEN}\n` });
  },
};
