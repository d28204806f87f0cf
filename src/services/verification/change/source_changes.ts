import { basename } from "../../../base/paths.ts";
import { selectTokens, type Token } from "../../../code/test_cases/tokens.ts";
import type { ClassifiedFile, FileContent } from "./changed_files.ts";
import type { TestInventory } from "./test_inventory.ts";
import { computeTokenKey, listTokenTexts, type Renames, subtractByKey } from "./token_sequences.ts";

/** The identifiers that a change removes from the source files, and those that it introduces. */
export interface NameChanges {
  removedNames: ReadonlySet<string>;
  addedNames: ReadonlySet<string>;
  /** The removed functions, types and variables, which the changed source files no longer mention. */
  removedDefinitions: ReadonlySet<string>;
}

/** Returns the tokens of content outside its embedded tests, and optionally outside its imports. */
export function listSourceTokens(content: FileContent | undefined, shouldOmitImports: boolean = false): Token[] {
  if (!content?.syntax) return [];
  const { tokens, embeddedTests, imports, text } = content.syntax;
  return selectTokens(tokens, { start: 0, end: text.length }, [...embeddedTests, ...shouldOmitImports ? imports : []]);
}

export function computeNameChanges(sourceFiles: ClassifiedFile[]): NameChanges {
  const [before, after] = (["oldContent", "newContent"] as const).map((version) => {
    const words = new Set(sourceFiles.flatMap((file) => listTokenTexts(listSourceTokens(file[version]), "word")));
    const definitions = new Set(sourceFiles.flatMap((file) => file[version]?.syntax?.definitions ?? []));
    return { words, definitions: definitions.intersection(words) };
  });
  return {
    removedNames: before.words.difference(after.words).union(before.definitions.difference(after.definitions)),
    addedNames: after.words.difference(before.words).union(after.definitions.difference(before.definitions)),
    removedDefinitions: before.definitions.difference(after.words),
  };
}

/** Finds the renames for which a test or an assertion differs only in that it follows them. */
export function inferRenames(before: TestInventory, after: TestInventory, names: NameChanges): Renames {
  const renames = new Map<string, string>();
  if (names.removedNames.size === 0) return renames;
  const listSequences = ({ tests, assertions }: TestInventory): Token[][] =>
    [...tests, ...assertions].map(({ tokens }) => tokens.filter(({ text }) => text !== "," && text !== ";"));
  const computeShape = (tokens: Token[]): string =>
    tokens.map(({ kind, text }) => kind === "word" ? "" : text).join(" ");
  const [oldSequences, newSequences] = [listSequences(before), listSequences(after)];
  const oldWords = new Set(oldSequences.flatMap((tokens) => listTokenTexts(tokens, "word")));
  const oldSequencesByShape = Map.groupBy(subtractByKey(oldSequences, newSequences, computeTokenKey), computeShape);
  for (const tokens of subtractByKey(newSequences, oldSequences, computeTokenKey)) {
    for (const oldTokens of oldSequencesByShape.get(computeShape(tokens)) ?? []) {
      const pairs = tokens.map(({ text }, index) => [text, oldTokens[index].text]).filter(([a, b]) => a !== b);
      const isRename = pairs.every(([newName, oldName]) =>
        names.addedNames.has(newName) && names.removedNames.has(oldName) && !oldWords.has(newName)
      );
      if (!isRename) continue;
      for (const [newName, oldName] of pairs) renames.set(newName, oldName);
      break;
    }
  }
  return renames;
}

/** Tests whether file differs only in comments, docstrings, whitespace or embedded tests. */
export function hasSameTokens({ before, after, oldContent, newContent }: ClassifiedFile): boolean {
  if (!(oldContent ?? newContent)?.syntax || (before && after && before.mode !== after.mode)) return false;
  // An empty module, such as __init__.py, has an effect by existing.
  if (!oldContent?.syntax || !newContent?.syntax) return false;
  const [oldTokens, newTokens] = [listSourceTokens(oldContent), listSourceTokens(newContent)];
  return oldTokens.length === newTokens.length && oldTokens.every(({ text }, index) => text === newTokens[index].text);
}

/** Tests whether the change moves source files, and otherwise only updates imports. */
export function isPureMove(sourceFiles: ClassifiedFile[]): boolean {
  if (!sourceFiles.some(({ change }) => change === "deleted")) return false;
  const [before, after] = (["oldContent", "newContent"] as const).map((version) =>
    sourceFiles.flatMap(({ [version]: content }) =>
      !content ? [] : [content.syntax ? computeTokenKey(listSourceTokens(content, true)) : content.bytes.toBase64()]
    ).sort()
  );
  return before.length === after.length && before.every((key, index) => key === after[index]);
}

/** Returns the added code files that no other changed source file refers to, so that only tests can be using them. */
export function findIsolatedFiles(sourceFiles: ClassifiedFile[]): ClassifiedFile[] {
  const { added = [], others = [] } = Object.groupBy(
    sourceFiles.filter(({ after }) => after),
    ({ change, newContent }) => change === "added" && newContent?.syntax ? "added" : "others",
  );
  const isolated = new Set(added);
  const reachable = [...others];
  for (const { newContent } of reachable) {
    const code = newContent?.syntax ? computeTokenKey(listSourceTokens(newContent)) : newContent?.text ?? "";
    const words = new Set(code.match(/[\w$-]+/g));
    for (const file of isolated) {
      // Go and Java refer to another file of the package by the names that it defines.
      const definitions = /\.(?:[cm]?[jt]sx?|py|rs)$/.test(file.path) ? [] : file.newContent!.syntax!.definitions;
      if (![getModuleName(file.path), ...definitions].some((name) => words.has(name))) continue;
      isolated.delete(file);
      reachable.push(file);
    }
  }
  return [...isolated];
}

/** Returns the name by which an import refers to path. */
export function getModuleName(path: string): string {
  return basename(path.replace(/\/(?:index|mod|__init__)\.\w+$/, "")).replace(/\..*/, "");
}
