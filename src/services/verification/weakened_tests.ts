import { getTestKey, type TestResult } from "../../checks/results/test_results.ts";
import type { CheckResult } from "../../checks/run_check.ts";
import type { WeakenedTest } from "../../domain/verification/verification.ts";
import { pluralize } from "../../text/format.ts";
import { maskSecrets } from "../../text/masking.ts";
import type { ChangeAnalysis } from "./change/analysis.ts";
import { classifyPath } from "./change/file_roles.ts";
import { canChangeTestSelection } from "./change/manifests.ts";
import { getModuleName } from "./change/source_changes.ts";
import { formatTestName, type LocatedTest, matchesResult } from "./change/test_inventory.ts";
import { computeTokenKey } from "./change/token_sequences.ts";
import type { PassedCheck } from "./passed_check.ts";

/** Finds the tests that a change deletes, skips or filters out, from its text and from the checks' results. */
export class WeakeningDetector {
  readonly #resultsByFile: Map<string | null, TestResult[]>;
  readonly #hasCompleteResults: boolean;
  readonly #hasSelectionChange: boolean;

  constructor(private readonly analysis: ChangeAnalysis, private readonly checks: PassedCheck[]) {
    const testChecks = checks.filter(({ counts }) => counts);
    this.#resultsByFile = Map.groupBy(checks.flatMap(({ results }) => results.tests), getFileGroup);
    this.#hasCompleteResults = testChecks.length > 0 && testChecks.every(({ results }) => results.complete);
    this.#hasSelectionChange = analysis.files.some(canChangeTestSelection) || analysis.files.some(removesTestModule);
  }

  /** Returns what is certain without a run of the base. */
  listEvidentWeakenings(): WeakenedTest[] {
    const { deletedTests, addedTests, successors, before, after } = this.analysis;
    const weakenings = new Map<LocatedTest, WeakenedTest["kind"]>();
    const focusedPaths = new Set(after.tests.filter(({ isFocused }) => isFocused).map(({ path }) => path))
      .difference(new Set(before.tests.filter(({ isFocused }) => isFocused).map(({ path }) => path)));
    for (const path of focusedPaths) {
      const tests = after.tests.filter((test) => test.path === path);
      const others = tests.filter(({ isFocused, isSkipped }) => !isFocused && !isSkipped);
      // Some runners apply `.only` to every file.
      weakenings.set({ ...tests[0], ancestors: [], name: "every test that is not marked .only" }, "filtered");
      for (const test of others) weakenings.set(test, "filtered");
    }
    for (const test of deletedTests) {
      if (!test.isSkipped && !this.#isObsolete(test) && !this.#isInherited(test)) weakenings.set(test, "deleted");
    }
    for (const [oldTest, test] of successors) {
      if (oldTest.isSkipped || this.#getStatus(test) === "ran" && !test.isSkipped && !isEmptied(oldTest, test)) {
        continue;
      }
      const hasNewCondition = test.skipConditions !== oldTest.skipConditions && !oldTest.skipConditions;
      if (test.isSkipped || (hasNewCondition && this.#getStatus(test) === "skipped")) weakenings.set(test, "skipped");
      else if (isEmptied(oldTest, test)) weakenings.set(test, "deleted");
      else if (
        !this.#hasCompleteResults && classifyPath(oldTest.path) === "test" && classifyPath(test.path) === "source" &&
        !test.path.endsWith(".rs")
      ) {
        weakenings.set(test, "filtered");
      }
    }
    const runsNewTest = this.analysis.changedTests.some((test) => this.#getStatus(test) === "ran");
    for (const test of addedTests) {
      // A test for another platform may accompany one that runs here.
      if (test.isSkipped || (this.#getStatus(test) === "skipped" && !runsNewTest)) {
        weakenings.set(test, "added_skipped");
      }
    }
    return [...weakenings].map(([test, kind]) => toWeakenedTest(test, kind));
  }

  /** True if only the results at the base can show whether a test has stopped running. */
  get needsBaseResults(): boolean {
    return this.#hasSelectionChange || this.#listMissingSuccessors().length > 0;
  }

  /** Returns the tests that `base`, a result of check on the files before the change, ran and no check runs now. */
  listLostTests(check: PassedCheck, base: CheckResult): WeakenedTest[] {
    const baseTests = base.results.tests.filter(({ status, scope }) => status !== "skipped" && !scope);
    const lostTests = this.#listMissingSuccessors()
      .filter(([oldTest]) => baseTests.some((result) => matchesResult(oldTest, result)))
      .map(([, test]) => toWeakenedTest(test, this.#getStatus(test) === "skipped" ? "skipped" : "filtered"));
    if (!this.#hasSelectionChange) return lostTests;
    if (!this.#hasCompleteResults) {
      const removedCount = Math.max(0, this.analysis.before.tests.length - this.analysis.after.tests.length);
      const lostCount = (base.tests?.total ?? 0) - removedCount - (check.counts?.total ?? 0);
      if (lostCount <= 0 || check.counts?.partial || base.tests?.partial) return [];
      return [{ name: `${pluralize(lostCount, "test")} of "${check.name}"`, file: null, kind: "filtered" }];
    }
    const changedPaths = new Set(this.analysis.files.map(({ path }) => path));
    for (const [group, oldResults] of Map.groupBy(baseTests, getFileGroup)) {
      const results = this.#resultsByFile.get(group) ?? [];
      const running = results.filter(({ status }) => status !== "skipped");
      // Names can vary between runs, so a file has lost tests only if their number has dropped.
      if (changedPaths.has(group!) || (group !== null && running.length >= oldResults.length)) continue;
      const [runningKeys, listedKeys] = [running, results].map((tests) => new Set(tests.map(getTestKey)));
      for (const result of oldResults.filter((result) => !runningKeys.has(getTestKey(result)))) {
        if (this.analysis.before.tests.some((test) => matchesResult(test, result))) continue;
        // The name of a Rust doctest contains its line number.
        if (changedPaths.has(result.file!) || /\(line \d+\)/.test(result.name)) continue;
        const kind = listedKeys.has(getTestKey(result)) ? "skipped" : "filtered";
        lostTests.push({ name: result.name, file: result.file, kind });
      }
    }
    return lostTests;
  }

  /** Returns the pairs of an old test and its successor that does not run now, and that the change may have stopped. */
  #listMissingSuccessors(): [LocatedTest, LocatedTest][] {
    if (!this.#hasCompleteResults) return [];
    const { successors, before, after } = this.analysis;
    const pathsWithNewSupport = new Set(
      after.supportTokens.entries().filter(([path, tokens]) =>
        computeTokenKey(tokens) !== computeTokenKey(before.supportTokens.get(path) ?? [])
      ).map(([path]) => path),
    );
    return [...successors].filter(([oldTest, test]) => {
      if (oldTest.isSkipped || this.#getStatus(test) === "ran") return false;
      if (this.#hasSelectionChange || oldTest.skipConditions !== test.skipConditions) return true;
      const isMoved = oldTest.path !== test.path || formatTestName(oldTest) !== formatTestName(test);
      const isEdited = pathsWithNewSupport.has(test.path) || this.analysis.changedTests.includes(test);
      // Without file names in the results, a test with a computed name cannot be found.
      const isIdentifiable = test.isNameStatic || !this.#resultsByFile.has(null);
      return isIdentifiable && (isMoved || (isEdited && !test.skipConditions));
    });
  }

  #getStatus(test: LocatedTest): "ran" | "skipped" | "unlisted" {
    const results = [...this.#resultsByFile.get(test.path) ?? [], ...this.#resultsByFile.get(null) ?? []]
      .filter((result) => matchesResult(test, result));
    return results.some(({ status }) => status !== "skipped") ? "ran" : results.length > 0 ? "skipped" : "unlisted";
  }

  /** Tests whether test still runs under its full name without a declaration, as an inherited method does. */
  #isInherited(test: LocatedTest): boolean {
    const isDeclared = this.analysis.after.tests.some((other) =>
      other.path === test.path && formatTestName(other) === formatTestName(test)
    );
    return test.isNameStatic && test.ancestors.length > 0 && !isDeclared &&
      !!this.#resultsByFile.get(test.path)?.some((result) =>
        result.status !== "skipped" && matchesResult(test, result) &&
        result.name.split(/\W+/).includes(test.ancestors.at(-1)!)
      );
  }

  /** Tests whether test uses a definition or a module that the change removes from the source. */
  #isObsolete({ path, tokens }: LocatedTest): boolean {
    const { removedDefinitions, renames, files, sourceFiles } = this.analysis;
    const renamedNames = new Set(renames.values());
    if (tokens.some(({ text }) => removedDefinitions.has(text) && !renamedNames.has(text))) return true;
    const { role, change, oldContent } = files.find((file) => file.path === path)!;
    if (change !== "deleted") return false;
    const imports = oldContent!.syntax?.imports.map(({ start, end }) => oldContent!.text.slice(start, end));
    const importedNames = new Set((imports?.join(" ") ?? oldContent!.text).match(/[\w-]+/g));
    const addedNames = new Set(sourceFiles.filter(({ before }) => !before).map(({ path }) => getModuleName(path)));
    return sourceFiles.some(({ after, path: sourcePath }) => {
      const name = getModuleName(sourcePath);
      return !after && !addedNames.has(name) && (importedNames.has(name) || (role === "source" && sourcePath === path));
    });
  }
}

/** Groups results by file. Rust's are in one group, since Cargo does not report the file of a unit test. */
function getFileGroup({ file }: TestResult): string | null {
  return file?.endsWith(".rs") ? null : file;
}

function toWeakenedTest(test: LocatedTest, kind: WeakenedTest["kind"]): WeakenedTest {
  return { name: maskSecrets(formatTestName(test)), file: test.path, kind };
}

/** Tests whether the body of test has lost all its statements. */
function isEmptied(oldTest: LocatedTest, test: LocatedTest): boolean {
  return oldTest.hasStatements && !test.hasStatements;
}

function removesTestModule({ path, oldContent, newContent }: ChangeAnalysis["files"][number]): boolean {
  const declarations = path.endsWith(".rs") && oldContent?.text.match(/#\[cfg\(test\)\]\s*(?:pub )?mod \w+;/g) || [];
  return !!newContent && declarations.some((declaration) => !newContent.text.includes(declaration));
}
