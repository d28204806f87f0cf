import type { RawTestResult, ResultSet } from "../results/result_set.ts";
import { PendingFailures } from "./pending_failures.ts";
import { isTestCommand, type OutputParser, parseLabeledCounts, type ParserContext, type Runner } from "./runner.ts";
import { listIntegrationTestPaths, RustFiles, selectRustTests } from "./rust_files.ts";

const TARGET_LINE = /^ +Running (?:unittests )?(\S+\.rs) \(.*?([^/]+)-[0-9a-f]+(?:\.exe)?\)$|^ +Doc-tests (\S+)$/;
const START_LINE = /^running \d+ tests?$/;
const SUMMARY_LINE = /^test result: (?:ok|FAILED)\. \d+ passed; /;
const COMPILE_ERROR = /^error: could not compile `([^`]+)` \((?:test "([^"]+)"|(?:lib|bin "[^"]+") test)\)/;
const STATUSES: Record<string, RawTestResult["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

export const cargo: Runner = {
  name: "cargo",
  commandPattern: /^cargo(?: \+\S+)? test/,
  linePattern: new RegExp([TARGET_LINE, START_LINE, SUMMARY_LINE, COMPILE_ERROR].map(({ source }) => source).join("|")),
  createParser: (results, context) => new CargoParser(results, context),
  selectTests: selectRustTests,
};

class CargoParser implements OutputParser {
  readonly #failures: PendingFailures;
  readonly #rustFiles: RustFiles;
  #rootFiles: string[] = [];
  /** With `--nocapture`, a test's output separates its name from its outcome. */
  #unfinishedName?: string;
  /** Greater than 1 inside the output of a test that runs `cargo test` itself. */
  #depth = 0;
  #isInErrorList = false;
  #hasFailedTarget = false;

  constructor(readonly results: ResultSet, readonly context: ParserContext) {
    this.#failures = new PendingFailures(results);
    this.#rustFiles = new RustFiles(context.files);
  }

  get isActive(): boolean {
    return this.#depth > 0;
  }

  readLine(line: string): void {
    if (START_LINE.test(line)) this.#depth++;
    else if (SUMMARY_LINE.test(line)) {
      this.#depth = Math.max(0, this.#depth - 1);
      if (this.#depth > 0) return;
      this.#failures.flush();
      this.#isInErrorList = false;
      this.#hasFailedTarget = line.includes("FAILED");
      this.results.addSummary(parseLabeledCounts(line));
    } else if (this.#depth === 0) this.#readTargetLine(line);
    else if (this.#depth === 1 && /^ +process didn't exit successfully: /.test(line)) this.#handleCrash(line.trim());
    else if (this.#depth === 1) this.#readTestLine(line);
  }

  finish(): void {
    this.#failures.flush();
    this.results.isUnfinished = this.isActive;
    // By default, Cargo does not run the targets that follow a failed one.
    this.results.mayOmitTests ||= this.#hasFailedTarget && !this.context.command.source.includes("--no-fail-fast");
  }

  #readTargetLine(line: string): void {
    const [targetLine, path, binaryName] = TARGET_LINE.exec(line) ?? [];
    if (targetLine) {
      this.#rootFiles = path ? this.#rustFiles.listTargetFiles(path.startsWith("src/") ? binaryName : "", [path]) : [];
    }
    const [, packageName, target] = COMPILE_ERROR.exec(line) ?? [];
    if (!packageName || !isTestCommand(this.context.command)) return;
    const [file] = target
      ? this.#rustFiles.listTargetFiles(packageName, listIntegrationTestPaths(target))
      : this.#rustFiles.listPackageDirectories(packageName);
    this.results.addTest({ name: packageName, file, status: "failed", scope: target ? "file" : "package" });
    this.results.isPartial = true;
  }

  #readTestLine(line: string): void {
    const errorTitle = /^---- (.*) stdout ----$/.exec(line)?.[1];
    if (errorTitle || line === "failures:" || line === "successes:") {
      this.#isInErrorList = true;
      return void this.#failures.startError(errorTitle);
    }
    if (this.#isInErrorList) return this.#failures.addErrorLine(line);
    const [, name = this.#unfinishedName, text = line] =
      /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (.*)$/.exec(line) ?? [];
    const status = STATUSES[/^(?:ok|FAILED|ignored)(?=$|, | <)/.exec(text)?.[0] ?? ""];
    this.#unfinishedName = status ? undefined : name;
    if (!name || !status) return;
    // The name of a documentation test has its file and a line number, which changes with unrelated edits.
    const [, path, item] = /^(\S+) - (.*?) ?\(line \d+\)$/.exec(name) ?? [];
    const file = path
      ? this.#rustFiles.listTargetFiles("", [path])[0]
      : this.#rustFiles.findTestFile(this.#rootFiles, name);
    this.#failures.addTest(name, { name: path ? `${item} (doc test)`.trimStart() : name, file, status });
  }

  #handleCrash(error: string): void {
    this.#failures.flush();
    this.results.addTest({ name: "test binary", file: this.#rootFiles[0], status: "failed", scope: "file", error });
    this.results.addSummary({});
    this.results.isPartial = true;
    this.#depth = 0;
  }
}
