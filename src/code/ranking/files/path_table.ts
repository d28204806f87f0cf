import type { CheckoutIndex } from "../../index/location.ts";
import { computeFnvHash } from "../../index/record/terms.ts";
import { CheckoutCache, joinPaths, MAX_UNSAVED_FILES, splitPaths } from "../../index/storage/checkout_cache.ts";
import { classifyFile, type FileKind } from "../query/file_kind.ts";
import { parseSegments, type Segment } from "./path_segments.ts";

/** Flags that tell where a term occurs in a path. */
export const PATH_ROLE = { inName: 1, isFullDirectory: 2 } as const;

const KINDS: FileKind[] = ["source", "test", "docs", "sample", "foreign", "data"];
/** The offsets in a file's row of `rows`. `termStart` is where its part of `termHashes` and `termRoles` starts. */
const [KIND, NAME_WORD_COUNT, NAME_HASH, TERM_START, ROW_LENGTH] = [0, 1, 2, 3, 4];
const CACHE_NAME = "paths";

interface PathColumns {
  /** Has an extra last row, which ends the terms of the last file. */
  rows: Int32Array;
  termHashes: Int32Array;
  termRoles: Uint8Array;
}

/** What ranking derives from each path of a checkout, by file index. Tokenizing every path takes far longer than a search. */
export class PathTable {
  static readonly #EMPTY = new PathTable([], createColumns(0, 0));

  /** `unsavedCount` is the number of paths that the saved table lacks. */
  private constructor(
    readonly paths: readonly string[],
    readonly columns: PathColumns,
    public unsavedCount: number = 0,
  ) {}

  /** Returns the table of `index`, reusing `previous` or else the saved table. Saves it unless in a transaction. */
  static load({ database, root, files: { paths } }: CheckoutIndex, previous: PathTable | undefined): PathTable {
    const { isTransaction } = database.connection;
    const readSaved = (): PathTable => {
      const cache = CheckoutCache.find(database, CACHE_NAME, root);
      if (!cache) return PathTable.#EMPTY;
      const savedPaths = cache.readText("paths");
      return new PathTable(savedPaths === joinPaths(paths) ? paths : splitPaths(savedPaths), {
        rows: new Int32Array(cache.readBuffer("rows")),
        termHashes: new Int32Array(cache.readBuffer("termHashes")),
        termRoles: new Uint8Array(cache.readBuffer("termRoles")),
      });
    };
    const table = (previous ?? (isTransaction ? readSaved() : database.read(readSaved))).#withPaths(paths);
    if (table.unsavedCount > MAX_UNSAVED_FILES && !isTransaction) {
      new CheckoutCache(database, CACHE_NAME, root).save({ paths: joinPaths(paths), ...table.columns });
      table.unsavedCount = 0;
    }
    return table;
  }

  getKind(fileIndex: number): FileKind {
    return KINDS[this.columns.rows[fileIndex * ROW_LENGTH + KIND]];
  }

  /** Returns the number of words in the last segment. */
  getNameWordCount(fileIndex: number): number {
    return this.columns.rows[fileIndex * ROW_LENGTH + NAME_WORD_COUNT];
  }

  getNameHash(fileIndex: number): number {
    return this.columns.rows[fileIndex * ROW_LENGTH + NAME_HASH];
  }

  findByNameHash(hash: number): number[] {
    const fileIndexes: number[] = [];
    for (let offset = 0; (offset = this.columns.rows.indexOf(hash, offset)) >= 0; offset++) {
      const fileIndex = (offset - NAME_HASH) / ROW_LENGTH;
      if (fileIndex in this.paths) fileIndexes.push(fileIndex);
    }
    return fileIndexes;
  }

  /** Calls `visit` for each file whose path has `term`, in ascending order, with the `PATH_ROLE` flags of the term. */
  forEachWithTerm(term: string, visit: (fileIndex: number, roles: number) => void): void {
    const { rows, termHashes, termRoles } = this.columns;
    const hash = computeFnvHash(term);
    for (let offset = 0, fileIndex = 0; (offset = termHashes.indexOf(hash, offset)) >= 0; offset++) {
      while (rows[(fileIndex + 1) * ROW_LENGTH + TERM_START] <= offset) fileIndex++;
      visit(fileIndex, termRoles[offset]);
    }
  }

  /** Copies the rows of the paths that this table has, and computes the others. */
  #withPaths(paths: readonly string[]): PathTable {
    if (paths === this.paths) return this;
    const segmentCache = new Map<string, Segment>();
    const source = this.columns;
    let columns = createColumns(paths.length, source.termHashes.length);
    let [sourceIndex, termCount, computedCount] = [0, 0, 0];
    const addTerm = (hash: number, roles: number): void => {
      if (termCount === columns.termHashes.length) columns = resizeTerms(columns, 2 * termCount + 1);
      columns.termHashes[termCount] = hash;
      columns.termRoles[termCount++] = roles;
    };
    const { rows } = columns;
    paths.forEach((path, fileIndex) => {
      while (sourceIndex < this.paths.length && this.paths[sourceIndex] < path) sourceIndex++;
      const [row, sourceRow] = [fileIndex * ROW_LENGTH, sourceIndex * ROW_LENGTH];
      if (this.paths[sourceIndex] === path) {
        for (let field = 0; field < TERM_START; field++) rows[row + field] = source.rows[sourceRow + field];
        const end = source.rows[sourceRow + ROW_LENGTH + TERM_START];
        for (let offset = source.rows[sourceRow + TERM_START]; offset < end; offset++) {
          addTerm(source.termHashes[offset], source.termRoles[offset]);
        }
        sourceIndex++;
      } else {
        const segments = parseSegments(path, segmentCache);
        const { text, words } = segments.at(-1)!;
        rows.set([KINDS.indexOf(classifyFile(path)), words.length, computeFnvHash(text)], row);
        for (const [term, roles] of computeTermRoles(segments)) addTerm(computeFnvHash(term), roles);
        computedCount++;
      }
      rows[row + ROW_LENGTH + TERM_START] = termCount;
    });
    return new PathTable(paths, resizeTerms(columns, termCount), this.unsavedCount + computedCount);
  }
}

function createColumns(fileCount: number, termCount: number): PathColumns {
  const rows = new Int32Array((fileCount + 1) * ROW_LENGTH);
  return { rows, termHashes: new Int32Array(termCount), termRoles: new Uint8Array(termCount) };
}

function resizeTerms({ rows, termHashes, termRoles }: PathColumns, termCount: number): PathColumns {
  const resized = { ...createColumns(0, termCount), rows };
  resized.termHashes.set(termHashes.subarray(0, termCount));
  resized.termRoles.set(termRoles.subarray(0, termCount));
  return resized;
}

function computeTermRoles(segments: Segment[]): Map<string, number> {
  const rolesByTerm = new Map<string, number>();
  const addRole = (term: string, role: number): void => void rolesByTerm.set(term, (rolesByTerm.get(term) ?? 0) | role);
  segments.forEach(({ terms }, index) => {
    const height = segments.length - 1 - index;
    for (const term of terms) addRole(term, height === 0 ? PATH_ROLE.inName : 0);
    if (height > 0) addRole(terms.at(-1)!, PATH_ROLE.isFullDirectory);
  });
  return rolesByTerm;
}
