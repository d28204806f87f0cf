import type { CheckoutIndex } from "../../index/checkout_index.ts";
import type { AccessPath } from "../../parse/access_path.ts";
import type { Import } from "../../parse/facts.ts";
import type { GraphSymbol, SourceFile } from "../model/source_file.ts";
import type { ModuleValue, Value } from "../model/values.ts";

/** The module resolution rules of one language family. */
export interface ModuleSystem {
  resolveImport(file: SourceFile, imported: Import): Value[];
  /** Resolves a `name` that no scope in `file` declares. */
  resolveTopLevelName(file: SourceFile, name: string): Value[];
  resolveExport(module: ModuleValue, name: string): Value[];
  /** Lists the files that may declare methods of a type in `file`. */
  listPackageFiles?(file: SourceFile): SourceFile[];
}

/** The parts of an index that the graph reads. */
export type GraphSource = Omit<CheckoutIndex, "scan" | "mayMatch">;

/** The queries that a module system makes on the graph that owns it. */
export interface ModuleContext {
  readonly index: GraphSource;
  readonly resolver: {
    resolve(file: SourceFile, accessPath: AccessPath): Value[];
    applyStep(values: Value[], step: string): Value[];
  };
  readonly hierarchy: { getLinearization(type: GraphSymbol): GraphSymbol[] };
  has(path: string): boolean;
  getFile(path: string): SourceFile | undefined;
  getFiles(paths: Iterable<string>): SourceFile[];
  listPathsInDirectory(directory: string): string[];
  listPathsByBasename(name: string): string[];
  listImports(path: string): string[];
  findDefinitions(name: string): GraphSymbol[];
  resolveImport(file: SourceFile, imported: Import): Value[];
}
