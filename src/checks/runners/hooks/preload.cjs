// Loaded through NODE_OPTIONS by every Node.js process of a check. It runs on the user's Node.js version.
const ENTRY_PATTERNS = {
  jest: /\/jest(?:-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/,
  mocha: /\/mocha\/(?:bin\/_?mocha|lib\/cli\/cli)(?:\.c?js)?$/,
  playwright: /\/(?:playwright|@playwright\/test)\/cli\.js$/,
  vitest: /\/vitest\/(?:vitest\.mjs|dist\/cli\.js)$/,
};

try {
  // fork() passes `--require` on in execArgv, even after a runner has removed it from NODE_OPTIONS.
  const isEnabled = (process.env.NODE_OPTIONS || "").includes(__dirname);
  if (isEnabled && !process.versions.deno && !process.versions.bun && require("node:worker_threads").isMainThread) {
    const entry = process.argv[1] && require("node:fs").existsSync(process.argv[1])
      ? require("node:fs").realpathSync(process.argv[1])
      : "";
    const isBelowNodeTest = process.env.ISTOK_NODE_TEST_PID !== undefined;
    const runner = !isBelowNodeTest && Object.keys(ENTRY_PATTERNS).find((name) => ENTRY_PATTERNS[name].test(entry));
    require(`./${runner || "node"}.cjs`).install(entry);
  }
} catch {
  // A hook must never break the command. Without a report, the results are parsed from the output.
}
