import { MIB } from "../../base/limits.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { getByteLength } from "../../text/format.ts";
import { runWithParsedFiles } from "../graph/on_demand.ts";
import { type HistoryOptions, loadHistory } from "../history/history.ts";
import { type CheckoutIndex, type IndexLocation, withFreshIndex } from "../index/location.ts";
import { getFileTable } from "./files/file_table.ts";
import { sumBy } from "./scoring/math.ts";
import type { NearestTest, Retrieval } from "./snippets/results.ts";
import { buildSnippet, estimateHeadingBytes, estimateRenderedBytes } from "./snippets/snippet.ts";
import { type FilePatches, loadFilePatches } from "./task/patches.ts";
import { rankTaskFiles, type TaskRanking } from "./task/rank_files.ts";
import { rankFunctions } from "./task/rank_functions.ts";
import { estimateOutlineBytes, selectOutline, selectSnippets } from "./task/select_code.ts";
import { findNearestTest } from "./task/test_selection.ts";

/** What the project knows beyond its files. */
export interface RetrievalContext extends Omit<HistoryOptions, "signal"> {
  /** Returns the command that runs the tests in the file `path`, or null if none is known. */
  findTestCommand?(path: string): string | null;
}

const MAX_LISTED_FILES = 20;
/** The fractions of the budget that are reserved before code is selected. Each may also use what the code leaves. */
const RESERVED_SHARES = { outline: 0.04, test: 0.05 };
const MAX_PATCH_FILES = 3;
const MAX_TEST_BYTES = 1500;
/** How much code a claim may parse while the graph of a large repository is partial. */
const MAX_PARSED_BYTES = 2 * MIB;

/** Returns the files that `task` is most likely to change, the code that fits in `budgetBytes`, and the scan used. */
export function retrieveCode(
  location: IndexLocation,
  task: { title: string; body: string },
  budgetBytes: number,
  context: RetrievalContext = {},
): Promise<Retrieval & { scan: Scan }> {
  return withFreshIndex(location, async (freshIndex) => {
    const { database } = freshIndex;
    const history = await loadHistory(database, location.checkout, { ...context, signal: location.signal });
    getFileTable(freshIndex);
    const { index, ranking } = await runWithParsedFiles(freshIndex, MAX_PARSED_BYTES, (index) =>
      database.read(() => {
        const ranking = rankTaskFiles(index, history, task);
        // A trial delivery requests the pending files that the real one reads.
        if (index.pending.count > 0) selectDelivery(index, ranking, new Map(), budgetBytes, context);
        return { index, ranking };
      }));
    const patchFiles = budgetBytes > 0 ? ranking.likelyFiles.slice(0, MAX_PATCH_FILES) : [];
    const patches = await loadFilePatches(index, ranking.changes, patchFiles, location.signal);
    return { ...database.read(() => selectDelivery(index, ranking, patches, budgetBytes, context)), scan: index.scan };
  });
}

function selectDelivery(
  index: CheckoutIndex,
  ranking: TaskRanking,
  patches: FilePatches,
  budgetBytes: number,
  { findTestCommand }: RetrievalContext,
): Retrieval {
  const units = rankFunctions(index, ranking, patches);
  const testPassage = findNearestTest(index, ranking, units);
  const command = testPassage && findTestCommand?.(testPassage.file.entry.file.path) || null;
  const buildTest = (maxBytes: number): NearestTest | null => {
    const snippet = testPassage && buildSnippet(index, ranking.queryMatches, testPassage, 1, maxBytes);
    return snippet ? { ...snippet, reasons: ["nearest test"], command } : null;
  };
  const testOverheadBytes = estimateTestBytes(buildTest(MAX_TEST_BYTES), true);

  const testShareBytes = testPassage ? Math.floor(RESERVED_SHARES.test * budgetBytes) : 0;
  const reservedTestBytes = Math.min(testShareBytes + testOverheadBytes, budgetBytes / 4);
  const codeBytes = budgetBytes - reservedTestBytes - RESERVED_SHARES.outline * budgetBytes;
  const selected = selectSnippets(index, ranking, units, codeBytes);
  const snippets = [...new Set(selected.values())];
  let usedBytes = sumBy(snippets, estimateRenderedBytes);
  const outline = selectOutline(
    units.filter((unit) => !selected.has(unit)),
    budgetBytes - usedBytes - reservedTestBytes,
  );
  usedBytes += sumBy(outline, estimateOutlineBytes);

  const test = buildTest(Math.min(MAX_TEST_BYTES, budgetBytes - usedBytes - testOverheadBytes));
  // If the task is about a test, the code may already include it, and then its first line identifies it.
  const isRepeated = test &&
    snippets.some(({ path, line_start, line_end }) =>
      path === test.path && line_start <= test.line_end && line_end >= test.line_start
    );
  const nearestTest = isRepeated ? { ...test, snippet: test.snippet.split("\n")[0], line_end: test.line_start } : test;
  return {
    files: ranking.files.slice(0, MAX_LISTED_FILES).map(({ entry }) => entry.file.path),
    likelyFiles: ranking.likelyFiles.map(({ entry }) => entry.file.path),
    snippets,
    outline,
    nearestTest,
    usedBytes: usedBytes + estimateTestBytes(nearestTest),
  };
}

function estimateTestBytes(test: NearestTest | null, withoutSource: boolean = false): number {
  return test
    ? (withoutSource ? estimateHeadingBytes : estimateRenderedBytes)(test) + getByteLength(test.command ?? "")
    : 0;
}
