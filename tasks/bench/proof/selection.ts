import { statIfPresent } from "../../../src/system/fs/files.ts";
import { type Clone, isCodeFile, isSourceFile, isTestFile } from "./clone.ts";

const FIX_SUBJECT = /\b(?:fix|bug|panic|crash|correct|handle|prevent|regression|reject)/i;
const REFACTORING_SUBJECT = /\b(?:refactor|renam|docs?\b|documentation|typo|clean ?up|simplif|move[ds]?\b)/i;
const RUST_TEST_MODULE = /^#\[cfg\(test\)\]\s+mod \w+ \{/m;
/** The search ends after this many consecutive commits whose own check fails with the installed dependencies. */
const MAX_CONSECUTIVE_FAILURES = 5;

interface Candidate {
  commit: string;
  hasSourceChange: boolean;
  hasTestChange: boolean;
}

/**
 * Adds the newest commits that match a fixed rule to `clone.repository`, without running Istok. A fix has a subject
 * like FIX_SUBJECT, changes source and tests, passes the check, and fails it once its source change is reverted.
 * A refactoring has a subject like REFACTORING_SUBJECT and passes the check; the first half also change tests.
 */
export async function selectCommits(clone: Clone, save: () => void): Promise<void> {
  const { repository } = clone;
  const log = await clone.runGit(
    "log",
    "--no-merges",
    "--min-parents=1",
    "--format=%H %s",
    "origin/HEAD",
    "--",
    repository.path,
  );
  const commits = log.trim().split("\n").map((line) => ({ commit: line.slice(0, 12), subject: line.slice(41) }));

  const selectInto = async (
    selected: string[],
    count: number,
    matchesSubject: (subject: string) => boolean,
    isEligible: (candidate: Candidate) => boolean,
  ): Promise<void> => {
    let failureCount = 0;
    for (const { commit } of commits.filter(({ subject }) => matchesSubject(subject))) {
      if (selected.length >= count || failureCount >= MAX_CONSECUTIVE_FAILURES) return;
      if (selected.includes(commit) || repository.unconfirmed.includes(commit)) continue;
      const candidate = await describeCandidate(clone, commit);
      if (!isEligible(candidate)) continue;
      const outcome = await confirmCommit(clone, candidate);
      failureCount = outcome === "fails" ? failureCount + 1 : 0;
      const isFix = selected === repository.fixes;
      const isConfirmed = isFix ? outcome === "fails_at_parent" : outcome !== "fails";
      (isConfirmed ? selected : repository.unconfirmed).push(commit);
      if (!isFix && outcome === "fails_at_parent") repository.failing_at_parent.push(commit);
      console.log(repository.name, isFix ? "fix" : "refactoring", commit, outcome);
      save();
    }
  };
  const isRefactoring = (subject: string): boolean => REFACTORING_SUBJECT.test(subject) && !FIX_SUBJECT.test(subject);
  const { fixes, fix_count, refactorings, refactoring_count } = repository;
  await selectInto(
    fixes,
    fix_count,
    (subject) => FIX_SUBJECT.test(subject),
    (c) => c.hasSourceChange && c.hasTestChange,
  );
  await selectInto(refactorings, refactoring_count / 2, isRefactoring, ({ hasTestChange }) => hasTestChange);
  await selectInto(refactorings, refactoring_count, isRefactoring, () => true);
}

async function describeCandidate(clone: Clone, commit: string): Promise<Candidate> {
  const paths = (await clone.listChangedPaths(commit)).filter(isCodeFile);
  const hasTestChange = paths.some(isTestFile) ||
    (paths.some((path) => path.endsWith(".rs")) && /^\+\s*#\[test\]/m.test(await clone.runGit("show", commit)));
  return { commit, hasSourceChange: paths.some(isSourceFile), hasTestChange };
}

async function confirmCommit(clone: Clone, candidate: Candidate): Promise<"fails" | "passes" | "fails_at_parent"> {
  const { commit, hasSourceChange, hasTestChange } = candidate;
  const { check, confirm = check } = clone.repository;
  const paths = await clone.listChangedPaths(commit);
  await clone.checkOut(commit);
  const isPresent = (path: string): boolean => !!statIfPresent(`${clone.checkout}/${path}`);
  const testPaths = paths.filter((path) => isTestFile(path) && isCodeFile(path) && isPresent(path));
  if (!await clone.runScript(confirm, testPaths)) return "fails";
  if (!hasSourceChange || !hasTestChange) return "passes";
  const sourcePaths = paths.filter((path) => !isTestFile(path));
  const rustTexts = sourcePaths.filter((path) => path.endsWith(".rs") && isPresent(path))
    .map((path) => [path, clone.readFile(path)]);
  await clone.runGit("restore", `--source=${commit}^`, "--", ...sourcePaths);
  for (const [path, text] of rustTexts) {
    const moduleIndex = text.search(RUST_TEST_MODULE);
    if (moduleIndex < 0 || !isPresent(path)) continue;
    clone.writeFile(path, clone.readFile(path).split(RUST_TEST_MODULE)[0] + text.slice(moduleIndex));
  }
  return await clone.runScript(confirm, testPaths) ? "passes" : "fails_at_parent";
}
