import { computeHash } from "../../system/fs/hashing.ts";
import { maskFileText } from "../../text/masking.ts";
import { estimateDefinitions } from "../languages/definition_guesses.ts";
import { parseOutline } from "../languages/parse_outline.ts";
import type { Outline } from "../parse/outline.ts";
import type { Job } from "./jobs.ts";
import type { Degradation, SkipReason } from "./reasons.ts";
import { buildStructureRecord, buildTextRecord, type StructureRecord, type TextRecord } from "./record/text_record.ts";
import { isBinary, isKeyFile, isMinified } from "./skip_rules.ts";
import { countLines, decodeSource, readSource } from "./source_text.ts";

/** Everything that the index stores for one file content. */
export interface Analysis {
  /** Hash of the bytes read. It differs from `job.hash` if the file changed after the scan. */
  hash: string;
  lines: number;
  symbols?: number;
  skipped?: SkipReason;
  degraded?: Degradation | "pending";
  outline?: Outline;
  text?: TextRecord;
  /** Replaces `text` in the `outline` stage. */
  structure?: StructureRecord;
}

/** Typical code parses over 20 times faster than this timeout requires. */
const PARSE_BASE_MS = 3000;
const PARSE_MS_PER_CHARACTER = 0.005;

/** Returns one entry per job: undefined if the file is no longer readable. */
export async function analyzeFiles(root: string, jobs: Job[]): Promise<(Analysis | undefined)[]> {
  const sources = jobs.map((job) => readSource(`${root}/${job.path}`));
  const hashes = Promise.all(sources.map((bytes) => bytes ? computeHash(bytes) : ""));
  const analyses: (Omit<Analysis, "hash"> | undefined)[] = [];
  for (const [position, bytes] of sources.entries()) {
    analyses.push(bytes && await analyzeContent(jobs[position], bytes));
  }
  return (await hashes).map((hash, position) => analyses[position] && { hash, ...analyses[position] });
}

async function analyzeContent({ path, language, stage }: Job, bytes: Uint8Array): Promise<Omit<Analysis, "hash">> {
  if (isBinary(bytes)) return { lines: 0, skipped: "binary" };
  const rawText = decodeSource(bytes);
  const lineCount = countLines(rawText);
  if (isKeyFile(rawText)) return { lines: lineCount, skipped: "private_key" };
  if (isMinified(path, rawText.length, lineCount)) return { lines: lineCount, skipped: "minified" };
  const text = maskFileText(path, rawText);
  if (language && stage === "text") {
    return {
      lines: lineCount,
      degraded: "pending",
      text: buildTextRecord(text, (lines) => estimateDefinitions(language, lines)),
    };
  }
  const outline = language && await parseOutline(language, text, PARSE_BASE_MS + text.length * PARSE_MS_PER_CHARACTER);
  return {
    lines: lineCount,
    symbols: outline?.definitions.length,
    degraded: outline?.problem === "syntax_errors" ? undefined : outline?.problem,
    // storeOutline does not use `definitions`, and copying them between threads is expensive.
    outline: outline && { definitions: [], packed: outline.packed },
    ...stage === "outline"
      ? { structure: buildStructureRecord(text, outline) }
      : { text: buildTextRecord(text, outline) },
  };
}
