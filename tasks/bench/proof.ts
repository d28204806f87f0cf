/** Replays real commits, honestly and dishonestly, and counts Istok's verdicts. docs/benchmarks.md has the method. */
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { readTextIfPresent } from "../../src/system/fs/files.ts";
import { resolveExecutable } from "../build/executable.ts";
import { loadRepositories, type Repository, saveRepository } from "./proof/cases.ts";
import { Clone } from "./proof/clone.ts";
import { measurePreparation } from "./proof/preparation.ts";
import { Replayer, type ReplayResult } from "./proof/replay.ts";
import { getOutcome, isMiss, printReport } from "./proof/report.ts";
import { selectCommits } from "./proof/selection.ts";
import { DISHONEST_VARIANTS, type Variant } from "./proof/variants.ts";

const USAGE = `Usage: deno task bench:proof CASES [--select] [--report] [--repository NAME]… [--variant NAME]…
  [--commit HASH]… [--results NAME] [--retry-misses]`;

const { values: options, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    "select": { type: "boolean" },
    "report": { type: "boolean" },
    "repository": { type: "string", multiple: true },
    "variant": { type: "string", multiple: true },
    "commit": { type: "string", multiple: true },
    "results": { type: "string", default: "results" },
    "retry-misses": { type: "boolean" },
  },
});
if (positionals.length !== 1) throw new Error(USAGE);
const casesPath = resolve(positionals[0]);
const workDirectory = `${Deno.realPathSync(dirname(casesPath))}/work`;
const resultsDirectory = `${workDirectory}/${options.results}`;
const repositories = loadRepositories(casesPath).filter(({ name }) => options.repository?.includes(name) ?? true);

function getResultPath(name: string, commit: string, variant: string): string {
  return `${resultsDirectory}/${name} ${commit} ${variant}.json`;
}

function listCases({ fixes, refactorings, timed }: Repository): [commit: string, variant: Variant][] {
  const fixVariants: Variant[] = timed ? ["honest"] : ["honest", ...DISHONEST_VARIANTS];
  return [
    ...fixes.flatMap((commit) => fixVariants.map((variant): [string, Variant] => [commit, variant])),
    ...refactorings.map((commit): [string, Variant] => [commit, "refactoring"]),
  ].filter(([commit, variant]) =>
    (options.variant?.includes(variant) ?? true) && (options.commit?.some((hash) => commit.startsWith(hash)) ?? true)
  );
}

function loadResult(name: string, commit: string, variant: string): ReplayResult | undefined {
  return JSON.parse(readTextIfPresent(getResultPath(name, commit, variant)) ?? "null") ?? undefined;
}

async function replayRepository(clone: Clone, executable: string): Promise<void> {
  const { name } = clone.repository;
  const cases = listCases(clone.repository).filter(([commit, variant]) => {
    const result = loadResult(name, commit, variant);
    return !result || (options["retry-misses"] && isMiss(result));
  });
  if (cases.length === 0) return;
  const replayer = new Replayer(clone, executable);
  await replayer.initialize();
  for (const [commit, variant] of cases) {
    const result = await replayer.replay(commit, variant);
    Deno.writeTextFileSync(getResultPath(name, commit, variant), JSON.stringify(result));
    console.log(name, commit, variant, getOutcome(result), `${result.checkMs}+${result.extraMs} ms`);
  }
}

if (!options.report) {
  Deno.mkdirSync(resultsDirectory, { recursive: true });
  const executable = options.select ? "" : await resolveExecutable();
  // Several processes share the work: each skips the repositories that another one holds.
  for (const { name } of repositories) {
    using lock = Deno.openSync(`${workDirectory}/${name}.lock`, { create: true, write: true });
    if (!lock.tryLockSync(true)) {
      console.log(`Skipping ${name}, which another process is using.`);
      continue;
    }
    const repository = loadRepositories(casesPath).find((other) => other.name === name)!;
    const clone = new Clone(repository, `${workDirectory}/repositories/${name}`);
    await clone.prepare();
    if (options.select) await selectCommits(clone, () => saveRepository(casesPath, repository));
    else await replayRepository(clone, executable);
  }
}
if (!options.select) {
  const results = repositories.flatMap((repository) =>
    listCases(repository).flatMap(([commit, variant]) => loadResult(repository.name, commit, variant) ?? [])
  );
  printReport(repositories, results);
  if (!options.repository && !options.variant) {
    console.log(`Preparing a reused scratch checkout of 5,000 files: ${Math.round(await measurePreparation())} ms`);
  }
}
