const ISSUES = [{ number: 7, title: "Fix the cart", state: "OPEN", url: "https://github.com/acme/shop/issues/7" }];

export default {
  parent: "project",
  covers: ["docs/moving-data.md#from-github"],
  setup(sandbox) {
    sandbox.stubProgram("gh", `echo '${JSON.stringify(ISSUES)}'`);
  },
  expectedOutput: [/Imported from GitHub[^]*1 task/],
};
