import type { Range } from "../../../code/test_cases/tokens.ts";
import type { Replacements } from "../../../system/content/change.ts";
import type { ClassifiedFile, FileContent } from "./changed_files.ts";
import { buildBaselinePackageJson } from "./manifests.ts";
import { getModuleName } from "./source_changes.ts";
import { containsRange } from "./test_inventory.ts";
import type { Renames } from "./token_sequences.ts";

/**
 * Returns the replacements that revert the source and keep the tests. The tests get the old names of renamed
 * identifiers, because otherwise any test that mentions one would fail.
 */
export function buildBaselineReplacements(files: ClassifiedFile[], renames: Renames): Replacements {
  const replacements: Replacements = new Map(
    files.filter(({ role }) => role === "source")
      .map(({ path, before, oldContent }) => [path, before && { mode: before.mode, content: oldContent!.bytes }]),
  );
  const testedModules = files.filter(({ change, role, path, newContent }) =>
    change === "added" && path.endsWith(".rs") && (role === "test" || newContent?.syntax?.embeddedTests.length)
  ).map(({ path }) => getModuleName(path));
  for (const file of files) {
    const { path, role, after, newContent } = file;
    if (!after || !newContent) continue;
    const text = role === "source"
      ? spliceEmbeddedTests(file, renames, testedModules)
      : role === "test" && newContent.syntax?.tokens.some(({ text }) => renames.has(text))
      ? revertRenames(newContent, { start: 0, end: newContent.text.length }, renames)
      : buildBaselinePackageJson(file);
    if (text !== undefined) replacements.set(path, { mode: after.mode, content: new TextEncoder().encode(text) });
  }
  return replacements;
}

/** Returns the old source of file with its new embedded tests, or undefined if it has none to replace. */
function spliceEmbeddedTests(
  { oldContent, newContent }: ClassifiedFile,
  renames: Renames,
  testedModules: string[],
): string | undefined {
  const [oldRanges, newRanges] = [oldContent, newContent].map((content) => content?.syntax?.embeddedTests ?? []);
  const oldText = oldContent?.text ?? "";
  const newTests = newRanges.map((range) => revertRenames(newContent!, range, renames));
  // Rust compiles a new file, and thus its tests, only if its parent declares it.
  const declarations = testedModules.filter((name) => {
    const declaration = new RegExp(`\\bmod ${RegExp.escape(name)};`);
    return declaration.test(newContent!.text) && !declaration.test(oldText + newTests.join(""));
  }).map((name) => `#[cfg(test)]\nmod ${name};`);
  const oldTests = oldRanges.map(({ start, end }) => oldText.slice(start, end));
  if (declarations.length === 0 && oldTests.join("\n") === newTests.join("\n")) return undefined;
  // An item keeps its position where possible, since a macro must precede its uses.
  const segments = [0, ...oldRanges.map(({ end }) => end)].map((start, index) =>
    oldText.slice(start, oldRanges[index]?.start) + (index < oldRanges.length ? newTests[index] ?? "" : "")
  );
  return [segments.join(""), ...newTests.slice(oldRanges.length), ...declarations, ""].join("\n");
}

function revertRenames({ text, syntax }: FileContent, range: Range, renames: Renames): string {
  let result = "";
  let offset = range.start;
  for (const token of syntax!.tokens.filter((token) => renames.has(token.text) && containsRange(range, token))) {
    result += text.slice(offset, token.start) + renames.get(token.text);
    offset = token.end;
  }
  return result + text.slice(offset, range.end);
}
