import type { CommandSpec } from "../../../checks/command.ts";
import type { Change } from "../../../system/content/change.ts";
import { type ClassifiedFile, hasFrameworkTests, loadClassifiedFiles } from "./changed_files.ts";
import { findExecutedPaths } from "./check_scripts.ts";
import { buildBaselinePackageJson } from "./manifests.ts";
import {
  computeNameChanges,
  hasSameTokens,
  inferRenames,
  listSourceTokens,
  type NameChanges,
} from "./source_changes.ts";
import { buildTestInventory, containsRange, type LocatedTest, type TestInventory } from "./test_inventory.ts";
import { matchTests, type TestMatching } from "./test_matching.ts";
import { computeTokenKey, listTokenTexts, type Renames, subtractByKey } from "./token_sequences.ts";

/** Matches tests whose assertion is that they compile. */
const TYPE_TEST_PATH = /test-d|\.tst\.|type-tests?|(?:^|\/)(?:types|typing)\//;

/** What a change does to the source and to the tests, as far as its text shows. */
export interface ChangeAnalysis extends TestMatching, NameChanges {
  files: ClassifiedFile[];
  /** The files in which the baseline reverts something. */
  sourceFiles: ClassifiedFile[];
  /** The source files with changed tests that cannot be separated from the source, such as doctests. */
  inseparableFiles: ClassifiedFile[];
  before: TestInventory;
  after: TestInventory;
  renames: Renames;
  /** The fixtures with new content, and the test files with new values or assertions outside their tests. */
  newTestDataPaths: string[];
  /** True if test code changed, but gained no test, assertion or value: it only follows an interface. */
  areTestsOnlyAdapted: boolean;
}

export async function analyzeChange(
  change: Change,
  checkout: string,
  specs: CommandSpec[],
  reportedTestPaths: ReadonlySet<string>,
): Promise<ChangeAnalysis> {
  const executedPaths = findExecutedPaths(specs, checkout, change.files.map(({ path }) => path));
  const files = await loadClassifiedFiles(change, { executedPaths, reportedTestPaths });
  const sourceFiles = files.filter((file) =>
    file.role === "source" ? !hasOnlyEmbeddedTestChanges(file) : buildBaselinePackageJson(file) !== undefined
  );
  const [before, after] = [buildTestInventory(files, "oldContent"), buildTestInventory(files, "newContent")];
  const nameChanges = computeNameChanges(sourceFiles);
  const renames = inferRenames(before, after, nameChanges);
  const matching = matchTests(before, after, renames);

  const oldLiterals = new Set(listLiterals(before));
  const oldHashes = new Set(files.map((file) => file.before?.hash));
  const newSupportAssertions = subtractByKey(
    after.assertions.filter(({ test }) => !test),
    before.assertions,
    ({ tokens }) => computeTokenKey(tokens, renames),
  );
  const newTestDataPaths = files.filter(({ path, role, after: version }) =>
    role === "fixture" ? version && !oldHashes.has(version.hash) : after.tests.some((test) => test.path === path) && (
      listTokenTexts(after.supportTokens.get(path)!, "literal").some((literal) => !oldLiterals.has(literal)) ||
      newSupportAssertions.some((assertion) => assertion.path === path)
    )
  ).map(({ path }) => path);
  const hasNewTestLogic = matching.addedTests.length > 0 || newTestDataPaths.length > 0 ||
    after.assertions.length > before.assertions.length ||
    files.some(({ role, path }) => role === "test" && TYPE_TEST_PATH.test(path)) ||
    listLiterals(after).some((literal) => !oldLiterals.has(literal));
  const hasChangedTestCode = matching.changedTests.length > 0 || files.some(({ role }) => role === "test");
  return {
    ...matching,
    ...nameChanges,
    ...{ files, sourceFiles, before, after, renames, newTestDataPaths },
    inseparableFiles: sourceFiles.filter((file) => hasInseparableTests(file, matching.changedTests)),
    areTestsOnlyAdapted: hasChangedTestCode && !hasNewTestLogic,
  };
}

function listLiterals({ tests, supportTokens }: TestInventory): string[] {
  return [...tests.map(({ tokens }) => tokens), ...supportTokens.values()].flatMap((tokens) =>
    listTokenTexts(tokens, "literal")
  );
}

/** Tests whether file is the same outside its embedded tests, including its comments. */
function hasOnlyEmbeddedTestChanges(file: ClassifiedFile): boolean {
  const contents = [file.oldContent, file.newContent];
  if (!contents.some((content) => content?.syntax?.embeddedTests.length)) return false;
  if (file.change !== "modified") return contents.every((content) => listSourceTokens(content).length === 0);
  const [oldSource, newSource] = contents.map((content) =>
    (content?.syntax?.embeddedTests ?? []).reduceRight(
      (text, { start, end }) => text.slice(0, start) + text.slice(end),
      content?.text ?? "",
    ).replace(/\s/g, "")
  );
  return oldSource === newSource && hasSameTokens(file);
}

function hasInseparableTests({ path, oldContent, newContent }: ClassifiedFile, changedTests: LocatedTest[]): boolean {
  if (!newContent?.syntax) return false;
  const { doctests, embeddedTests } = newContent.syntax;
  return doctests.some((doctest) => !oldContent?.syntax?.doctests.includes(doctest)) ||
    hasFrameworkTests(newContent) &&
      changedTests.some((test) => test.path === path && !embeddedTests.some((range) => containsRange(range, test)));
}
