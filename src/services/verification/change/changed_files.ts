import { basename } from "../../../base/paths.ts";
import { type FileSyntax, parseFileSyntax } from "../../../code/test_cases/file_syntax.ts";
import type { Change, ChangedFile } from "../../../system/content/change.ts";
import { classifyPath, type FileRole } from "./file_roles.ts";

/** One version of a changed file. */
export interface FileContent {
  bytes: Uint8Array;
  /** Empty for a binary file. */
  text: string;
  syntax: FileSyntax | undefined;
}

export interface ClassifiedFile extends ChangedFile {
  role: FileRole;
  /** Undefined if that version does not exist, or if its content is unavailable. */
  oldContent: FileContent | undefined;
  newContent: FileContent | undefined;
}

/** Source files beyond this number are reverted without being parsed, unless they can embed tests. */
const MAX_PARSED_SOURCE_FILES = 300;
const TEST_FRAMEWORK_IMPORT =
  /(?:from|require\(|import)\s*["'](?:node:test|bun:test|vitest|mocha|ava|tape?|uvu|@jest\/globals|@playwright\/test)["']|^(?:import|from) (?:unittest|pytest)\b/m;
const EMBEDDED_TEST_MARKER = /#\[(?:cfg\(.*)?test\b|import\.meta\.vitest|Deno\.test\(/;
const JAVASCRIPT_EXPORT = /^export\s|^(?:module\.)?exports\b/m;

export interface ClassificationHints {
  /** The paths that a check executes as its program. */
  executedPaths: ReadonlySet<string>;
  /** The paths to which a check's runner attributed tests. */
  reportedTestPaths: ReadonlySet<string>;
}

/** Loads and parses both versions of each file in change, and assigns its role. */
export async function loadClassifiedFiles(change: Change, hints: ClassificationHints): Promise<ClassifiedFile[]> {
  const files: ClassifiedFile[] = [];
  let sourceFileCount = 0;
  for (const file of change.files) {
    const pathRole = classifyPath(file.path);
    const isOverLimit = pathRole === "source" && ++sourceFileCount > MAX_PARSED_SOURCE_FILES;
    const loadContent = async (hash: string | undefined): Promise<FileContent | undefined> => {
      const bytes = hash === undefined ? undefined : change.store.read(hash);
      if (!bytes) return undefined;
      const text = bytes.includes(0) ? "" : new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
      const shouldParse = pathRole === "test" ||
        (pathRole === "source" && (!isOverLimit || EMBEDDED_TEST_MARKER.test(text)));
      return { bytes, text, syntax: shouldParse ? await parseFileSyntax(file.path, text) : undefined };
    };
    const [oldContent, newContent] = [await loadContent(file.before?.hash), await loadContent(file.after?.hash)];
    const role = pathRole === "source" ? refineSourceRole(file.path, newContent ?? oldContent, hints) : pathRole;
    files.push({ ...file, role, oldContent, newContent });
  }
  return files;
}

/** Tests whether content declares tests for a known framework, wherever its file is. */
export function hasFrameworkTests({ text, syntax }: FileContent): boolean {
  return !!syntax?.cases.length && (TEST_FRAMEWORK_IMPORT.test(text) || EMBEDDED_TEST_MARKER.test(text));
}

function refineSourceRole(path: string, content: FileContent | undefined, hints: ClassificationHints): FileRole {
  const syntax = content?.syntax;
  if (content && syntax && !path.endsWith(".rs")) {
    const testNames = new Set(syntax.cases.flatMap(({ name, ancestors }) => [name, ...ancestors]));
    const hasSource = path.endsWith(".py")
      ? syntax.definitions.some((name) => !testNames.has(name) && !/^(?:setUp|tearDown|_)/.test(name))
      : JAVASCRIPT_EXPORT.test(content.text);
    const hasTests = hasFrameworkTests(content) || (hints.reportedTestPaths.has(path) && syntax.cases.length > 0);
    if (hasTests && !hasSource) return "test";
  }
  if (!hints.executedPaths.has(path)) return "source";
  // A check can execute the program under test, or the script that builds it.
  if (syntax?.assertions.length && !JAVASCRIPT_EXPORT.test(content!.text) && !path.endsWith(".py")) return "test";
  const isCheckScript = /\.(?:ba)?sh$/.test(path) || /test|check|verify|validate|^(?:ci|run)\b/i.test(basename(path));
  return !isCheckScript ? "source" : syntax?.assertions.length ? "test" : "runner";
}
