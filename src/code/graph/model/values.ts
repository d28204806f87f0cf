import type { Family } from "../../languages/catalog.ts";
import type { GraphSymbol } from "./source_file.ts";

/** A definition, an instance of it, or its supertypes. `depth` is the collection nesting depth. */
export interface SymbolValue {
  kind: "symbol" | "instance" | "base";
  symbol: GraphSymbol;
  depth: number;
}

export interface ModuleValue {
  kind: "module";
  family: Family;
  /** The module's files: one, all those of a Go package, or none for a Python package without `__init__.py`. */
  paths: string[];
  /** The directory that contains a Python package's submodules. */
  directory?: string;
}

/** A resolution result. An access path resolves to a list of values, which is empty if it is unresolved. */
export type Value = SymbolValue | ModuleValue | { kind: "external" };

/** A value that the language or a dependency provides. */
export const EXTERNAL: Value[] = [{ kind: "external" }];

export function toValues(symbols: GraphSymbol[]): Value[] {
  return symbols.map((symbol) => ({ kind: "symbol", symbol, depth: 0 }));
}

export function extractSymbols(values: Value[], kind: SymbolValue["kind"] = "symbol"): GraphSymbol[] {
  return values.flatMap((value) => value.kind === kind && value.depth === 0 ? [value.symbol] : []);
}

export function extractModules(values: Value[]): ModuleValue[] {
  return values.filter((value) => value.kind === "module");
}
