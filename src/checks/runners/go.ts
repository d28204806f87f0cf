import { dirname } from "../../base/paths.ts";
import { listDirectory, readTextIfPresent } from "../../system/fs/files.ts";
import { copyString } from "../results/normalization.ts";
import type { RawTestResult, ResultSet } from "../results/result_set.ts";
import { removePositionalArguments } from "./arguments.ts";
import { ErrorLines } from "./error_lines.ts";
import type { OutputParser, ParserContext, Runner } from "./runner.ts";

/** It is not anchored, because a test's output may lack a final newline. */
const RESULT_LINE = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE_LINE = /^(?:ok {2}|FAIL|\? {3})\t\S+[\t ]|^\t\S+\t+coverage: /;
const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\(/gmu;
const STATUSES = { PASS: "passed", FAIL: "failed", SKIP: "skipped" } as const;
/** Bounds memory. A package's tests are held until its last line, which names the package. */
const MAX_HELD_TEST_COUNT = 25_000;
const MAX_HELD_ERROR_COUNT = 500;

export const go: Runner = {
  name: "go",
  commandPattern: /^go test/,
  linePattern: new RegExp(
    [
      PACKAGE_LINE,
      /^=== RUN |^ *--- (?:PASS|FAIL|SKIP): |^\{"(?:Time|ImportPath)":|^\S+\.go:\d+:\d+: |^testing: warning: no tests to run$/,
    ]
      .map(({ source }) => source).join("|"),
  ),
  createParser(results, context) {
    const textParser = new PackageParser(results, context);
    // With `-json`, the lines of different packages are interleaved.
    const jsonParsers = new Map<string, PackageParser>();
    return {
      get isActive() {
        return textParser.isActive;
      },
      readLine(line) {
        const event = textParser.isActive ? undefined : parseEvent(line);
        if (!event) return textParser.readLine(line);
        const importPath = event.Package ?? event.ImportPath?.replace(/ .*/, "") ?? "";
        if (!jsonParsers.has(importPath)) jsonParsers.set(importPath, new PackageParser(results, context));
        if (event.Output) jsonParsers.get(importPath)!.readLine(event.Output.replace(/\n$/, ""));
      },
      finish: () => [textParser, ...jsonParsers.values()].forEach((parser) => parser.finish()),
    };
  },
  selectTests(args, files, directory) {
    const options = removePositionalArguments(args, {
      valueOptions:
        /^--?(?:count|covermode|coverpkg|coverprofile|cpu|ldflags|mod|p|parallel|run|shuffle|skip|tags|timeout|vet)$/,
      flags: /^--?(?:cover|failfast|fullpath|json|race|short|trimpath|v)$/,
    });
    if (!options || options.some((option) => /^--?(?:args|C)$/.test(option))) return undefined;
    const names = files.flatMap((file) => listTestFunctions(`${directory}/${file}`));
    const hasFilter = options.some((option) => /^--?run\b/.test(option));
    const filter = hasFilter || names.length === 0 ? [] : ["-run", `^(${[...new Set(names)].join("|")})$`];
    return [...options, ...filter, ...new Set(files.map((file) => file.endsWith(".go") ? dirname(file) : file))];
  },
};

function parseEvent(line: string): { Package?: string; ImportPath?: string; Output?: string } | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

function listTestFunctions(path: string): string[] {
  return Array.from((readTextIfPresent(path) ?? "").matchAll(TEST_FUNCTION), ([, name]) => name);
}

/** Parses the output of one package at a time. */
class PackageParser implements OutputParser {
  isActive = false;
  #tests: RawTestResult[] = [];
  readonly #runningTests = new Set<string>();
  #errors = new Map<string, ErrorLines>();
  /** The test that the output belongs to, or an empty string for the package. */
  #currentName = "";
  #hasNoTests = false;
  /** Without `-v`, only failed tests are printed, and without a preceding `=== RUN` line. */
  #isVerbose = false;

  constructor(readonly results: ResultSet, readonly context: ParserContext) {}

  readLine(line: string): void {
    const [, event, eventName] = /^=== (RUN|CONT|NAME|PAUSE) +(\S*)$/.exec(line) ?? [];
    const [resultText, outcome, name] = RESULT_LINE.exec(line) ?? [];
    if (event) {
      this.isActive = this.#isVerbose = true;
      this.#currentName = eventName;
      const isTest = event === "RUN" && !eventName.startsWith("Benchmark");
      if (isTest && this.#runningTests.size < MAX_HELD_TEST_COUNT) this.#runningTests.add(copyString(eventName));
    } else if (name && (this.#runningTests.delete(name) || (!this.#isVerbose && line.trimStart() === resultText))) {
      this.#addTest(name, STATUSES[outcome as keyof typeof STATUSES]);
    } else if (PACKAGE_LINE.test(line)) this.#finishPackage(line);
    else if (line === "testing: warning: no tests to run") this.#hasNoTests = true;
    else if (!/^(?:PASS|FAIL|exit status \d+)$/.test(line)) {
      const error = this.#errors.get(this.#currentName) ?? new ErrorLines();
      if (this.#errors.size < MAX_HELD_ERROR_COUNT) this.#errors.set(this.#currentName, error);
      error.add(line.replace(/^ {4}/, ""));
    }
  }

  finish(): void {
    if (!this.isActive) return;
    // A test binary that is run directly prints no package line.
    this.results.isUnfinished ||= this.#runningTests.size > 0;
    this.#addResults(undefined);
  }

  #addTest(name: string, status: RawTestResult["status"]): void {
    this.isActive = true;
    if (status !== "failed") this.#errors.delete(name);
    // A panic, and every message without `-v`, follows the result line.
    this.#currentName = status === "failed" ? name : "";
    if (this.#tests.length < MAX_HELD_TEST_COUNT) this.#tests.push({ name: copyString(name), status });
    else this.results.addTest({ name, status });
  }

  #finishPackage(line: string): void {
    const importPath = line.split(/[\t ]+/)[1];
    const directory = this.#findDirectory(importPath);
    const isListing = this.context.command.commands.flat().some((word) => /^--?list\b/.test(word));
    if (this.#hasNoTests || line.endsWith("[no tests to run]")) this.#tests = [];
    else if (line.startsWith("ok") && this.#tests.length === 0 && !isListing) {
      // Without `-v`, passed tests are not printed, so the package counts as one.
      this.results.addSummary({ passed: 1 });
      this.results.isPartial = true;
    } else if (line.startsWith("FAIL")) {
      // A timeout or a crash ends the package without a result for its running tests.
      for (const name of this.#runningTests) this.#tests.push({ name, status: "failed" });
      const hasPanicked = this.#errors.values().some((error) => /^panic: /m.test(String(error)));
      this.results.isPartial ||= hasPanicked || this.#runningTests.size > 0 ||
        (!this.#isVerbose && this.#tests.length > 0);
      if (!this.#tests.some(({ status }) => status === "failed")) {
        const error = String(this.#errors.get("") ?? "");
        this.results.addTest({ name: importPath, file: directory, status: "failed", scope: "package", error });
      }
    }
    this.#addResults(directory, line.startsWith("FAIL"));
  }

  #addResults(directory: string | undefined, hasFailed = true): void {
    const paths = directory && this.#tests.length > 0
      ? listDirectory(directory).filter((name) => name.endsWith("_test.go")).map((name) => `${directory}/${name}`)
      : [];
    const pathsByFunction = new Map(paths.flatMap((path) => listTestFunctions(path).map((name) => [name, path])));
    const getParentName = ({ name }: RawTestResult): string => name.slice(0, Math.max(0, name.lastIndexOf("/")));
    const subtests = Map.groupBy(this.#tests, getParentName);
    for (const { name, status } of this.#tests) {
      const hasOnlySkippedSubtests = subtests.get(name)?.every((subtest) => subtest.status === "skipped");
      this.results.addTest({
        name,
        file: pathsByFunction.get(name.split("/")[0]),
        status: status === "passed" && hasOnlySkippedSubtests ? "skipped" : status,
        error: this.#errors.get(name)?.toString(),
        isParent: subtests.get(name)?.some((subtest) => status !== "failed" || subtest.status === "failed"),
      });
    }
    this.results.addSummary({});
    // A compile error may be printed before the results of other packages.
    const buildError = hasFailed || this.isActive ? undefined : this.#errors.get("");
    this.#errors = new Map(buildError && [["", buildError]]);
    this.#tests = [];
    this.#runningTests.clear();
    this.#currentName = "";
    this.isActive = this.#hasNoTests = this.#isVerbose = false;
  }

  #findDirectory(importPath: string): string | undefined {
    const modules = this.context.files.listManifests("go.mod").map((path) => ({
      directory: dirname(path),
      modulePath: /^module\s+"?([^\s"]+)/m.exec(readTextIfPresent(path) ?? "")?.[1] ?? "",
    }));
    const [module] = modules.filter(({ modulePath }) => `${importPath}/`.startsWith(`${modulePath}/`))
      .sort((a, b) => b.modulePath.length - a.modulePath.length);
    return module && module.directory + importPath.slice(module.modulePath.length);
  }
}
