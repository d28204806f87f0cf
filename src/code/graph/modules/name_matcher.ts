import { basename } from "../../../base/paths.ts";
import { type AccessPath, isName, STEP } from "../../parse/access_path.ts";
import type { Import } from "../../parse/facts.ts";
import { findFirstNonEmpty, getOrCompute, traverseBreadthFirst } from "../model/collections.ts";
import { ForeignNames } from "./foreign_names.ts";
import type { ModuleContext } from "./module_system.ts";
import { computePathDistance, getDirectory, joinPath, stripExtension } from "../model/paths.ts";
import {
  getOwnerName,
  getParentSymbol,
  type GraphSymbol,
  isConstructor,
  isType,
  type SourceFile,
} from "../model/source_file.ts";
import { EXTERNAL, extractModules, extractSymbols, toValues, type Value } from "../model/values.ts";

/** Grouping all paths by module name costs about as much as scanning them this many times. */
const MAX_PATH_SCANS = 30;
const C_SOURCE_FILE = /\.c(?:c|pp|xx)?$/;
const PRIMITIVE_TYPE = /^(?:str|string|bool|char|int|long|float|double|[iuf](?:\d+|size))$/;

/**
 * Matches references to definitions by name, for languages whose resolution rules are not modeled. The qualifier
 * narrows the candidates, and a reference that still matches several definitions is left unresolved.
 */
export class NameMatcher {
  readonly #graph: ModuleContext;
  readonly #importCandidates = new Map<string, string[]>();
  readonly #moduleNames = new Map<string, string>();
  readonly #foreignNames: ForeignNames;
  readonly #scannedPaths = new Map<string, string[]>();
  #pathsByModuleName: Map<string, string[]> | undefined;
  #lastImports: { file: SourceFile; imports: Import[] } | undefined;

  constructor(graph: ModuleContext) {
    this.#graph = graph;
    this.#foreignNames = new ForeignNames(graph);
  }

  /** Finds the file with the longest path suffix in common with `specifier`, whose last segment may name an item. */
  resolveImport(file: SourceFile, { specifier }: Import): Value[] {
    if (file.family === "rust" && this.#foreignNames.isForeignSpecifier(file, specifier)) return EXTERNAL;
    const key = `${file.family} ${getDirectory(file.path)} ${specifier}`;
    const candidates = getOrCompute(this.#importCandidates, key, () => this.#rankImportCandidates(file, specifier));
    const path = candidates.find((candidate) => candidate !== file.path);
    return path ? [{ kind: "module", family: file.family, paths: [path] }] : EXTERNAL;
  }

  /** The result is the same for all files of one family and directory. */
  #rankImportCandidates(file: SourceFile, specifier: string): string[] {
    const relativePath = joinPath(getDirectory(file.path), specifier);
    if (this.#graph.has(relativePath)) return [relativePath];
    const segments = toModulePath(specifier).split("/");
    const sibling = `${file.path}\0`;
    return [segments, segments.slice(0, -1)].flatMap((expectedSegments) =>
      this.#graph.getFiles(this.#listPathsByModuleName(expectedSegments.at(-1) ?? ""))
        .filter(({ family }) => family === file.family)
        .filter(({ path }) => file.family !== "c" || basename(path) === basename(specifier))
        .map(({ path }) => ({ path, suffixLength: countCommonSuffix(toModulePath(path).split("/"), expectedSegments) }))
        // A Java package is a directory, so a class in any other directory is a different class.
        .filter(({ suffixLength }) => file.family !== "java" || suffixLength > 1)
        .map((candidate) => ({ ...candidate, distance: computePathDistance(sibling, candidate.path) }))
        .sort((left, right) => right.suffixLength - left.suffixLength || left.distance - right.distance)
        .map(({ path }) => path)
    );
  }

  #listPathsByModuleName(name: string): string[] {
    const { paths } = this.#graph.index.files;
    if (this.#scannedPaths.size >= MAX_PATH_SCANS) {
      return (this.#pathsByModuleName ??= Map.groupBy(paths, getModuleName)).get(name) ?? [];
    }
    const isMatch = (path: string): boolean => path.includes(name) && getModuleName(path) === name;
    return getOrCompute(this.#scannedPaths, name, () => paths.filter(isMatch));
  }

  /** Finds the import in `file` of `path`. */
  findImport(file: SourceFile, path: string): Import | undefined {
    return file.loadImports().find(this.#createImportTest(file, path, (importedPath) => importedPath === path));
  }

  /** Only an import that spells the module name of `path` is resolved, which is far slower than that comparison. */
  #createImportTest(file: SourceFile, path: string, isMatch: (path: string) => boolean): (imported: Import) => boolean {
    const moduleName = getOrCompute(this.#moduleNames, path, getModuleName);
    return (imported) =>
      imported.specifier.includes(moduleName) &&
      extractModules(this.resolveImport(file, imported)).some(({ paths }) => paths.some(isMatch));
  }

  resolve(file: SourceFile, accessPath: AccessPath): Value[] {
    const segments = accessPath.split(".");
    const name = segments.pop()!;
    if (!isName(name)) return [];
    const candidates = this.#findDefinitions(file, name).filter((symbol) =>
      !isConstructor(symbol) || segments.length > 0
    );
    if (candidates.length === 0 || segments.at(-1) === STEP.optional) return EXTERNAL;
    const nonMembers = candidates.filter((symbol) => !isMember(symbol));
    if (this.#foreignNames.isForeignPath(file, accessPath)) {
      return this.#resolveOnForeignPath(file, segments, candidates);
    }
    if (segments.length === 0) return toValues(this.#selectClosest(file, nonMembers));

    const lastStep = segments.at(-1)!;
    const qualifier = segments.findLast(isName) ?? "";
    const types = this.#resolveTypeAliases(
      this.#selectClosest(file, this.#findDefinitions(file, qualifier).filter(isContainer)),
    );
    const receiverTypes = types.length === 0 && lastStep === STEP.result
      ? this.#resolveReturnTypes(file, segments.slice(0, -1).join("."))
      : types;
    const linearization = receiverTypes.flatMap((type) =>
      this.#graph.hierarchy.getLinearization(type).slice(lastStep === STEP.base ? 1 : 0)
    );
    const inherited = findFirstNonEmpty(
      linearization,
      (type) => candidates.filter((symbol) => isMemberOf(symbol, type)),
    );
    if (inherited.length > 0) return toValues(inherited);

    if (lastStep === STEP.value) {
      // A variable is not a definition, so a function of that name counts only if `file` declares or imports it.
      const isInScope = (symbol: GraphSymbol): boolean => symbol.file === file || this.#isImported(file, symbol);
      return toValues(this.#selectClosest(file, nonMembers.filter(isInScope)));
    }

    const getLowercaseOwnerName = (symbol: GraphSymbol): string =>
      (getOwnerName(symbol) || getModuleName(symbol.file.path)).toLowerCase();
    const qualifierMatches = lastStep === STEP.base
      ? []
      : candidates.filter((symbol) =>
        (lastStep !== STEP.result || isMember(symbol)) && getLowercaseOwnerName(symbol) === qualifier.toLowerCase()
      );
    if (qualifierMatches.length > 0) return toValues(this.#selectClosest(file, qualifierMatches));
    if (lastStep === STEP.inside) return toValues(this.#selectClosest(file, nonMembers));
    if (lastStep === STEP.namespace && nonMembers.length > 0) {
      const isInNamespace = ({ file }: GraphSymbol): boolean =>
        `/${file.path}`.toLowerCase().includes(`/${qualifier.toLowerCase()}/`);
      const namespaceMembers = qualifier === "crate" || qualifier === "super"
        ? nonMembers
        : nonMembers.filter(isInNamespace);
      if (namespaceMembers.length > 0 || !/^[A-Z]/.test(qualifier)) {
        return toValues(this.#selectClosest(file, namespaceMembers));
      }
    }
    // A capitalized qualifier names a type, which would have matched above if the checkout defined the member.
    if (lastStep === STEP.namespace || /^[A-Z]/.test(qualifier)) return types.length === 0 ? EXTERNAL : [];
    if (lastStep === STEP.result && PRIMITIVE_TYPE.test(qualifier)) return EXTERNAL;
    // The receiver's type is unknown and may be foreign, so the only member of that name must also be in sight.
    return toValues(
      selectIfUnambiguous(candidates.filter(isMember)).filter((member) => this.#isOwnerUsed(file, member)),
    );
  }

  /** Lists the definitions that a C or C++ `file` can mean by the unqualified `name`, whichever headers it includes. */
  listCandidates(file: SourceFile, name: string): GraphSymbol[] {
    return this.#findDefinitions(file, name).filter((symbol) => !isMember(symbol) && isVisible(symbol, file));
  }

  /** A foreign type has only the members that the checkout adds to it, as a trait or an extension function does. */
  #resolveOnForeignPath(file: SourceFile, segments: string[], candidates: GraphSymbol[]): Value[] {
    const type = segments.findLast(isName);
    const isExtension = ({ receiver }: GraphSymbol): boolean => receiver === type;
    const isDeclaredType = this.#findDefinitions(file, type ?? "").some(isType);
    const extensions = isDeclaredType ? [] : selectIfUnambiguous(candidates.filter(isExtension));
    return extensions.length > 0 ? toValues(extensions) : EXTERNAL;
  }

  /** Returns `types`, followed by the types that the aliases among them stand for. */
  #resolveTypeAliases(types: GraphSymbol[]): GraphSymbol[] {
    return [...traverseBreadthFirst(types, (type) => this.#resolveValueTypes(type))];
  }

  /** Returns the declared return type of the function at `callee`. */
  #resolveReturnTypes(file: SourceFile, callee: AccessPath): GraphSymbol[] {
    const functions = extractSymbols(this.#graph.resolver.resolve(file, callee))
      .filter(({ valuePaths }) => valuePaths[0]?.endsWith(STEP.result));
    return this.#resolveTypeAliases(selectIfUnambiguous(functions.flatMap((it) => this.#resolveValueTypes(it))));
  }

  /** Returns the type that an alias stands for or that a function returns. */
  #resolveValueTypes({ file, valuePaths }: GraphSymbol): GraphSymbol[] {
    return valuePaths.filter((path) => !this.#foreignNames.isForeignPath(file, path)).flatMap((path) => {
      const name = path.split(".").findLast(isName) ?? "";
      return this.#selectClosest(file, this.#findDefinitions(file, name).filter(isType));
    });
  }

  #isOwnerUsed(file: SourceFile, member: GraphSymbol): boolean {
    return member.file === file || this.#isImported(file, member) ||
      file.references.groups.some(({ name }) => name === getOwnerName(member));
  }

  /** Extensions are stripped, so that including a header counts as importing its source file. */
  #isImported(file: SourceFile, symbol: GraphSymbol): boolean {
    if (this.#lastImports?.file !== file) this.#lastImports = { file, imports: file.loadImports() };
    const { path } = symbol.file;
    const hasSameStem = (importedPath: string): boolean => stripExtension(importedPath) === stripExtension(path);
    return this.#lastImports.imports.some(this.#createImportTest(file, path, hasSameStem));
  }

  /** Returns the type of which a receiver such as `Pool.()` is an instance. */
  resolveInstanceTypes(file: SourceFile, accessPath: AccessPath): GraphSymbol[] {
    const [name, lastStep] = accessPath.split(".").slice(-2);
    const isInstance = lastStep === STEP.result || lastStep === STEP.inside;
    return isInstance ? this.#selectClosest(file, this.#findDefinitions(file, name).filter(isType)) : [];
  }

  #findDefinitions(file: SourceFile, name: string): GraphSymbol[] {
    return this.#graph.findDefinitions(name).filter((symbol) => symbol.file.family === file.family);
  }

  /** Selects the unique candidate in `file`, else in its imports, else in its directory, else in the checkout. */
  #selectClosest(file: SourceFile, candidates: GraphSymbol[]): GraphSymbol[] {
    if (candidates.length === 0) return [];
    const tiers: ((symbol: GraphSymbol) => boolean)[] = [
      (symbol) => symbol.file === file,
      (symbol) => this.#isImported(file, symbol),
      (symbol) => getDirectory(symbol.file.path) === getDirectory(file.path),
      () => true,
    ];
    const visible = candidates.filter((symbol) => isVisible(symbol, file));
    // The tiers read the imports of `file`, which cannot change the result if there is no choice.
    if (selectIfUnambiguous(visible).length === visible.length) return visible;
    return selectIfUnambiguous(findFirstNonEmpty(tiers, (isInTier) => visible.filter(isInTier)));
  }
}

/** Returns `symbols` if they are one definition or its overloads, otherwise an empty array. */
function selectIfUnambiguous(symbols: GraphSymbol[]): GraphSymbol[] {
  const [first] = symbols;
  return symbols.every((it) => it.file === first.file && getOwnerName(it) === getOwnerName(first)) ? symbols : [];
}

function isContainer(symbol: GraphSymbol): boolean {
  return isType(symbol) || symbol.kind === "module";
}

function isMember({ kind }: GraphSymbol): boolean {
  return kind === "method" || kind === "field";
}

/** A `static` function of a C or C++ source file is visible only there, and a private Rust item only below it. */
function isVisible(symbol: GraphSymbol, user: SourceFile): boolean {
  if (symbol.exported || symbol.file === user) return true;
  const { family, path } = symbol.file;
  if (family === "rust") return isMember(symbol) || user.path.startsWith(path.slice(0, path.lastIndexOf("/") + 1));
  return !C_SOURCE_FILE.test(path);
}

/** Whether only its own file can refer to `symbol`. */
export function isFileLocal({ file, kind, exported }: GraphSymbol): boolean {
  return kind === "function" && !exported && C_SOURCE_FILE.test(file.path);
}

function isMemberOf(member: GraphSymbol, type: GraphSymbol): boolean {
  return member.receiver ? member.receiver === type.name : getParentSymbol(member) === type;
}

export function getModuleName(path: string): string {
  return basename(toModulePath(path));
}

function toModulePath(path: string): string {
  return stripExtension(path).replace(/\/mod$/, "");
}

function countCommonSuffix(left: string[], right: string[]): number {
  let count = 0;
  while (count < right.length && left.at(-1 - count) === right.at(-1 - count)) count++;
  return count;
}
