import type { Database } from "../../store/database.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { FileList } from "./file_list.ts";
import type { PendingFiles } from "./pending_files.ts";
import type { SkipReason } from "./reasons.ts";

export interface IndexLocation {
  /** The project's index directory, shared by all its checkouts. */
  directory: string;
  checkout: string;
  scanCache: string;
  /** Istok's own files and directories, which are excluded if they are inside the checkout. */
  ownPaths?: readonly string[];
  signal?: AbortSignal;
  /** Called as files are read. Not called if no file needs reading. */
  onProgress?: (progress: IndexProgress) => void;
  /** Called after a query if the graph is partial and no background process is completing it. */
  onPartial?: () => void;
  /** Overrides the amount of code above which a checkout's files are parsed after their text is indexed. */
  maxEagerBytes?: number;
}

export interface IndexProgress {
  done: number;
  total: number;
}

/** One state of one checkout. A process gets the same object until the checkout changes. */
export interface CheckoutIndex {
  /** The index database, which also holds the contents of other checkouts and branches. */
  readonly database: Database;
  readonly root: string;
  readonly scan: Scan;
  readonly files: FileList;
  /** Empty except for a while in a large checkout. A new index object is created for each query until then. */
  readonly pending: PendingFiles;
  readonly skipped: ReadonlyMap<string, SkipReason>;
  /** Returns the text as indexed (LF line endings, secrets masked), or "" if `path` is not in `files` or is deleted. */
  readText(path: string): string;
  /** Tests the text before it is masked, which saves masking a file that does not contain `pattern`. */
  mayMatch(path: string, pattern: RegExp): boolean;
}
