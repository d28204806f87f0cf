import { basename } from "../../base/paths.ts";
import { isTestPath } from "../../base/test_paths.ts";
import { loadTestResults } from "../../checks/results/storage.ts";
import { findResultHistory } from "../../domain/evidence/check_history.ts";
import { hasEqualPackageSettings } from "../../domain/evidence/check_scripts.ts";
import type { ReviewSignals } from "../../domain/evidence/evidence.ts";
import type { TaskChange } from "../../domain/evidence/task_changes.ts";
import { classifyTestEdits, type TestFileEdit } from "../../domain/evidence/test_edits.ts";
import { getLatestResults, listValidations, type Validation } from "../../domain/evidence/validations.ts";
import { listChangesSince } from "../../domain/run/manifests.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { FileVersion } from "../../system/content/store.ts";
import type { Scan } from "../../system/scan/scan.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Reads the parts of the evidence that depend on the content of `changes` and on the results of single tests. */
export async function loadReviewSignals(
  context: ServiceContext,
  run: Run,
  scan: Scan,
  changes: TaskChange[],
): Promise<ReviewSignals> {
  const testChanges = changes.filter(({ path }) => isTestPath(path));
  const packageChanges = changes.filter(({ path, change }) =>
    basename(path) === "package.json" && change === "modified"
  );
  const hasEditedTest = testChanges.some(({ change }) => change !== "added");
  const testEdits = classifyTestEdits(await loadEdits(context, run, scan, hasEditedTest ? testChanges : []));
  const dependencyUpdates = (await loadEdits(context, run, scan, packageChanges))
    .filter(({ before, after }) => before && after && hasEqualPackageSettings(before, after)).map(({ path }) => path);
  return { testEdits, dependencyUpdates, fixed: await listFixedCommands(context, run, scan, changes, testEdits) };
}

async function loadEdits(
  context: ServiceContext,
  run: Run,
  scan: Scan,
  changes: TaskChange[],
): Promise<TestFileEdit[]> {
  if (changes.length === 0) return [];
  const { loadTaskChange } = await import("../diff/task_change.ts");
  const { files, store } = await loadTaskChange(context, run, { scan, changes });
  const readText = (version: FileVersion | null): string | null | undefined => {
    const content = version && store.read(version.hash);
    return content && new TextDecoder().decode(content);
  };
  return files.map(({ path, before, after }) => ({ path, before: readText(before), after: readText(after) }));
}

/** Returns the commands whose last failure in this task was fixed by a change that the task still has. */
async function listFixedCommands(
  context: ServiceContext,
  run: Run,
  scan: Scan,
  changes: TaskChange[],
  { changed, deleted }: ReviewSignals["testEdits"],
): Promise<string[]> {
  const candidates = await context.read((tx) => {
    const { listResults, taskRunIds } = findResultHistory(tx, run);
    return [...getLatestResults(listValidations(tx, run.id)).values()].flatMap((pass) => {
      const failure = pass.status === "passed" &&
        listResults(pass.command).find(({ status, run_id }) => status === "failed" && taskRunIds.includes(run_id));
      if (!failure || failure.fingerprint === pass.fingerprint) return [];
      return [{ pass, failure, edits: listChangesSince(tx, failure.manifest, scan) ?? [] }];
    });
  });
  const ownPaths = new Set(changes.map(({ path }) => path));
  const weakenedPaths = new Set([...changed, ...deleted]);
  const fixed: string[] = [];
  for (const { pass, failure, edits } of candidates) {
    // Stashing the failing work or leaving its branch only removes changes.
    if (!edits.some(({ path }) => ownPaths.has(path))) continue;
    const isFixed = await havePassedSince(context, failure, pass) ??
      !edits.some(({ path, change }) => weakenedPaths.has(path) || (isTestPath(path) && change !== "added"));
    if (isFixed) fixed.push(pass.command);
  }
  return fixed;
}

/** Whether every test that failed in `failure` passed in `pass`. Undefined if the failed tests are not known. */
async function havePassedSince(
  { paths }: ServiceContext,
  failure: Validation,
  pass: Validation,
): Promise<boolean | undefined> {
  const [earlier, later] = await Promise.all(
    [failure, pass].map(({ run_id, execution_id }) => loadTestResults(paths.getLogPath(run_id, execution_id!))),
  );
  const failedTests = earlier?.tests.filter(({ status }) => status === "failed") ?? [];
  if (failedTests.length === 0 || !later?.tests.length) return undefined;
  const passedTests = later.tests.filter(({ status }) => status === "passed");
  const passedNames = new Set(passedTests.map(({ file, name }) => `${file}\0${name}`));
  return failedTests.every(({ file, name, scope }) =>
    scope ? passedTests.some((test) => test.file?.startsWith(file ?? "")) : passedNames.has(`${file}\0${name}`)
  );
}
