import { type AccessPath, getLastSegment, IMPORT_PREFIX, isName } from "./access_path.ts";
import type { Definition, PackedFacts, SymbolKind } from "./outline.ts";

export const REFERENCE_KINDS = ["calls", "references", "extends", "implements"] as const;
export type ReferenceKind = typeof REFERENCE_KINDS[number];

/** The name of a module's default export. */
export const DEFAULT_EXPORT = "default";
/** An alias with this name re-exports all names of another module. */
export const WILDCARD_NAME = "*";
/** The `parent` or `owner` of code that is not inside any definition. */
export const TOP_LEVEL = -1;

export interface SymbolFacts extends Definition {
  /** The line of the name, which decorators and attributes may precede. */
  line: number;
  /** The access path of a variable's value, a type's underlying type, or each result of a function. */
  valuePaths: AccessPath[];
  /** The receiver type of a method that is defined outside the type's body. */
  receiver: string;
  /** Parameter and result types, for languages that use them to match methods to interfaces. */
  signature: string;
  arity?: Arity;
  modifier?: SymbolModifier;
}

/** The minimum and maximum number of arguments of a function that may be overloaded. Null means variadic. */
export type Arity = [min: number, max: number | null];
/**
 * `local`: declared in a block or an anonymous function, so invisible to the rest of the file. `variant`: an accessor
 * or a type stub, which forms one symbol with the other definitions of its name.
 */
export type SymbolModifier = "local" | "variant";

export interface Import {
  specifier: string;
  line: number;
  /** The imported names, for languages in which one of them may itself be a module or is matched by name. */
  names?: string[];
  /** Whether the local name is the name that the imported package declares. */
  implicit?: boolean;
}

/** A name that a module or type binds to a value defined elsewhere: an export, or an attribute set in a method. */
export type Alias = [owner: number, name: string, accessPath: AccessPath];
export type Base = [owner: number, kind: ReferenceKind, accessPath: AccessPath];

export interface Links {
  imports: Import[];
  aliases: Alias[];
  bases: Base[];
  packageName?: string;
  /** The names that a star import imports, if the file lists them. */
  publicNames?: string[];
}

export interface Reference {
  kind: ReferenceKind;
  accessPath: AccessPath;
  line: number;
  owner: number;
  argumentCount?: number;
}

type SymbolRow = [
  ...[string, SymbolKind, number, number, number, number, number],
  ...[AccessPath[]?, string?, string?, (Arity | SymbolModifier)?],
];
/**
 * An access path, then its sites as flattened triples: kind and argument count in one number, line delta from the
 * previous site, owner. Each row of a file's JSON array is on its own line, so that one can be found without the rest.
 */
type ReferenceRow = [accessPath: AccessPath, ...sites: number[]];

/** Above this number of names, parsing all rows is faster than searching for each name. */
const MAX_SEARCHED_NAMES = 8;

export function packFacts(symbols: SymbolFacts[], links: Links, references: Reference[]): PackedFacts {
  const rows = packReferences(references);
  const used = new Set<string>();
  const addName = (accessPath: AccessPath): void => {
    const name = getLastSegment(accessPath);
    if (isName(name)) used.add(name);
    // Calling or passing a whole module uses its default export.
    else if (name === accessPath && name[0] === IMPORT_PREFIX) used.add(DEFAULT_EXPORT);
  };
  for (const [accessPath] of rows) addName(accessPath);
  for (const [, , accessPath] of links.aliases) addName(accessPath);
  return {
    symbols: JSON.stringify(symbols.map(packSymbol)),
    links: JSON.stringify(links),
    references: `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]`,
    definedNames: [...new Set([...symbols.map(({ name }) => name), ...listRenamedExports(links)])].join(" "),
    usedNames: [...used].join(" "),
  };
}

function listRenamedExports({ aliases }: Links): string[] {
  return aliases.filter(([owner, name, accessPath]) =>
    owner === TOP_LEVEL && isName(getLastSegment(accessPath)) && name !== getLastSegment(accessPath)
  )
    .map(([, name]) => name);
}

function packSymbol(symbol: SymbolFacts): SymbolRow {
  const { name, kind, lineStart, lineEnd, line, parent, exported, valuePaths, receiver, signature } = symbol;
  const row: SymbolRow = [name, kind, lineStart, lineEnd - lineStart, line - lineStart, parent, Number(exported)];
  const detail = symbol.arity ?? symbol.modifier;
  if (detail) row.push(valuePaths, receiver, signature, detail);
  else if (receiver || signature) row.push(valuePaths, receiver, signature);
  else if (valuePaths.length > 0) row.push(valuePaths);
  return row;
}

export function unpackSymbols(packed: string): SymbolFacts[] {
  return (JSON.parse(packed) as SymbolRow[]).map((row) => {
    const [
      name,
      kind,
      lineStart,
      length,
      nameOffset,
      parent,
      exported,
      valuePaths = [],
      receiver = "",
      signature = "",
      detail,
    ] = row;
    const lines = { lineStart, lineEnd: lineStart + length, line: lineStart + nameOffset };
    const [arity, modifier] = typeof detail === "string" ? [undefined, detail] : [detail, undefined];
    return { name, kind, ...lines, parent, exported: exported === 1, valuePaths, receiver, signature, arity, modifier };
  });
}

function packReferences(references: Reference[]): ReferenceRow[] {
  const byAccessPath = new Map<AccessPath, { line: number; sites: ReferenceRow }>();
  for (const { kind, accessPath, line, owner, argumentCount = -1 } of references) {
    let entry = byAccessPath.get(accessPath);
    if (!entry) byAccessPath.set(accessPath, entry = { line: 0, sites: [accessPath] });
    // Every call is kept, but one `references` site per definition is enough to record the dependency.
    if (kind === "references" && entry.sites.at(-1) === owner) continue;
    entry.sites.push(
      REFERENCE_KINDS.indexOf(kind) + REFERENCE_KINDS.length * (argumentCount + 1),
      line - entry.line,
      owner,
    );
    entry.line = line;
  }
  return Array.from(byAccessPath.values(), ({ sites }) => sites);
}

/** The references in one file to one access path. */
export class ReferenceGroup {
  readonly accessPath: AccessPath;
  /** The last segment of `accessPath`. */
  readonly name: string;
  readonly #row: readonly number[];

  constructor(row: ReferenceRow) {
    this.accessPath = row[0];
    this.name = getLastSegment(this.accessPath);
    this.#row = row as number[];
  }

  hasOnlyOwners(predicate: (owner: number) => boolean): boolean {
    return this.#row.every((owner, offset) => offset === 0 || offset % 3 !== 0 || predicate(owner));
  }

  listReferences(): Reference[] {
    const row = this.#row;
    const references: Reference[] = [];
    for (let offset = 1, line = 0; offset < row.length; offset += 3) {
      line += row[offset + 1];
      const argumentCount = Math.floor(row[offset] / REFERENCE_KINDS.length) - 1;
      references.push({
        kind: REFERENCE_KINDS[row[offset] % REFERENCE_KINDS.length],
        argumentCount: argumentCount < 0 ? undefined : argumentCount,
        accessPath: this.accessPath,
        line,
        owner: row[offset + 2],
      });
    }
    return references;
  }
}

/** A file's references, grouped by access path so that each is resolved once and only matching sites are unpacked. */
export class ReferenceTable {
  readonly #packed: string;
  #groups: ReferenceGroup[] | undefined;
  #byOwner: Map<number, Reference[]> | undefined;

  constructor(packed: string = "[]") {
    this.#packed = packed;
  }

  get groups(): ReferenceGroup[] {
    return this.#groups ??= (JSON.parse(this.#packed) as ReferenceRow[]).map((row) => new ReferenceGroup(row));
  }

  /** Finds the groups whose path ends with one of `names`, or with no name at all if `includesUnnamed`. */
  findByNames(names: ReadonlySet<string>, includesUnnamed: boolean = false): ReferenceGroup[] {
    const isMatch = ({ name }: ReferenceGroup): boolean => names.has(name) || (includesUnnamed && !isName(name));
    if (this.#groups || includesUnnamed || names.size > MAX_SEARCHED_NAMES) return this.groups.filter(isMatch);
    const packed = this.#packed;
    const rowStarts = new Set<number>();
    for (const name of names) {
      const suffix = `${JSON.stringify(name).slice(1)},`;
      for (let offset = 0; (offset = packed.indexOf(suffix, offset + 1)) >= 0;) {
        rowStarts.add(packed.lastIndexOf("\n", offset));
      }
    }
    return [...rowStarts].sort((a, b) => a - b).map((start) => {
      const end = packed.lastIndexOf("]", packed.indexOf("\n", start + 1));
      return new ReferenceGroup(JSON.parse(packed.slice(start, end + 1)));
    }).filter(isMatch);
  }

  listByOwner(owner: number): Reference[] {
    this.#byOwner ??= Map.groupBy(this.groups.flatMap((group) => group.listReferences()), (it) => it.owner);
    return this.#byOwner.get(owner) ?? [];
  }
}
