/**
 * deno task bench:retrieval CASES.jsonl CLONE_SOURCE [--only OWNER/NAME]… [--runs OUTPUT.jsonl]
 *
 * Creates each case as a task in a full clone at its base commit, and scores what a claim of it would deliver.
 * CLONE_SOURCE is a git path or URL with {owner} and {name} in it. With --runs, each case's outcome is saved as a line.
 */
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Snapshot } from "../../src/services/context/snapshot.ts";
import { type Case, iterateCheckouts, loadCases } from "../retrieval/cases.ts";
import { computeScores, type Outcome, type Scores, summarizeScores } from "../retrieval/metrics.ts";
import { removePath } from "../support/files.ts";
import { EXECUTABLE, runCommand, runDeno } from "../support/project.ts";
import { type BenchmarkConfig, buildEnvironment } from "./support/cost.ts";

const { positionals: [casesPath, cloneSource], values } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { only: { type: "string", multiple: true }, runs: { type: "string" } },
});
if (!cloneSource) {
  console.error("Usage: deno task bench:retrieval CASES.jsonl CLONE_SOURCE [--only OWNER/NAME]… [--runs OUTPUT.jsonl]");
  Deno.exit(2);
}
const casesByRepository = loadCases(casesPath, values.only);
if (!Deno.env.has("ISTOK_BIN")) await runDeno(["task", "build"]);
if (values.runs) Deno.writeTextFileSync(values.runs, "");

const scoresByRepository = new Map<string, Scores[]>();
for (const [repository, cases] of casesByRepository) {
  const scores = await scoreRepository(cases);
  console.error(`${repository}: scored ${scores.length} of ${cases.length} cases`);
  if (scores.length > 0) scoresByRepository.set(repository, scores);
}
scoresByRepository.set("all", [...scoresByRepository.values()].flat());
console.table(Object.fromEntries([...scoresByRepository].map(([name, scores]) => [name, summarizeScores(scores)])));

async function scoreRepository(cases: Case[]): Promise<Scores[]> {
  const tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-bench-" }));
  const bench = { istok: resolve(Deno.env.get("ISTOK_BIN") ?? EXECUTABLE), tempDirectory };
  const scores: Scores[] = [];
  try {
    for await (const [testCase, checkout] of iterateCheckouts(cases, cloneSource, tempDirectory)) {
      if (scores.length === 0) await runIstok(bench, checkout, ["init"]);
      const outcome = await previewClaim(bench, checkout, testCase);
      scores.push(computeScores(outcome, testCase.gold));
      const line = `${JSON.stringify({ id: testCase.id, ...outcome })}\n`;
      if (values.runs) Deno.writeTextFileSync(values.runs, line, { append: true });
    }
  } finally {
    removePath(tempDirectory);
  }
  return scores;
}

async function previewClaim(bench: BenchmarkConfig, checkout: string, { title, body }: Case): Promise<Outcome> {
  const descriptionPath = join(bench.tempDirectory, "description.md");
  Deno.writeTextFileSync(descriptionPath, body);
  const createArgs = ["task", "create", `--title=${title}`, ...body ? ["--description-file", descriptionPath] : []];
  const { task } = await runIstok<{ task: { id: string } }>(bench, checkout, createArgs);
  const { snapshot } = await runIstok<{ snapshot: Snapshot }>(bench, checkout, ["context", "preview", task.id]);
  return {
    files: snapshot.files,
    passages: snapshot.retrieval.map(({ path, line_start, line_end }) => ({ path, line_start, line_end })),
    bytes: snapshot.budgets.code.used,
  };
}

async function runIstok<Result>(bench: BenchmarkConfig, checkout: string, args: string[]): Promise<Result> {
  const globalArgs = ["--json", "--database", join(bench.tempDirectory, "data", "istok.db")];
  const options = { cwd: checkout, env: buildEnvironment(bench), clearEnv: true };
  return JSON.parse(await runCommand(bench.istok, [...args, ...globalArgs], options)).result;
}
