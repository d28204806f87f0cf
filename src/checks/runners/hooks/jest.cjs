// Reads the result of runCLI(). The `--reporters` and `--testResultsProcessor` flags would replace the configured ones.
const Module = require("node:module");
const { openReport, restoreEnvironment } = require("./report.cjs");

exports.install = () => {
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (request !== "@jest/core") return loaded;
    return new Proxy({}, { get: (_, name) => name === "runCLI" ? wrapRunCli(loaded.runCLI) : loaded[name] });
  };
};

function wrapRunCli(runCli) {
  return async (argv, projects) => {
    if (argv.clearCache || argv.showConfig || argv.listTests) return runCli(argv, projects);
    restoreEnvironment();
    const report = openReport({ runner: "jest" });
    const outcome = await runCli(argv, projects);
    for (const { testFilePath: file, testResults, testExecError, failureMessage } of outcome.results.testResults) {
      for (const { ancestorTitles, title, status, failureMessages } of testResults) {
        report.addTest({
          name: [...ancestorTitles, title].join(" > "),
          file,
          status: status === "passed" || status === "failed" ? status : "skipped",
          error: status === "failed" && failureMessages.join("\n"),
        });
      }
      if (testExecError) report.addTest({ name: file, file, status: "failed", scope: "file", error: failureMessage });
    }
    report.end();
    return outcome;
  };
}
