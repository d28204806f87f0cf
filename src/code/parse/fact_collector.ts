import { findPartitionPoint } from "../../base/binary_search.ts";
import {
  type AccessPath,
  appendAccessStep,
  BUILT_IN,
  DEFINITION_PREFIX,
  getLastSegment,
  IMPORT_PREFIX,
  isName,
  STEP,
  UNKNOWN,
} from "./access_path.ts";
import { type Import, type Links, type Reference, type ReferenceKind, type SymbolFacts, TOP_LEVEL } from "./facts.ts";
import type { SymbolKind } from "./outline.ts";
import type { AccessPathRule, Rules, Visitor } from "./rules.ts";
import { evaluateBinding, type LazyAccessPath, Scope, type ScopeOptions } from "./scope.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export interface DefineOptions extends Pick<SymbolFacts, "arity" | "modifier"> {
  exported?: boolean;
  receiver?: string;
  signature?: string;
  getValuePaths?: () => AccessPath[];
  /** The node whose lines the definition covers, when it is wider than the declaration. */
  extent?: SyntaxNode;
  /** The node that contains the name, if `name` is passed as a string. */
  nameNode?: SyntaxNode;
}

/** `Rules` with its records converted to maps, for faster lookup. */
export interface RuleTables extends Pick<Rules, "preprocess" | "postprocess"> {
  visitors: Map<string, Visitor>;
  accessPaths: Map<string, AccessPathRule>;
}

/** Deeper expressions resolve to `UNKNOWN` and deeper scopes are merged, so that no input overflows the stack. */
const MAX_ACCESS_PATH_DEPTH = 48;
const MAX_SCOPE_DEPTH = 200;
const STEPS_PER_DEADLINE_CHECK = 512;

export function buildRuleTables({ visitors, accessPaths, referenceNodeTypes, ...hooks }: Rules): RuleTables {
  const visitReference: Visitor = (node) =>
    node.role ??= node.field === "name" || node.field === "attribute" ? "none" : "references";
  const tables = {
    visitors: new Map(Object.entries(visitors)),
    accessPaths: new Map(Object.entries(accessPaths)),
    ...hooks,
  };
  for (const type of referenceNodeTypes) tables.visitors.set(type, visitReference);
  return tables;
}

/** Traverses one syntax tree with a language's rules, which record definitions, imports and references here. */
export class FactCollector {
  readonly symbols: SymbolFacts[] = [];
  readonly links: Links = { imports: [], aliases: [], bases: [] };
  readonly references: Reference[] = [];
  /** The innermost scope and definition that enclose the current node. */
  scope: Scope;
  owner = TOP_LEVEL;

  readonly #symbolEnds: number[] = [];
  readonly #lineStarts = [0];
  readonly #deferredCallbacks: (() => void)[] = [];
  readonly #pendingReferences: { node: SyntaxNode; owner: number }[] = [];
  #scopeDepth = 0;
  #accessPathDepth = 0;
  #skipped: SyntaxNode | undefined;

  constructor(readonly root: SyntaxNode, readonly rules: RuleTables) {
    this.scope = new Scope(undefined, Infinity, {});
    const { source } = root;
    for (let offset = source.indexOf("\n"); offset >= 0; offset = source.indexOf("\n", offset + 1)) {
      this.#lineStarts.push(offset + 1);
    }
  }

  /** Traverses the tree. Returns false if it stopped early because `isPastDeadline` returned true. */
  read(isPastDeadline: () => boolean): boolean {
    let stepCount = 0;
    const shouldStop = (): boolean => ++stepCount % STEPS_PER_DEADLINE_CHECK === 0 && isPastDeadline();
    for (
      let node: SyntaxNode | undefined = this.root;
      node;
      node = node.getNextInPreorder(this.root, node !== this.#skipped)
    ) {
      if (shouldStop()) return false;
      this.#visit(node);
    }
    for (const callback of this.#deferredCallbacks) {
      if (shouldStop()) return false;
      callback();
    }
    for (const { node, owner } of this.#pendingReferences) {
      if (shouldStop()) return false;
      this.#addReference(node, owner);
    }
    this.rules.postprocess?.(this);
    return true;
  }

  get ownerKind(): SymbolKind | undefined {
    return this.symbols[this.owner]?.kind;
  }

  /** Adds a definition that owns every node visited until `node` ends. Returns its access path. */
  addDefinition(
    node: SyntaxNode,
    name: SyntaxNode | string,
    kind: SymbolKind,
    options: DefineOptions = {},
  ): AccessPath {
    const { exported = false, receiver = "", signature = "", getValuePaths, extent = node, nameNode = node } = options;
    const symbol: SymbolFacts = {
      name: typeof name === "string" ? name : name.text,
      kind,
      lineStart: this.getLineNumber(extent.start),
      lineEnd: this.getLineNumber(extent.end - 1),
      line: this.getLineNumber(typeof name === "string" ? nameNode.start : name.start),
      parent: this.owner,
      exported,
      valuePaths: [],
      receiver,
      signature,
      arity: options.arity,
      modifier: options.modifier,
    };
    if (typeof name !== "string") name.role = "none";
    if (getValuePaths) {
      this.deferUntilTraversed(() => {
        const accessPaths = getValuePaths();
        if (accessPaths.some((accessPath) => accessPath[0] !== UNKNOWN)) symbol.valuePaths = accessPaths;
      });
    }
    this.owner = this.symbols.push(symbol) - 1;
    this.#symbolEnds.push(node.end);
    return DEFINITION_PREFIX + this.owner;
  }

  /** Adds a definition that owns no nodes, such as one of several names in a declaration. */
  addLeafDefinition(node: SyntaxNode, name: SyntaxNode, kind: SymbolKind, options?: DefineOptions): void {
    const { owner } = this;
    this.addDefinition(node, name, kind, options);
    this.owner = owner;
  }

  /** Extends the last definition to include `node`, such as an overload. */
  extendLastDefinition(node: SyntaxNode): void {
    this.owner = this.symbols.length - 1;
    this.#symbolEnds[this.owner] = node.end;
    this.symbols[this.owner].lineEnd = this.getLineNumber(node.end - 1);
  }

  openScope(node: SyntaxNode, options: ScopeOptions): void {
    if (this.#scopeDepth >= MAX_SCOPE_DEPTH) return;
    this.#scopeDepth++;
    this.scope = new Scope(this.scope, node.end, options);
  }

  /** Declares a variable or parameter that is visible from the offset `from`. */
  bindVariable(name: SyntaxNode, value: LazyAccessPath, from: number, scope: Scope = this.scope): void {
    name.role = "none";
    scope.bind(name.text, { from, value, isVariable: true });
  }

  /** Declares a name for an import or a definition. */
  bindSymbol(name: string, value: LazyAccessPath, from: number): void {
    this.scope.bind(name, { from, value, isVariable: false });
  }

  /** Binds `name` to a definition in the current scope. A top-level definition is bound to its own name. */
  bindDefinition(name: SyntaxNode, accessPath: AccessPath): void {
    this.bindSymbol(name.text, this.scope.parent ? accessPath : name.text, name.start);
  }

  addImport(node: SyntaxNode, specifier: string, details?: Partial<Import>): AccessPath {
    return IMPORT_PREFIX +
      (this.links.imports.push({ specifier, line: this.getLineNumber(node.start), ...details }) - 1);
  }

  addAlias(owner: number, name: string, value: LazyAccessPath): void {
    this.deferUntilTraversed(() => {
      const accessPath = typeof value === "string" ? value : value();
      if (accessPath[0] !== UNKNOWN) this.links.aliases.push([owner, name, accessPath]);
    });
  }

  /** Sets the reference kind of a `node` that the traversal has not visited yet. */
  markReference(node: SyntaxNode | undefined, role: ReferenceKind | "none"): void {
    if (node) node.role = role;
  }

  /** Like `markReference`, but attributes the reference to the definition `ownerName`, which does not enclose it. */
  markReferenceForOwner(ownerName: string, node: SyntaxNode, role: ReferenceKind): void {
    node.role = "none";
    this.deferUntilTraversed(() => {
      node.role = role;
      this.#pendingReferences.push({ node, owner: this.symbols.findIndex(({ name }) => name === ownerName) });
    });
  }

  /** Makes the current definition the owner of the references visited at or after `offset`. */
  reassignReferencesSince(offset: number): void {
    for (
      let index = this.#pendingReferences.length - 1;
      this.#pendingReferences[index]?.node.start >= offset;
      index--
    ) {
      this.#pendingReferences[index].owner = this.owner;
    }
  }

  /** Skips the descendants of `node`, which must be the current node. */
  skipDescendants(node: SyntaxNode): void {
    this.#skipped = node;
  }

  deferUntilTraversed(callback: () => void): void {
    this.#deferredCallbacks.push(callback);
  }

  /** Returns the access path of `name` at `node`. Access paths can be computed only after the traversal. */
  lookUpName(name: string, node: SyntaxNode): AccessPath {
    const binding = node.scope?.find(name, node.start);
    return binding ? evaluateBinding(binding) : name || UNKNOWN;
  }

  getAccessPath(node: SyntaxNode | undefined): AccessPath {
    const rule = node && this.rules.accessPaths.get(node.type);
    if (!rule || this.#accessPathDepth >= MAX_ACCESS_PATH_DEPTH) return UNKNOWN;
    this.#accessPathDepth++;
    const accessPath = rule(node, this);
    this.#accessPathDepth--;
    return accessPath;
  }

  /** Returns the access path of an instance of the type at `node`. */
  getInstancePath(node: SyntaxNode | undefined): AccessPath {
    return appendAccessStep(this.getAccessPath(node), STEP.result);
  }

  getLineNumber(offset: number): number {
    return findPartitionPoint(this.#lineStarts, (start) => start <= offset) || 1;
  }

  #visit(node: SyntaxNode): void {
    for (; node.start >= this.scope.end; this.#scopeDepth--) this.scope = this.scope.parent!;
    while (this.owner !== TOP_LEVEL && node.start >= this.#symbolEnds[this.owner]) {
      this.owner = this.symbols[this.owner].parent;
    }
    node.scope = this.scope;
    this.rules.visitors.get(node.type)?.(node, this);
    if (node.role !== undefined && node.role !== "none") this.#pendingReferences.push({ node, owner: this.owner });
  }

  #addReference(node: SyntaxNode, owner: number): void {
    const kind = node.role as ReferenceKind;
    const isPlainReference = kind === "references";
    if (isPlainReference && !node.firstChild && node.scope?.find(node.text, node.start)?.isVariable) return;
    let accessPath = this.getAccessPath(node);
    if (accessPath[0] === BUILT_IN) return;
    if (accessPath.includes(".") && !isName(getLastSegment(accessPath))) accessPath = UNKNOWN;
    const isModuleReference = accessPath[0] === IMPORT_PREFIX && !accessPath.includes(".");
    if (isPlainReference && (accessPath[0] === UNKNOWN || isModuleReference)) return;
    if (kind === "extends" || kind === "implements") this.links.bases.push([owner, kind, accessPath]);
    // In a multi-line call chain, the reference is on the line of the last name.
    const line = this.getLineNumber(node.end - 1);
    this.references.push({ kind, accessPath, line, owner, argumentCount: node.argumentCount });
  }
}
