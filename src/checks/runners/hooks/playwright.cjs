// A Playwright reporter. PW_TEST_REPORTER adds it to the configured ones.
const { formatError, openReport, restoreEnvironment } = require("./report.cjs");

module.exports = class Reporter {
  static install() {
    process.env.PW_TEST_REPORTER ??= __filename;
  }

  constructor() {
    restoreEnvironment();
    delete process.env.PW_TEST_REPORTER;
    this.report = openReport({ runner: "playwright" });
  }

  printsToStdio() {
    return false;
  }

  onBegin(_config, suite) {
    this.suite = suite;
  }

  onError(error) {
    const file = error.location?.file;
    if (file) this.report.addTest({ name: file, file, status: "failed", scope: "file", error: formatError(error) });
  }

  onEnd() {
    for (const test of this.suite?.allTests() ?? []) {
      const [, project, , ...titles] = test.titlePath();
      const outcome = test.outcome();
      this.report.addTest({
        name: (project ? `[${project}] ` : "") + titles.join(" > "),
        file: test.location.file,
        status: outcome === "skipped" ? outcome : outcome === "unexpected" ? "failed" : "passed",
        error: outcome === "unexpected" && test.results.at(-1).errors.map(formatError).join("\n"),
      });
    }
    this.report.end();
  }
};
