// Listens to Mocha's runner. Mocha allows only one reporter, so adding one would replace the usual output.
const { formatError, openReport, restoreEnvironment } = require("./report.cjs");

exports.install = (entry) => {
  const exported = require(entry.slice(0, entry.lastIndexOf("/mocha/") + "/mocha/".length) + "index.js");
  const { prototype } = exported.default ?? exported;
  const { loadFilesAsync, run } = prototype;
  let report;
  // This is deferred, because the `mocha` executable may first start itself again with other Node.js flags.
  const startReport = () => {
    restoreEnvironment();
    return report ??= openReport({ runner: "mocha" });
  };

  prototype.loadFilesAsync = async function () {
    startReport();
    let file;
    this.suite.on("pre-require", (_context, path) => file = path);
    try {
      return await loadFilesAsync.apply(this, arguments);
    } catch (error) {
      report.addTest({ name: file, file, status: "failed", scope: "file", error: formatError(error) });
      report.end(true);
      throw error;
    }
  };

  prototype.run = function () {
    startReport();
    const addResult = (status) => (test, error) =>
      report.addTest({
        name: test.titlePath().join(" > "),
        file: test.file ?? test.parent?.file,
        status,
        error: status === "failed" && formatError(error),
      });
    return run.apply(this, arguments)
      .on("pass", addResult("passed"))
      .on("fail", addResult("failed"))
      .on("pending", addResult("skipped"))
      .prependListener("end", function () {
        report.end(this.failures > 0 && this.stats.tests < this.total);
      });
  };
};
