import { parse as parseJsonc } from "jsonc-parser";
import { basename } from "../../../base/paths.ts";
import type { ClassifiedFile, FileContent } from "./changed_files.ts";
import { isTestHelperPath } from "./file_roles.ts";

/** The keys of package.json that determine which code an import loads. The baseline reverts them with the source. */
const ENTRY_POINT_KEYS = ["main", "module", "exports", "imports", "bin", "types", "typings", "browser"];
const RUNNER_KEYS = ["scripts", "tasks", "workspaces", "workspace", "jest", "mocha", "ava", "tap", "test", "exclude"];
/** Matches the lines of other manifests that can change which tests run. */
const RUNNER_SETTING =
  /test|addopts|ignore|exclude|include|deselect|members|harness|norecursedirs|python_(?:files|classes|functions)|^\s*["']-[km-]|\bdefault\s*=/i;
/** Matches the lines that declare a package's own version or its tools, which cannot fix its behavior. */
const INERT_LINE = /^\s*(?:#|\/\/|$|(?:version|description|authors?|license|readme|homepage|repository)\s*=)/;

/** Returns package.json as the baseline needs it, or undefined if the change leaves its entry points as they were. */
export function buildBaselinePackageJson({ path, oldContent, newContent }: ClassifiedFile): string | undefined {
  if (basename(path) !== "package.json" || !oldContent || !newContent) return undefined;
  const [before, after] = [parseObject(oldContent), parseObject(newContent)];
  if (!hasChangedKey(before, after, ENTRY_POINT_KEYS)) return undefined;
  return JSON.stringify(
    { ...after, ...Object.fromEntries(ENTRY_POINT_KEYS.map((key) => [key, before[key]])) },
    null,
    2,
  );
}

/** Tests whether the change to file can alter which tests a check runs. */
export function canChangeTestSelection(file: ClassifiedFile): boolean {
  const { path, role, oldContent, newContent } = file;
  if (role === "test") {
    const pattern = isTestHelperPath(path) ? /skip|\bonly\b|\bexit\(/i : /\bTestMain\(|\bm\.Run\(|\bload_tests\b/;
    return listChangedLines(file).some((line) => pattern.test(line));
  }
  if (role === "runner") {
    return basename(path) !== "conftest.py" ||
      listChangedLines(file).some((line) => /skip|xfail|collect|deselect|items|pytest_|autouse/.test(line));
  }
  if (role !== "manifest" || /lock|go\.sum|requirements|[jt]sconfig/.test(path)) return false;
  return isJsonManifest(path)
    ? hasChangedKey(parseObject(oldContent), parseObject(newContent), RUNNER_KEYS)
    : listChangedLines(file).some((line) => RUNNER_SETTING.test(line) || line.includes("::"));
}

/** Tests whether file changes an existing dependency or build setting, in which case a fix may consist of that. */
export function canContainFix(file: ClassifiedFile): boolean {
  if (file.role !== "manifest") return false;
  if (isJsonManifest(file.path)) {
    const keys = ["dependencies", "optionalDependencies", "overrides", "resolutions", "type", "compilerOptions"];
    return hasChangedKey(parseObject(file.oldContent), parseObject(file.newContent), keys);
  }
  return listLinesOnlyIn(file.oldContent, file.newContent).some((line) => !INERT_LINE.test(line));
}

/** Returns the package names that the old version of a manifest has and the new one lacks. */
export function listRemovedDependencies({ role, oldContent, newContent }: ClassifiedFile): string[] {
  if (role !== "manifest") return [];
  const listNames = (content?: FileContent): Set<string> => new Set(content?.text.match(/[@a-z][\w./-]+/gi));
  return [...listNames(oldContent).difference(listNames(newContent))];
}

function isJsonManifest(path: string): boolean {
  return /^(?:package\.json|deno\.jsonc?)$/.test(basename(path));
}

function parseObject(content: FileContent | undefined): Record<string, unknown> {
  return Object(parseJsonc(content?.text ?? "{}"));
}

function hasChangedKey(before: Record<string, unknown>, after: Record<string, unknown>, keys: string[]): boolean {
  return keys.some((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]));
}

function listChangedLines({ oldContent, newContent }: ClassifiedFile): string[] {
  return [...listLinesOnlyIn(oldContent, newContent), ...listLinesOnlyIn(newContent, oldContent)];
}

function listLinesOnlyIn(content: FileContent | undefined, other: FileContent | undefined): string[] {
  return [...new Set(content?.text.split("\n")).difference(new Set(other?.text.split("\n")))];
}
