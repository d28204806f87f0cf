// Observes the event stream of node:test. A `--test-reporter` in NODE_OPTIONS would conflict with the command's own.
const fs = require("node:fs");
const path = require("node:path");
const { Readable } = require("node:stream");

const TEST_FILE_NAME = /(?:test|spec)[^/]*$/i;
const EARLY_EXIT_ERROR = "The process exited before its tests finished.";
const MAX_STDERR_LENGTH = 16384;
/** Exists if the test file processes of the `node --test` process with this PID write their own reports. */
const getChildMarkerPath = (pid) => `${__dirname}/children-${pid}`;
const loadReportModule = () => require("./report.cjs");

exports.install = (entry) => {
  const parentPid = process.env.ISTOK_NODE_TEST_PID;
  const isChild = parentPid === String(process.ppid) && process.env.NODE_TEST_CONTEXT !== undefined;
  if (parentPid !== undefined) {
    loadReportModule().restoreEnvironment();
    delete process.env.ISTOK_NODE_TEST_PID;
    if (!isChild) return;
    fs.writeFileSync(getChildMarkerPath(parentPid), "");
  }
  const ignoresOnly = isChild && !process.execArgv.includes("--test-only");
  const header = { runner: "node", isChild, ignoresOnly };
  const observers = new Map();
  const { push } = Readable.prototype;
  Readable.prototype.push = function (event) {
    if (this.constructor?.name === "TestsStream") {
      try {
        if (!observers.has(this)) observers.set(this, createObserver(header, entry));
        observers.get(this).handleEvent(event);
      } catch {
        // An unknown event format must not fail the tests.
      }
    }
    return push.apply(this, arguments);
  };
  const isTestFile = isChild || (TEST_FILE_NAME.test(entry) && !entry.includes("/node_modules/"));
  let hasDrainedEventLoop = false;
  process.once("beforeExit", () => hasDrainedEventLoop = true);
  process.on("exit", (code) => {
    if (code !== 0) return;
    observers.forEach((observer) => observer.handleExit(hasDrainedEventLoop));
    if (observers.size === 0 && isTestFile) reportFileWithoutTests(header, entry, hasDrainedEventLoop);
  });
};

/** Node.js counts such a file as one passed test, which is right only for a script of plain assertions. */
function reportFileWithoutTests(header, file, hasDrainedEventLoop) {
  const hasLoaded = (name) => process.moduleLoadList.includes(`NativeModule ${name}`);
  const test = hasLoaded("test")
    ? !hasDrainedEventLoop && { status: "failed", scope: "file", error: EARLY_EXIT_ERROR }
    : header.isChild && /\b(?:assert|expect|throw)\b/.test(fs.readFileSync(file, "utf8")) && { status: "passed" };
  if (!test) return;
  const report = loadReportModule().openReport(header);
  report.addTest({ name: path.basename(file), file, ...test });
  report.end();
}

function createObserver(header, entry) {
  const { formatError, openReport, restoreEnvironment } = loadReportModule();
  if (!header.isChild) {
    // The test file processes need the preload, and remove it themselves.
    restoreEnvironment("NODE_OPTIONS");
    process.env.ISTOK_NODE_TEST_PID = String(process.pid);
  }
  const report = openReport(header);
  const names = [];
  const pendingTests = new Set();
  const stderrByFile = new Map();
  let hasChildReports = false;
  let hasEnded = false;

  const addResult = (type, data, file) => {
    const { error, type: kind } = data.details;
    const isSkipped = data.skip !== undefined || data.todo !== undefined;
    const status = isSkipped ? "skipped" : type === "test:pass" ? "passed" : "failed";
    const hasOwnError = status === "failed" && error.failureType !== "subtestsFailed";
    if (kind === "suite" && !hasOwnError && !isSkipped) return;
    report.addTest({
      name: [...names.slice(0, data.nesting), data.name].join(" > "),
      // data.file is where test() was called, which may be a helper module.
      file: TEST_FILE_NAME.test(file) ? file : data.entryFile || entry || file,
      status,
      error: hasOwnError && formatError(error.cause ?? error),
    });
  };

  return {
    handleEvent(event) {
      if (event === null) {
        hasEnded = true;
        return report.end();
      }
      const { type, data } = event;
      const file = data.file?.startsWith("file:") ? require("node:url").fileURLToPath(data.file) : data.file;
      if (type === "test:stderr") {
        stderrByFile.set(
          path.resolve(file),
          ((stderrByFile.get(path.resolve(file)) ?? "") + data.message).slice(-MAX_STDERR_LENGTH),
        );
      }
      if (data.name === undefined) return;
      if (data.nesting === 0 && path.resolve(data.name) === file) {
        if (type !== "test:fail" || data.details.error.failureType === "subtestsFailed") return;
        const error = stderrByFile.get(file) ?? formatError(data.details.error.cause ?? data.details.error);
        return report.addTest({ name: data.name, file, status: "failed", scope: "file", error });
      }
      hasChildReports ||= !header.isChild && fs.existsSync(getChildMarkerPath(process.pid));
      if (hasChildReports) return;
      const key = `${data.testId} ${data.nesting} ${data.line} ${data.name}`;
      if (type === "test:enqueue") pendingTests.add(key);
      else if (type === "test:start") names[data.nesting] = data.name;
      else if (type === "test:complete" || (type === "test:dequeue" && data.type === "suite")) pendingTests.delete(key);
      else if (type === "test:pass" || type === "test:fail") addResult(type, data, file);
    },
    handleExit(hasDrainedEventLoop) {
      if (hasEnded) return;
      // An `after` hook may call process.exit() once every test has finished. A filtered test stays pending.
      if (pendingTests.size > 0 && !hasDrainedEventLoop) {
        report.addTest({ name: entry, file: entry, status: "failed", scope: "file", error: EARLY_EXIT_ERROR });
      }
      report.end();
    },
  };
}
