import { PendingFailures } from "./pending_failures.ts";
import { parseLabeledCounts, type Runner } from "./runner.ts";
import { listIntegrationTestPaths, RustFiles, selectRustTests } from "./rust_files.ts";

const RESULT_LINE =
  /^ *(?:TRY \d+ )?(PASS|LEAK|SKIP|FAIL|ABORT|TIMEOUT|TMT|XFAIL|LEAK-FAIL|FL\+LK|SIG[A-Z]+|SEGV) \[[ \d.s]+\] (?:\([^)]*\) )?(\S+) +(\S.*)$/;
/** Lines of the test harness around a test's own output. */
const HARNESS_LINE =
  /^ {2}\w+ ─+$|^─+$|^ +(?:running 1 test$|test .* \.\.\. FAILED$|failures:$|test result: )|^ +Cancelling due to/;

export const nextest: Runner = {
  name: "nextest",
  commandPattern: /^cargo(?: \+\S+)? nextest run/,
  linePattern: /^ +Starting \d+ tests? across \d+ binar/,
  createParser(results, { files }) {
    const failures = new PendingFailures(results);
    const rustFiles = new RustFiles(files);
    const rootFiles = new Map<string, string[]>();
    let currentName = "";
    const findFile = (binaryId: string, name: string): string | undefined => {
      const [packageName, target] = binaryId.split("::");
      const paths = !target
        ? ["src/lib.rs"]
        : target.startsWith("bin/")
        ? [`src/${target}.rs`, "src/main.rs"]
        : listIntegrationTestPaths(target);
      if (!rootFiles.has(binaryId)) rootFiles.set(binaryId, rustFiles.listTargetFiles(packageName, paths));
      return rustFiles.findTestFile(rootFiles.get(binaryId)!, name);
    };
    return {
      isActive: false,
      readLine(this: { isActive: boolean }, line) {
        const [, outcome, binaryId, name] = RESULT_LINE.exec(line) ?? [];
        this.isActive = !/^ {5}Summary \[[ \d.s]+\] [\d/]+ tests? run: /.test(line);
        if (!this.isActive) {
          failures.flush();
          results.addSummary(parseLabeledCounts(line));
          // `2/5 tests run` means that a failure cancelled the rest.
          results.mayOmitTests ||= /\d\/\d+ tests? run/.test(line);
        } else if (outcome) {
          const key = `${binaryId} ${currentName = name}`;
          const status = outcome === "SKIP"
            ? "skipped"
            : outcome === "PASS" || outcome === "LEAK"
            ? "passed"
            : "failed";
          failures.deleteTest(key);
          failures.addTest(key, { name, file: findFile(binaryId, name), status });
          failures.startError(key);
        } else if (!HARNESS_LINE.test(line) && line.trim() !== currentName) {
          failures.addErrorLine(line.replace(/^ {4}/, ""));
        }
      },
      finish() {
        failures.flush();
        results.isUnfinished = this.isActive === true;
      },
    };
  },
  selectTests: selectRustTests,
};
