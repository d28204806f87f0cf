import {
  type AccessPath,
  BUILT_IN,
  DEFINITION_PREFIX,
  IMPORT_PREFIX,
  isName,
  STEP,
  UNKNOWN,
} from "../parse/access_path.ts";
import { DEFAULT_EXPORT } from "../parse/facts.ts";
import { findFirstNonEmpty, getOrCompute, traverseBreadthFirst } from "./model/collections.ts";
import type { Graph } from "./graph.ts";
import { type GraphSymbol, isCallable, isType, isVariable, type SourceFile } from "./model/source_file.ts";
import { EXTERNAL, extractSymbols, type ModuleValue, type SymbolValue, toValues, type Value } from "./model/values.ts";

/** Limits on one resolution, reached only by pathological alias chains. Beyond them an access path is unresolved. */
const LIMITS = { depth: 150, steps: 20_000, values: 32 };
const IN_PROGRESS: Value[] = [];

/** Resolves access paths across files. */
export class Resolver {
  readonly #graph: Graph;
  readonly #cache = new Map<SourceFile, Map<AccessPath, Value[]>>();
  #depth = 0;
  #stepCount = 0;
  #cutoffCount = 0;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  resolve(file: SourceFile, accessPath: AccessPath): Value[] {
    const fileCache = getOrCompute(this.#cache, file, () => new Map());
    const cachedValues = fileCache.get(accessPath);
    if (cachedValues && cachedValues !== IN_PROGRESS) return cachedValues;
    if (cachedValues) return this.#recordCutoff();

    const initialCutoffCount = this.#cutoffCount;
    fileCache.set(accessPath, IN_PROGRESS);
    const values = this.#runWithLimits(() => this.#resolveUncached(file, accessPath).slice(0, LIMITS.values));
    // An empty result inside a cycle is not cached: it may only mean that a dependency was still in progress.
    if (values.length === 0 && this.#cutoffCount > initialCutoffCount && this.#depth > 0) fileCache.delete(accessPath);
    else fileCache.set(accessPath, values);
    return values;
  }

  /**
   * Like `resolve`, but also resolves indirections: a module resolves to its default export, and after
   * `const open = connect`, `open` also resolves to `connect`.
   */
  resolveCallee(file: SourceFile, accessPath: AccessPath): Value[] {
    const values = this.resolve(file, accessPath).flatMap((value) =>
      value.kind === "module" ? this.#resolveDefaultExport(value) : [value]
    );
    const variables = extractSymbols(values).filter(isVariable);
    if (variables.length === 0) return values;
    const aliasTargets = traverseBreadthFirst(
      variables,
      (symbol) => isVariable(symbol) ? extractSymbols(this.resolveValuePaths(symbol)) : [],
    );
    return [...values, ...toValues([...aliasTargets].filter((symbol) => !variables.includes(symbol)))];
  }

  /** Resolves a variable's value, a type's underlying type, or a function's result at `resultIndex`. */
  resolveValuePaths({ file, valuePaths, kind, parent, name }: GraphSymbol, resultIndex: number = 0): Value[] {
    // A field without a type or initializer resolves to the values that the methods of its class assign to it.
    const accessPaths = kind === "field" && valuePaths.length === 0
      ? file.findAliases(parent, name)
      : valuePaths.slice(resultIndex, resultIndex + 1);
    return accessPaths.flatMap((accessPath) => this.resolve(file, accessPath));
  }

  /** Returns the declared types of the value at `accessPath`. */
  resolveInstanceTypes(file: SourceFile, accessPath: AccessPath): GraphSymbol[] {
    if (!this.#graph.getModuleSystem(file)) return this.#graph.nameMatcher.resolveInstanceTypes(file, accessPath);
    const unwrapValue = (value: Value): Value[] =>
      value.kind === "symbol" && !isType(value.symbol) ? this.resolveValuePaths(value.symbol) : [value];
    return extractSymbols(this.resolve(file, accessPath).flatMap(unwrapValue).flatMap(unwrapValue), "instance");
  }

  /** Resolves the member `name` of `symbol`, excluding inherited members. */
  resolveOwnMember(symbol: GraphSymbol, name: string): Value[] {
    const { file, index } = symbol;
    const packageFiles = this.#graph.getModuleSystem(file)?.listPackageFiles?.(file) ?? [file];
    const declared = [
      ...file.findDeclarations(index, name),
      ...packageFiles.flatMap((packageFile) => packageFile.findDeclarations(symbol.name, name)),
    ]
      .filter(({ kind }) => !isCallable(symbol) || kind === "method");
    return declared.length > 0 ? toValues(declared) : this.#resolveAssignedMember(symbol, name);
  }

  applyStep(values: Value[], step: string): Value[] {
    return values.flatMap((value) => this.#runWithLimits(() => this.#applyStepToValue(value, step)));
  }

  #runWithLimits(resolveValues: () => Value[]): Value[] {
    if (this.#depth === 0) this.#stepCount = 0;
    if (this.#depth >= LIMITS.depth || ++this.#stepCount > LIMITS.steps) return this.#recordCutoff();
    this.#depth++;
    try {
      return resolveValues();
    } finally {
      this.#depth--;
    }
  }

  #recordCutoff(): Value[] {
    this.#cutoffCount++;
    return [];
  }

  #resolveUncached(file: SourceFile, accessPath: AccessPath): Value[] {
    if (accessPath[0] === BUILT_IN) return accessPath === BUILT_IN ? EXTERNAL : [];
    const moduleSystem = this.#graph.getModuleSystem(file);
    if (!moduleSystem) return this.#graph.nameMatcher.resolve(file, accessPath);
    if (accessPath[0] === UNKNOWN) return [];
    const dotIndex = accessPath.lastIndexOf(".");
    if (dotIndex >= 0) {
      return this.applyStep(this.resolve(file, accessPath.slice(0, dotIndex)), accessPath.slice(dotIndex + 1));
    }
    if (accessPath[0] === DEFINITION_PREFIX) return toValues([file.symbols[Number(accessPath.slice(1))]]);
    if (accessPath[0] === IMPORT_PREFIX) {
      return this.#graph.resolveImport(file, file.links.imports[Number(accessPath.slice(1))]);
    }
    return moduleSystem.resolveTopLevelName(file, accessPath);
  }

  #applyStepToValue(value: Value, step: string): Value[] {
    // An external collection may contain the project's own objects, so its elements are unresolved, not external.
    if (value.kind === "external") return step === STEP.element ? [] : EXTERNAL;
    if (value.kind === "module") {
      return isName(step) ? this.#resolveExport(value, step) : this.applyStep(this.#resolveDefaultExport(value), step);
    }
    if (step === STEP.collection) return [{ ...value, depth: value.depth + 1 }];
    if (step === STEP.base) return [{ ...value, kind: "base" }];
    if (step === STEP.element && value.depth > 0) return [{ ...value, depth: value.depth - 1 }];
    if (isName(step)) return value.depth > 0 ? EXTERNAL : this.#resolveMember(value, step);
    // In Go, `Map[int]` instantiates a generic function but has the syntax of an element access.
    if (step === STEP.element) {
      return isCallable(value.symbol) ? [value] : this.applyStep(this.resolveValuePaths(value.symbol), step);
    }
    return this.#resolveCallResult(value, step);
  }

  #resolveCallResult(value: SymbolValue, step: string): Value[] {
    const { symbol } = value;
    if (value.kind !== "symbol") return [];
    if (isType(symbol)) return [{ ...value, kind: "instance" }];
    if (!isCallable(symbol)) return this.applyStep(this.resolveValuePaths(symbol), step);
    const isConstructorFunction = symbol.file.family === "javascript" && /^[A-Z]/.test(symbol.name);
    if (isConstructorFunction && symbol.valuePaths.length === 0) return [{ ...value, kind: "instance" }];
    return this.resolveValuePaths(symbol, step === STEP.result ? 0 : Number(step.slice(1, -1)));
  }

  #resolveMember({ kind, symbol }: SymbolValue, name: string): Value[] {
    const { hierarchy } = this.#graph;
    const linearization = isType(symbol) ? hierarchy.getLinearization(symbol) : [symbol];
    const owners = kind === "base" ? linearization.slice(1) : linearization;
    const found = findFirstNonEmpty(owners, (owner) => this.resolveOwnMember(owner, name));
    if (found.length > 0) return found;
    // A class that declares no constructor has an implicit one.
    if (kind === "base" && name === "constructor" && owners.length > 0) return toValues([owners[0]]);
    const isPlainFunction = symbol.kind === "function";
    const valueMembers = isPlainFunction ? [] : this.applyStep(this.resolveValuePaths(symbol), name);
    if (valueMembers.length > 0) return valueMembers;
    const hasExternalAncestor = isType(symbol) && linearization.some((type) => hierarchy.hasExternalBase(type));
    return hasExternalAncestor || (isCallable(symbol) && name in Function.prototype) ? EXTERNAL : [];
  }

  #resolveAssignedMember({ file, index }: GraphSymbol, name: string): Value[] {
    return file.findAliases(index, name).flatMap((accessPath) => this.resolve(file, accessPath));
  }

  #resolveExport(module: ModuleValue, name: string): Value[] {
    // A module may also be data, such as a JSON file.
    const isCode = module.paths.length === 0 || this.#graph.getFile(module.paths[0])?.family === module.family;
    return isCode ? this.#graph.getModuleSystem(module)!.resolveExport(module, name) : EXTERNAL;
  }

  /** Recursive, since a module may re-export another module, as `module.exports = require("./lib")` does. */
  #resolveDefaultExport(module: ModuleValue): Value[] {
    return this.#resolveExport(module, DEFAULT_EXPORT).flatMap((value) => {
      if (value.kind !== "module") return [value];
      return value === module ? [] : this.#runWithLimits(() => this.#resolveDefaultExport(value));
    });
  }
}
