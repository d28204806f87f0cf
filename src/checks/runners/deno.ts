import type { ResultSet } from "../results/result_set.ts";
import type { TestStatus } from "../results/test_results.ts";
import { createFileSelector } from "./arguments.ts";
import { PendingFailures } from "./pending_failures.ts";
import { isTestCommand, type OutputParser, parseLabeledCounts, type ParserContext, type Runner } from "./runner.ts";

const FILE_HEADER = /^running \d+ tests? from (\S.*)$/;
/** With `--parallel`, each line starts with the file, and names the parents of a step instead of being indented. */
const RESULT_LINE = /^(?:(\.\.?\/.*?) => )?( *)(.+) \.\.\. (ok|FAILED|ignored|INCOMPLETE|cancelled)(?: \([^()]*\))*$/;
const SUMMARY_LINE = /^(?:ok|FAILED) \| \d+ passed.*\| \d+ failed/;
const COMPILE_ERROR =
  /^(?:TS\d+ \[ERROR\]|error: (?:Module not found|Import |Relative import|SyntaxError|The module's source))/;

export const deno: Runner = {
  name: "deno",
  commandPattern: /^deno test/,
  linePattern: new RegExp(
    [
      FILE_HEADER,
      SUMMARY_LINE,
      COMPILE_ERROR,
      /^\.\.?\/\S.* => .* \.\.\. \w|^Uncaught error from |^ +at file:\/\/|^------- output -------$/,
    ]
      .map(({ source }) => source).join("|"),
  ),
  createParser: (results, context) => new DenoParser(results, context),
  selectTests: createFileSelector({
    valueOptions: /^(?:-c|--(?:cert|config|filter|import-map|junit-path|location|preload|reporter|seed))$/,
    flags:
      /^(?:-[AENPRSWq]+|--(?:allow-[\w-]+|deny-\w+|unstable[\w-]*|check|coverage|doc|env-file|frozen|parallel|quiet|shuffle|trace-leaks))$/,
  }),
};

class DenoParser implements OutputParser {
  isActive = false;
  readonly #failures: PendingFailures;
  readonly #paths = new Map<string, string | undefined>();
  /** The statuses of the tests that are counted through their steps. Deno's totals count those tests, and no steps. */
  readonly #parentStatuses: TestStatus[] = [];
  #previousName = "";
  #file = "";
  #names: string[] = [];
  #outputDepth = 0;
  #isInErrorList = false;
  #compileError?: string;

  constructor(readonly results: ResultSet, readonly context: ParserContext) {
    this.#failures = new PendingFailures(results);
  }

  readLine(line: string): void {
    if (/^------- (?:\w+-test )?output -------$/.test(line)) {
      this.#outputDepth++;
      this.isActive = true;
    } else if (this.#outputDepth > 0) {
      if (line.endsWith("output end -----")) this.#outputDepth--;
    } else if (SUMMARY_LINE.test(line)) {
      this.#failures.flush();
      const counts = parseLabeledCounts(line);
      for (const status of this.#parentStatuses.splice(0)) counts[status]--;
      this.results.addSummary(counts);
      this.isActive = this.#isInErrorList = false;
    } else if (line === " ERRORS " || line === " FAILURES ") {
      this.#isInErrorList = line === " ERRORS ";
      this.#failures.startError();
    } else if (this.#isInErrorList) {
      const title = /^(.+?)(?: => \S+:\d+:\d+| \(uncaught error\))$/.exec(line)?.[1];
      if (title) this.#failures.startError(title);
      else this.#failures.addErrorLine(line);
    } else this.#readProgressLine(line);
  }

  finish(): void {
    this.#failures.flush();
    this.results.isUnfinished = this.isActive && this.#file !== "";
  }

  #readProgressLine(line: string): void {
    const result = RESULT_LINE.exec(line);
    const failedFile = /^Uncaught error from (.*) FAILED$/.exec(line)?.[1];
    this.#file = result?.[1] ?? FILE_HEADER.exec(line)?.[1] ?? failedFile ?? this.#file;
    this.isActive ||= result !== null || failedFile !== undefined || FILE_HEADER.test(line);
    if (failedFile) {
      this.#failures.addTest(failedFile, { name: failedFile, file: this.#findFile(), status: "failed", scope: "file" });
    } else if (result) {
      const [, , indentation, name, outcome] = result;
      const fullName = [...this.#names.slice(0, indentation.length / 2), name].join(" ... ");
      const status = outcome === "ok" ? "passed" : outcome === "ignored" ? "skipped" : "failed";
      const isParent = this.#previousName.startsWith(`${fullName} ... `) &&
        (status === "passed" || line.includes("(due to "));
      this.#previousName = fullName;
      if (isParent && !indentation && !name.includes(" ... ")) this.#parentStatuses.push(status);
      this.#failures.addTest(fullName, {
        name: fullName.replaceAll(" ... ", " > "),
        file: this.#findFile(),
        status,
        isParent,
      });
    } else if (line.endsWith(" ...")) {
      const depth = line.search(/\S/) >> 1;
      this.#names = [...this.#names.slice(0, depth), line.slice(2 * depth, -" ...".length)];
    } else if (!this.isActive) this.#readCompileError(line);
  }

  #readCompileError(line: string): void {
    const url = /^ +at (file:\/\/\/.*[/._]test\.[cm]?[jt]sx?):\d+:\d+$/.exec(line)?.[1];
    if (url && this.#compileError && isTestCommand(this.context.command)) {
      const file = decodeURIComponent(new URL(url).pathname);
      if (!this.#paths.has(file)) {
        this.results.addTest({
          name: file,
          file,
          status: "failed",
          scope: "file",
          error: `${this.#compileError}\n${line}`,
        });
      }
      this.#paths.set(file, file);
      this.results.isPartial = true;
    }
    this.#compileError = COMPILE_ERROR.test(line) ? line : undefined;
  }

  #findFile(): string | undefined {
    // A test in a documentation comment is named after its file and lines.
    const path = this.#file.replace(/[#$]\d+-\d+\.\w+$/, "");
    if (!this.#paths.has(path)) {
      this.#paths.set(path, this.context.files.findPackageFile(path, this.context.packageLabel));
    }
    return this.#paths.get(path);
  }
}
