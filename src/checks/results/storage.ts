import { PRIVATE_FILE_OPTIONS, statIfPresent } from "../../system/fs/files.ts";
import type { TestResults } from "./test_results.ts";

const BATCH_SIZE = 1000;

/** Returns the path of the gzipped JSON file that holds the test results of the execution logged to logPath. */
export function getTestResultsPath(logPath: string): string {
  return `${logPath.replace(/\.log$/, "")}.tests.json.gz`;
}

export async function saveTestResults(logPath: string, results: TestResults): Promise<void> {
  const stream = ReadableStream.from(encodeInBatches(results)).pipeThrough(new CompressionStream("gzip"));
  await Deno.writeFile(getTestResultsPath(logPath), stream, PRIVATE_FILE_OPTIONS);
}

/** Yields results as JSON in parts, so that the whole text is never in memory. */
function* encodeInBatches({ tests, complete }: TestResults): Generator<Uint8Array<ArrayBuffer>> {
  const encoder = new TextEncoder();
  yield encoder.encode(`{"complete":${complete},"tests":[`);
  for (let index = 0; index < tests.length; index += BATCH_SIZE) {
    yield encoder.encode((index > 0 ? "," : "") + JSON.stringify(tests.slice(index, index + BATCH_SIZE)).slice(1, -1));
  }
  yield encoder.encode("]}");
}

/** Returns undefined if the execution reported no tests, or if its log was removed or is on another machine. */
export async function loadTestResults(logPath: string): Promise<TestResults | undefined> {
  const path = getTestResultsPath(logPath);
  if (!statIfPresent(path)) return undefined;
  const stream = new Blob([await Deno.readFile(path)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return await new Response(stream).json();
}
