// Observes the events that Vitest sends to its reporters. The `--reporter` flag would replace the configured ones.
const { registerHooks } = require("node:module");
const { formatError, openReport, restoreEnvironment } = require("./report.cjs");

const INSTRUMENT_KEY = "istok.instrumentVitest";

exports.install = () => {
  restoreEnvironment();
  // The package does not export the Vitest class.
  const hooks = registerHooks({
    load(url, context, nextLoad) {
      const loaded = nextLoad(url, context);
      const source = url.includes("/vitest/dist/") ? Buffer.from(loaded.source).toString() : "";
      if (!/^(?:class Vitest |var Vitest = class)/m.test(source)) return loaded;
      return { ...loaded, source: `${source}\n;globalThis[Symbol.for("${INSTRUMENT_KEY}")]?.(Vitest);` };
    },
  });
  globalThis[Symbol.for(INSTRUMENT_KEY)] = (Vitest) => {
    hooks.deregister();
    const { report: notifyReporters } = Vitest.prototype;
    let report;
    Vitest.prototype.report = function (event) {
      // Vitest 3 renamed these events.
      if (event === "onTestRunStart" || event === "onPathsCollected") report ??= openReport({ runner: "vitest" });
      if (report && (event === "onTestRunEnd" || event === "onFinished")) {
        for (const file of this.state.getFiles()) addTask(report, file, []);
        report.end();
        report = undefined;
      }
      return notifyReporters.apply(this, arguments);
    };
  };
};

/** `names` is empty for the task of a file. */
function addTask(report, task, names) {
  const { state, errors = [] } = task.result ?? {};
  const file = task.filepath ?? task.file.filepath;
  const status = state === "pass" ? "passed" : state === "fail" ? "failed" : "skipped";
  const error = status === "failed" &&
    errors.map((cause) => cause.diff ? `${formatError(cause)}\n${cause.diff}` : formatError(cause)).join("\n");
  if (!task.tasks || error) {
    report.addTest({ name: names.join(" > "), file, status, error, scope: names.length === 0 ? "file" : undefined });
  }
  for (const child of task.tasks ?? []) addTask(report, child, [...names, child.name]);
}
