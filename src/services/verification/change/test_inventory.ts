import { basename } from "../../../base/paths.ts";
import { isTestPath } from "../../../base/test_paths.ts";
import type { TestResult } from "../../../checks/results/test_results.ts";
import type { Assertion, TestCase } from "../../../code/test_cases/file_syntax.ts";
import { type Range, selectTokens, type Token, tokenizeText } from "../../../code/test_cases/tokens.ts";
import { type ClassifiedFile, type FileContent, hasFrameworkTests } from "./changed_files.ts";
import { isTestHelperPath } from "./file_roles.ts";

export interface LocatedTest extends TestCase {
  path: string;
  /** True if it stands for a test file whose tests cannot be told apart. Then name equals path. */
  isWholeFile: boolean;
}

export interface LocatedAssertion extends Assertion {
  path: string;
  /** The text of the whole file. */
  source: string;
  test: LocatedTest | undefined;
}

/** The test code in one version, old or new, of the changed files. */
export interface TestInventory {
  tests: LocatedTest[];
  assertions: LocatedAssertion[];
  /** By path, the tokens outside tests and imports, such as helpers and tables. */
  supportTokens: Map<string, Token[]>;
}

export function buildTestInventory(files: ClassifiedFile[], version: "oldContent" | "newContent"): TestInventory {
  const inventory: TestInventory = { tests: [], assertions: [], supportTokens: new Map() };
  for (const { path, role, [version]: content } of files) {
    if (!content || !(role === "test" || (role === "source" && hasTestCode(content)))) continue;
    const { text, syntax } = content;
    const wholeFile = { start: 0, end: text.length };
    const { cases = [], imports = [], suiteNames = [], assertions = [], tokens = tokenizeText(text) } = syntax ?? {};
    const regions = role === "test" ? [wholeFile] : syntax!.embeddedTests;
    const tests: LocatedTest[] = cases.map((testCase) => ({ ...testCase, path, isWholeFile: false }));
    if (role === "test" && cases.length === 0 && isRunnableFile(path, content)) {
      tests.push({
        ...wholeFile,
        ...{ path, name: path, ancestors: [], isWholeFile: true, isNameStatic: false },
        ...{ isSkipped: false, skipConditions: "", isFocused: false, hasStatements: true },
        tokens: selectTokens(tokens, wholeFile, imports),
      });
    }
    inventory.tests.push(...tests);
    inventory.supportTokens.set(
      path,
      regions.flatMap((region) => selectTokens(tokens, region, [...tests, ...imports, ...suiteNames])),
    );
    for (const assertion of assertions) {
      const test = tests.findLast((candidate) => containsRange(candidate, assertion));
      if (test || regions.some((region) => containsRange(region, assertion))) {
        inventory.assertions.push({ ...assertion, path, source: text, test });
      }
    }
  }
  return inventory;
}

export function containsRange(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** Tests whether result can be that of test. A test without a static name matches every result of its file. */
export function matchesResult(test: LocatedTest, { name, file }: TestResult): boolean {
  // Cargo attributes a unit test to the root of its crate.
  if (file !== null && file !== test.path && !test.path.endsWith(".rs")) return false;
  if (!test.isNameStatic) return file === test.path;
  // Go replaces the spaces in a subtest's name. Parameters follow the name in brackets or parentheses.
  const [resultName, testName] = [name, test.name].map((text) => text.trim().replace(/\s/g, "_"));
  const index = resultName.lastIndexOf(testName);
  return index >= 0 && /(?:^|>_|[/:.])$/.test(resultName.slice(0, index)) &&
    /^(?:$|_?[[(]|::)/.test(resultName.slice(index + testName.length));
}

export function formatTestName({ ancestors, name }: LocatedTest): string {
  return [...ancestors, name].join(" > ");
}

function hasTestCode(content: FileContent): boolean {
  return !!content.syntax?.embeddedTests.length || hasFrameworkTests(content);
}

function isRunnableFile(path: string, { syntax }: FileContent): boolean {
  if (isTestHelperPath(path) || /\.(?:go|rs)$/.test(path)) return false;
  return !syntax || syntax.assertions.length > 0 || (isTestPath(basename(path)) && syntax.tokens.length > 0);
}
