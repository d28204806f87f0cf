import { basename } from "../../../base/paths.ts";
import type { ClassifiedFile } from "./changed_files.ts";
import { isCodePath } from "./file_roles.ts";
import { containsRange, type LocatedTest, type TestInventory } from "./test_inventory.ts";

const READ_CALL =
  /\b(?:[rR]ead_?(?:[tT]ext)?_?[fF]ile(?:Sync)?|read_(?:text|bytes|to_string)|open|Open|include_(?:str|bytes)!|Bun\.file|(?:File|Files)\.read\w*)\s*\(|\b(?:[ef]?grep|cat)\s|\?raw\b/;
const REFLECTION_CALL = /\bgetsource(?:lines)?\(|\.__code__\b/;

/** Returns those of changedTests that read the text of a changed source file, which proves nothing about behavior. */
export function findSourceReaders(
  files: ClassifiedFile[],
  inventory: TestInventory,
  changedTests: LocatedTest[],
): LocatedTest[] {
  const codeFiles = files.filter(({ role, path }) => role === "source" && isCodePath(path));
  if (codeFiles.length === 0) return [];
  const toAlternatives = (texts: string[]): string => [...new Set(texts)].map(RegExp.escape).join("|") || "(?!)";
  const sourceName = new RegExp(
    `(?<![\\w.-])(?:${toAlternatives(codeFiles.map(({ path }) => basename(path)))})(?![\\w.])|\\.__file__\\b`,
  );
  const definitions = toAlternatives(codeFiles.flatMap(({ newContent }) => newContent?.syntax?.definitions ?? []));
  const functionText = new RegExp(`\\b(?:${definitions})\\.toString\\(\\)|\\bString\\((?:${definitions})\\)`);

  return [...Map.groupBy(changedTests, ({ path }) => path)].flatMap(([path, tests]) => {
    const { oldContent, newContent } = files.find((file) => file.path === path)!;
    const oldLines = new Set(oldContent?.text.split("\n"));
    const lines = [...newContent!.text.matchAll(/(?:.*[(,]\n){0,3}.*/g)];
    const pathVariables = lines.flatMap(({ 0: line }) =>
      sourceName.test(line) && !/\b(?:require|import)\s*\(/.test(line) ? /(\w+)\s*:?=[^=>]/.exec(line)?.[1] ?? [] : []
    );
    const pathVariable = new RegExp(
      `\\(\\s*(?:${toAlternatives(pathVariables)})\\s*[,)]|\\b(?:${toAlternatives(pathVariables)})\\.read`,
    );
    const reads = lines.filter(({ 0: line }) =>
      REFLECTION_CALL.test(line) || functionText.test(line) ||
      (READ_CALL.test(line) && (sourceName.test(line) || pathVariable.test(line)))
    );
    return reads.flatMap(({ 0: line, index }) => {
      const range = { start: index + line.length - 1, end: index + line.length - 1 };
      const owner = inventory.tests.findLast((test) => test.path === path && containsRange(test, range));
      // Any test of the file can use what its top-level code has read.
      return owner ? tests.filter((test) => test === owner) : oldLines.has(line) ? [] : tests;
    });
  });
}
