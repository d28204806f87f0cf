export default {
  covers: ["docs/quick-start.md"],
  setup: (sandbox) => Deno.mkdirSync(`${sandbox.home}/.codex`),
  expectedOutput: [/total 2 3 gave -1/, /Failed before, passes now: sh test.sh/],
};
