/** A line range of a file that matches a query. Line numbers are 1-based and inclusive. */
export interface Snippet {
  path: string;
  line_start: number;
  line_end: number;
  symbol: string | null;
  snippet: string;
  score: number;
  reasons: string[];
}

/** A definition that is named but not quoted. */
export interface OutlineEntry extends Pick<Snippet, "path" | "line_start" | "line_end"> {
  symbol: string;
}

/** The start of an existing test, or all of it if the budget allows. */
export interface NearestTest extends Snippet {
  /** Runs the test's file, or more if the runner cannot select files. Null if no test command is known. */
  command: string | null;
}

/** The retrieval results returned with a claim. */
export interface Retrieval {
  /** The 20 highest-ranked paths, in rank order. */
  files: string[];
  /** The first of `files`: those that the task has a fair chance of changing. */
  likelyFiles: string[];
  snippets: Snippet[];
  /** The most probable definitions after `snippets`. */
  outline: OutlineEntry[];
  nearestTest: NearestTest | null;
  /** An upper bound on the rendered size of `snippets`, `outline` and `nearestTest`. */
  usedBytes: number;
}

export interface SearchResults {
  /** Sorted by rank, best first. */
  results: Snippet[];
  /** The highest-ranked files that have no snippet in `results`. */
  other_files: string[];
  /** The number of files that a substring or punctuation search left unread when it stopped at its limit. */
  unread_files: number;
}
