import type { FileKind } from "../query/file_kind.ts";
import type { Query } from "../query/query.ts";
import { iterateByScore } from "../scoring/heap.ts";
import { computeMax, saturateFrequency } from "../scoring/math.ts";
import { computeWeightedSum, type Signal, type Signals } from "../scoring/weights.ts";
import type { FileEntry, FileTable } from "./file_table.ts";
import type { FoundTerm } from "./lookup.ts";
import type { Mention } from "./mentions.ts";
import { PATH_ROLE } from "./path_table.ts";

/** The index lookups for a query, before any file layout is read. File indexes refer to `table.entries`. */
export interface QueryMatches {
  table: FileTable;
  query: Query;
  terms: FoundTerm[];
  definitions: Map<string, number[]>;
  mentions: Map<number, Mention>;
}

export interface Candidate {
  fileIndex: number;
  entry: FileEntry;
  signals: Signals;
}

/** The values of each signal, by file index. */
export type SignalColumns = Map<Signal, Float32Array>;

/** The signals that are sums over the query's terms, each with the kind of term weight that scales it. */
export const TERM_SIGNALS = {
  text: "textWeight",
  path: "pathWeight",
  fileName: "pathWeight",
  fullDirectory: "pathWeight",
} as const;
export type TermSignal = keyof typeof TERM_SIGNALS;

/** `text` is divided by the top file's value plus this constant, so that the best of weak matches scores lower. */
const TEXT_SMOOTHING = 0.3;
/** Signals that every file with a history has, so that they do not make a file match. */
const HISTORY_PRIORS: ReadonlySet<Signal> = new Set(["lastChange", "age", "churn", "recentChurn"]);

/** All matching files, ordered by the signals that do not require their layouts. */
export class CandidateSet {
  readonly #scores: Float64Array;
  readonly #isMatching: Uint8Array;
  readonly #matchingFiles: number[] = [];

  constructor(
    readonly queryMatches: QueryMatches,
    readonly columns: SignalColumns,
    weights: Signals,
    isIncluded?: (path: string) => boolean,
  ) {
    const { files } = queryMatches.table;
    const scores = this.#scores = new Float64Array(files.size);
    const isMatching = this.#isMatching = new Uint8Array(files.size);
    for (const [signal, values] of columns) {
      const [weight, matchFlag] = [weights[signal] ?? 0, Number(!HISTORY_PRIORS.has(signal))];
      for (let fileIndex = 0; fileIndex < values.length; fileIndex++) {
        if (values[fileIndex] === 0) continue;
        scores[fileIndex] += weight * values[fileIndex];
        isMatching[fileIndex] |= matchFlag;
      }
    }

    const computePriorScore = createPriorScorer(queryMatches, weights);
    for (let fileIndex = 0; fileIndex < scores.length; fileIndex++) {
      if (isMatching[fileIndex] && isIncluded && !isIncluded(files.paths[fileIndex])) isMatching[fileIndex] = 0;
      if (!isMatching[fileIndex]) continue;
      this.#matchingFiles.push(fileIndex);
      scores[fileIndex] += computePriorScore(fileIndex);
    }
  }

  /** Yields candidates in descending score order, restricted to the distinct `fileIndexes` if given. */
  *iterateCandidates(fileIndexes?: ReadonlySet<number> | readonly number[]): Generator<Candidate> {
    const included = fileIndexes ? [...fileIndexes].filter((file) => this.#isMatching[file]) : this.#matchingFiles;
    for (const fileIndex of iterateByScore(included, this.#scores)) yield this.getCandidate(fileIndex);
  }

  /** Returns a new candidate for any file, also one that does not match. */
  getCandidate(fileIndex: number): Candidate {
    const entry = this.queryMatches.table.getEntry(fileIndex);
    const signals = computePriorSignals(entry, this.queryMatches);
    for (const [signal, values] of this.columns) signals[signal] = values[fileIndex];
    return { fileIndex, entry, signals };
  }
}

/** Returns the weighted sum of a file's prior signals. All but `size` are computed once for each kind. */
function createPriorScorer(queryMatches: QueryMatches, weights: Signals): (fileIndex: number) => number {
  const { table } = queryMatches;
  const scoresByKind: Partial<Record<FileKind, number>> = {};
  return (fileIndex) => {
    const kindScore = scoresByKind[table.paths.getKind(fileIndex)] ??= computeWeightedSum(weights, {
      ...computePriorSignals(table.getEntry(fileIndex), queryMatches),
      size: 0,
    });
    return kindScore + (weights.size ?? 0) * computeSizeSignal(table.files.columns.lineCounts[fileIndex]);
  };
}

function computeSizeSignal(lineCount: number): number {
  return Math.log(1 + lineCount) / 8;
}

/** Returns the signals that adjust the score of a matching file but do not make a file match. */
function computePriorSignals({ file, kind }: FileEntry, { query }: QueryMatches): Signals {
  const isRequested = query.requestedKinds.includes(kind);
  return {
    size: computeSizeSignal(file.lines),
    test: Number(kind === "test"),
    docs: Number(kind === "docs"),
    sample: Number(kind === "sample"),
    foreign: Number(kind === "foreign"),
    data: Number(kind === "data"),
    requestedKind: Number(isRequested && kind !== "test"),
    requestedTest: Number(isRequested && kind === "test"),
  };
}

/** Returns the signals that follow from the index lookups alone. */
export function computeMatchSignals(queryMatches: QueryMatches): SignalColumns {
  const { table, terms, mentions } = queryMatches;
  const columns: SignalColumns = new Map();
  const getColumn = (signal: Signal): Float32Array =>
    columns.getOrInsertComputed(signal, () => new Float32Array(table.files.size));
  for (const term of terms) {
    forEachTermMatch(table, term, (signal) => {
      const [values, weight] = [getColumn(signal), term[TERM_SIGNALS[signal]]];
      return (file, value) => values[file] += weight * value;
    });
  }
  const text = getColumn("text");
  const normalizer = computeMax(text) + TEXT_SMOOTHING;
  for (let file = 0; file < text.length; file++) text[file] /= normalizer;

  addDefinitionSignals(queryMatches, getColumn);
  for (const [file, mention] of mentions) {
    for (const signal of ["namedFile", "namedModule", "stackFrame", "linked"] as const) {
      getColumn(signal)[file] = mention[signal];
    }
    getColumn("inTrace")[file] = Number(mention.stackFrame > 0);
  }
  return columns;
}

/** Passes how much `term`, at weight 1, adds to each signal of each file, to the visitor of that signal. */
export function forEachTermMatch(
  { files, paths, meanSize }: FileTable,
  term: FoundTerm,
  createVisitor: (signal: TermSignal) => (fileIndex: number, value: number) => void,
): void {
  const [visitText, visitPath, visitFileName, visitFullDirectory] =
    (["text", "path", "fileName", "fullDirectory"] as const).map(createVisitor);
  term.inText.forEach((file, index) =>
    visitText(file, saturateFrequency(term.frequencies[index], 5, files.columns.sizes[file] / meanSize))
  );
  paths.forEachWithTerm(term.text, (file, roles) => {
    visitPath(file, 1);
    if (roles & PATH_ROLE.inName) visitFileName(file, 1 / Math.max(1, paths.getNameWordCount(file)));
    if (roles & PATH_ROLE.isFullDirectory) visitFullDirectory(file, 1);
  });
}

function addDefinitionSignals(
  { table: { paths }, definitions, query }: QueryMatches,
  getColumn: (signal: Signal) => Float32Array,
): void {
  const defined = new Map<number, number>();
  const inTitle = getColumn("definesInTitle");
  for (const [name, files] of definitions) {
    const sourceFileCount = Math.max(1, files.filter((file) => paths.getKind(file) === "source").length);
    for (const file of files) {
      const share = 1 / (paths.getKind(file) === "source" ? sourceFileCount : files.length);
      defined.set(file, (defined.get(file) ?? 0) + share);
      if (query.title.includes(name)) inTitle[file] = Math.max(inTitle[file], share);
    }
  }
  for (const [file, names] of defined) getColumn("defines")[file] = Math.sqrt(Math.min(1, names / 2));
}
