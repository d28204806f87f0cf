// Writes a hook report: a header line, one line for each test, and an end line. See ../hook_reports.ts.
const fs = require("node:fs");

const MAX_ERROR_LENGTH = 16384;
// Tests may replace these functions with mocks.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
const additions = JSON.parse(fs.readFileSync(`${__dirname}/environment.json`, "utf8"));

/** Removes the hooks from the environment, so that a runner started by a test writes no report. */
exports.restoreEnvironment = (keptName) => {
  for (const [name, addition] of Object.entries(additions)) {
    if (name === keptName || process.env[name] === undefined) continue;
    const { text, separator } = addition;
    const value = process.env[name].replace(text + separator, "").replace(separator + text, "").replace(text, "");
    if (value === "") delete process.env[name];
    else process.env[name] = value;
  }
};

exports.openReport = (header) => {
  let descriptor;
  const writeLine = (record) => {
    try {
      descriptor ??= openSync(`${__dirname}/reports/${process.hrtime.bigint()}-${process.pid}.jsonl`, "a");
      writeSync(descriptor, `${stringify(record)}\n`);
    } catch {
      // A report without an end line is treated as incomplete.
    }
  };
  writeLine(header);
  return {
    addTest: (test) => writeLine({ ...test, error: test.error ? test.error.slice(0, MAX_ERROR_LENGTH) : undefined }),
    /** `mayOmitTests` is true if a failure kept tests from starting. */
    end: (mayOmitTests) => writeLine({ end: true, mayOmitTests }),
  };
};

/** Returns the message and stack trace of `error`, which may be any thrown value. */
exports.formatError = (error) => {
  if (typeof error?.message !== "string") {
    return typeof error === "string" ? error : require("node:util").inspect(error);
  }
  const stack = typeof error.stack === "string" ? error.stack : "";
  return stack.includes(error.message.trim()) ? stack : `${error.message}\n${stack}`;
};
