import type { Database } from "../../../store/database.ts";
import type { IndexedFile } from "../../index/file_list.ts";
import { loadLinks, loadReferences, loadSymbols } from "../../index/storage/graph_storage.ts";
import type { Family } from "../../languages/catalog.ts";
import type { AccessPath } from "../../parse/access_path.ts";
import { type Import, type Links, type ReferenceGroup, ReferenceTable, type SymbolFacts } from "../../parse/facts.ts";
import type { SymbolKind } from "../../parse/outline.ts";

export interface GraphSymbol extends SymbolFacts {
  file: SourceFile;
  index: number;
}

const TYPE_KINDS: ReadonlySet<SymbolKind> = new Set(["class", "struct", "interface", "type", "enum"]);
const CONSTRUCTORS = new Set(["constructor", "__init__", "__new__", "initialize", "__construct"]);
const EMPTY: never[] = [];

/** One file's stored outline. Each part is loaded from the database on first access. */
export class SourceFile {
  readonly #database: Database;
  readonly #onPendingRead: (() => void) | undefined;
  readonly path: string;
  readonly size: number;
  readonly #contentId: number;
  #symbols: GraphSymbol[] | undefined;
  #links: Links | undefined;
  #references: ReferenceTable | undefined;
  #declared: Map<string, GraphSymbol[]> | undefined;
  #members: Map<number | string, GraphSymbol[]> | undefined;
  #bases: Map<number, Links["bases"]> | undefined;
  #aliases: Map<string, Links["aliases"]> | undefined;

  /** `onPendingRead` is given for a file that is not parsed yet. Its outline is empty, and reading it calls that. */
  constructor(
    database: Database,
    { path, size, contentId }: IndexedFile,
    readonly family: Family,
    onPendingRead?: () => void,
  ) {
    [this.#database, this.#onPendingRead, this.path, this.size, this.#contentId] = [
      database,
      onPendingRead,
      path,
      size,
      contentId,
    ];
  }

  /** Returns the content ID of the outline, which for a pending file matches no row. */
  #requestOutline(): number {
    this.#onPendingRead?.();
    return this.#onPendingRead ? 0 : this.#contentId;
  }

  get symbols(): GraphSymbol[] {
    return this.#symbols ??= loadSymbols(this.#database, this.#requestOutline())
      .map((facts, index) => Object.assign(facts, { file: this, index: index }));
  }

  get links(): Links {
    return this.#links ??= loadLinks(this.#database, this.#requestOutline());
  }

  get references(): ReferenceTable {
    return this.#references ??= new ReferenceTable(loadReferences(this.#database, this.#requestOutline()));
  }

  /** Like `links.imports`, but not cached: retaining the imports of thousands of files slows garbage collection. */
  loadImports(): Import[] {
    return (this.#links ?? loadLinks(this.#database, this.#requestOutline())).imports;
  }

  /** Like `references.findByNames`, but caches nothing, for the same reason. */
  loadReferencesTo(names: ReadonlySet<string>): ReferenceGroup[] {
    const table = this.#references ?? new ReferenceTable(loadReferences(this.#database, this.#requestOutline()));
    return table.findByNames(names);
  }

  /** Finds the definitions of `name` directly inside `owner`, which is an index in `symbols` or a receiver name. */
  findDeclarations(owner: number | string, name: string): GraphSymbol[] {
    this.#declared ??= Map.groupBy(this.symbols, (symbol) => `${symbol.receiver || symbol.parent} ${symbol.name}`);
    return this.#declared.get(`${owner} ${name}`) ?? EMPTY;
  }

  /** Lists the definitions directly inside `owner`. */
  listMembers(owner: number | string): GraphSymbol[] {
    this.#members ??= Map.groupBy(this.symbols, ({ receiver, parent }) => receiver || parent);
    return this.#members.get(owner) ?? EMPTY;
  }

  listBases(owner: number): AccessPath[] {
    this.#bases ??= Map.groupBy(this.links.bases, ([owner]) => owner);
    return this.#bases.get(owner)?.map(([, , accessPath]) => accessPath) ?? EMPTY;
  }

  findAliases(owner: number, name: string): AccessPath[] {
    this.#aliases ??= Map.groupBy(this.links.aliases, ([owner, name]) => `${owner} ${name}`);
    return this.#aliases.get(`${owner} ${name}`)?.map(([, , accessPath]) => accessPath) ?? EMPTY;
  }
}

export function isType({ kind }: GraphSymbol): boolean {
  return TYPE_KINDS.has(kind);
}

export function isCallable({ kind }: GraphSymbol): boolean {
  return kind === "function" || kind === "method";
}

export function isVariable({ kind }: GraphSymbol): boolean {
  return kind === "constant" || kind === "variable";
}

export function isConstructor(symbol: GraphSymbol): boolean {
  if (symbol.kind !== "method" || symbol.file.family === "go") return false;
  return CONSTRUCTORS.has(symbol.name) || symbol.name === getOwnerName(symbol);
}

export function getParentSymbol({ file, parent }: GraphSymbol): GraphSymbol | undefined {
  return file.symbols[parent];
}

/** Lists the definitions with the same name and owner as `symbol`, including `symbol`. */
export function listSiblings({ file, receiver, parent, name }: GraphSymbol): GraphSymbol[] {
  return file.findDeclarations(receiver || parent, name);
}

export function getOwnerName(symbol: GraphSymbol): string {
  return symbol.receiver || (getParentSymbol(symbol)?.name ?? "");
}

/** Returns the name of `symbol` prefixed with those of its enclosing definitions, as in `Pool.close`. */
export function getQualifiedName(symbol: GraphSymbol): string {
  const names = [];
  for (let part: GraphSymbol | undefined = symbol; part; part = getParentSymbol(part)) {
    names.push(part.name);
    if (part.receiver) names.push(part.receiver);
  }
  return names.reverse().join(".");
}

/** Lists `symbol` and its nested definitions, which immediately follow it in `file.symbols`. */
export function listWithDescendants(symbol: GraphSymbol): GraphSymbol[] {
  const { symbols } = symbol.file;
  let end = symbol.index + 1;
  while (symbols[end]?.parent >= symbol.index) end++;
  return symbols.slice(symbol.index, end);
}
