import { toDefinitionTerm } from "../index/record/terms.ts";
import { findContentIdsByTerm, findContentIdsByWords } from "../index/storage/text_storage.ts";
import { sortByPathDistance } from "./model/paths.ts";
import type { GraphSource } from "./modules/module_system.ts";

/** More names than this are looked up only far into a traversal, when the nearer files have used up the budget. */
const MAX_NAMES = 200;

/** Records the pending files that a query on a partial graph would have read. */
export class ParseRequests {
  readonly #readPaths = new Set<string>();
  readonly #definedNames = new Set<string>();
  readonly #usedNames = new Set<string>();

  constructor(readonly index: GraphSource) {}

  addFile(path: string): void {
    this.#readPaths.add(path);
  }

  /** Requests the files that probably define, or that contain, any of `names`. */
  addNames(column: "defined" | "used", names: string[]): void {
    if (this.index.pending.count === 0) return;
    const requestedNames = column === "defined" ? this.#definedNames : this.#usedNames;
    for (const name of names) if (requestedNames.size < MAX_NAMES) requestedNames.add(name);
  }

  /** Lists the requested files, most important first: those read, then by name, definitions before nearest uses. */
  listPaths(): string[] {
    const { database, files, pending } = this.index;
    const findDefiningIds = (name: string): number[] => findContentIdsByTerm(database, toDefinitionTerm(name));
    const listDefiningPaths = (name: string): string[] => pending.listPaths(findDefiningIds(name));
    const namedPaths = [...this.#usedNames].flatMap((name) => {
      const [originIndex] = files.findIndexesByContent(findDefiningIds(name));
      const users = pending.listPaths(findContentIdsByWords(database, [name]) ?? []);
      return [...listDefiningPaths(name), ...sortByPathDistance(files.paths[originIndex] ?? "", users)];
    });
    return [...new Set([...this.#readPaths, ...namedPaths, ...[...this.#definedNames].flatMap(listDefiningPaths)])];
  }
}
