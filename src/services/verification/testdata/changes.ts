/** Builds changes for tests. A file set maps each path to its text; in the new one, null deletes the file. */
import { DataPaths } from "../../../base/data_paths.ts";
import { dirname } from "../../../base/paths.ts";
import { runCheck } from "../../../checks/run_check.ts";
import { removeTree } from "../../../checks/scratch/removal.ts";
import type { Change, ChangedFile } from "../../../system/content/change.ts";
import { ContentStore, type FileVersion } from "../../../system/content/store.ts";
import { computeHash } from "../../../system/fs/hashing.ts";
import { scanCheckout } from "../../../system/scan/scan.ts";
import { analyzeChange, type ChangeAnalysis } from "../change/analysis.ts";
import type { PassedCheck } from "../passed_check.ts";
import { type VerificationResult, verifyChange } from "../verify_change.ts";

type OldFiles = Record<string, string>;
type NewFiles = Record<string, string | null>;

const REGULAR_FILE_MODE = 0o100644;

export async function analyzeFiles(oldFiles: OldFiles, newFiles: NewFiles): Promise<ChangeAnalysis> {
  using directory = createTempDirectory();
  const change = await buildChange(directory.path, oldFiles, newFiles);
  return await analyzeChange(change, directory.path, [], new Set());
}

/**
 * Applies the change in a temporary directory, runs `script` as a check that must pass, and verifies the change.
 * The check counts as taking `durationMs`, so that what runs does not depend on the speed of the machine.
 */
export async function verifyFiles(
  script: string,
  oldFiles: OldFiles,
  newFiles: NewFiles,
  { timeoutMs = 60_000, durationMs = 100 }: { timeoutMs?: number; durationMs?: number } = {},
): Promise<VerificationResult> {
  using directory = createTempDirectory();
  const paths = new DataPaths(`${directory.path}/data/istok.db`);
  const checkout = `${directory.path}/project`;
  for (const [path, text] of Object.entries({ ...oldFiles, ...newFiles })) {
    if (text === null) continue;
    Deno.mkdirSync(dirname(`${checkout}/${path}`), { recursive: true });
    Deno.writeTextFileSync(`${checkout}/${path}`, text);
  }
  const spec = { argv: [script], shell: true, cwd: ".", env: { STATE: `${directory.path}/state` }, timeout_ms: 60_000 };
  const logPath = `${directory.path}/check.log`;
  const { verdict, excerpt, tests: counts, results } = await runCheck(spec, { checkout, logPath });
  if (verdict?.status !== "passed") {
    throw new Error(`The check must pass with the change: ${verdict?.summary}\n${excerpt}`);
  }
  const check: PassedCheck = {
    ...{ name: "test", isRequired: true, spec: { ...spec, timeout_ms: timeoutMs }, counts, results, durationMs },
    ...{ hasPassedAtBase: false, flakyResults: [] },
  };
  return await verifyChange({ paths, signal: undefined }, {
    change: await buildChange(directory.path, oldFiles, newFiles),
    scan: await scanCheckout(checkout, paths.scanCache, []),
    ...{ checks: [check], skipReason: undefined, stopsIfWeakened: false },
  });
}

async function buildChange(directory: string, oldFiles: OldFiles, newFiles: NewFiles): Promise<Change> {
  const store = new ContentStore(`${directory}/content`);
  const storeText = async (text: string | null | undefined): Promise<FileVersion | null> => {
    if (typeof text !== "string") return null;
    const hash = await computeHash(text);
    store.write(hash, new TextEncoder().encode(text));
    return { hash, mode: REGULAR_FILE_MODE };
  };
  const files: ChangedFile[] = [];
  for (const path of Object.keys(newFiles).sort()) {
    const [before, after] = [await storeText(oldFiles[path]), await storeText(newFiles[path])];
    files.push({ path, change: !before ? "added" : after ? "modified" : "deleted", before, after });
  }
  return { files, store };
}

function createTempDirectory(): { path: string } & Disposable {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-test-" }));
  return { path, [Symbol.dispose]: () => removeTree(path) };
}
