/**
 * deno task fit:retrieval CASES.jsonl CLONE_SOURCE EXAMPLES_DIR [--only OWNER/NAME]… [--write]
 *
 * Fits the weights of the signals that FITTED_WEIGHTS names, and prints the accuracy with each repository left out of
 * the fit in turn. --write saves the weights. The signals of each repository's cases are computed on a clone, as for
 * bench:retrieval, and kept in EXAMPLES_DIR. Empty it after changing how a signal is computed, and after --write if the
 * weights of terms, search or candidates moved far, since they select the candidates and scale other signals.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { FITTED_WEIGHTS } from "../src/code/ranking/scoring/fitted_weights.ts";
import { computeWeightedSum, type Signal, WEIGHTS } from "../src/code/ranking/scoring/weights.ts";
import { loadCases } from "./retrieval/cases.ts";
import { type Alternative, type Example, loadExamples } from "./retrieval/examples.ts";
import { computeScores, type Scores, summarizeScores } from "./retrieval/metrics.ts";
import { fitWeights, type Weights } from "./retrieval/model.ts";
import { fitTermWeights } from "./retrieval/term_model.ts";
import { ROOT, runDeno } from "./support/project.ts";

const WEIGHTS_PATH = join(ROOT, "src/code/ranking/scoring/fitted_weights.ts");
const REGULARIZATION = 1;
/** The linear models, by their key in FITTED_WEIGHTS. */
const MODELS: Record<
  "search" | "candidates" | "files" | "chunks",
  { getLists(example: Example): Alternative[][]; fixedWeights?: Weights }
> = {
  search: { getLists: ({ searchFiles }) => [searchFiles], fixedWeights: WEIGHTS.fixedSearchSignals },
  candidates: { getLists: ({ files }) => [files], fixedWeights: WEIGHTS.fixedFileSignals },
  files: { getLists: ({ files }) => [files], fixedWeights: WEIGHTS.fixedFileSignals },
  chunks: { getLists: ({ chunkLists }) => chunkLists },
};
/** Term weights are fitted beside only these signals, since most of the others are computed from the term weights. */
const TERM_MODEL_SIGNALS: Signal[] = [
  "titleCoverage",
  "defines",
  "namedFile",
  "stackFrame",
  "inTrace",
  "size",
  "logic",
  "comments",
  "sample",
];

const { positionals: [casesPath, cloneSource, examplesDirectory], values } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { only: { type: "string", multiple: true }, write: { type: "boolean" } },
});
if (!examplesDirectory) {
  console.error("Usage: deno task fit:retrieval CASES.jsonl CLONE_SOURCE EXAMPLES_DIR [--only OWNER/NAME]… [--write]");
  Deno.exit(2);
}
const examples: Example[] = [];
for (const [repository, cases] of loadCases(casesPath, values.only)) {
  const repositoryExamples = await loadExamples(cases, cloneSource, examplesDirectory);
  if (repositoryExamples.length < cases.length) {
    console.error(`${repository}: skipped ${cases.length - repositoryExamples.length} of ${cases.length} cases`);
  }
  examples.push(...repositoryExamples);
}
if (examples.length === 0) throw new Error(`No case of ${casesPath} was found in ${cloneSource}.`);

const fitted = fitAll(examples);
printCrossValidation();
if (values.write) await saveWeights(fitted);

function fitAll(trainingExamples: Example[]): Record<keyof typeof FITTED_WEIGHTS, Weights> {
  const { termInText, termInPath, files } = FITTED_WEIGHTS;
  const termWeights = fitTermWeights(trainingExamples, { termInText, termInPath }, {
    initialWeights: Object.fromEntries(TERM_MODEL_SIGNALS.map((signal) => [signal, 0])),
    fixedWeights: { ...WEIGHTS.fixedFileSignals, test: files.test, docs: files.docs, data: files.data },
    regularization: REGULARIZATION,
  });
  const [search, candidates, finalFiles, chunks] = (["search", "candidates", "files", "chunks"] as const)
    .map((name) => fitModel(name, trainingExamples, FITTED_WEIGHTS[name]));
  return { ...termWeights, search, candidates, files: finalFiles, chunks };
}

function fitModel(name: keyof typeof MODELS, trainingExamples: Example[], initialWeights: Weights): Weights {
  const { getLists, fixedWeights } = MODELS[name];
  return fitWeights(trainingExamples.flatMap(getLists), {
    initialWeights,
    fixedWeights,
    regularization: REGULARIZATION,
  });
}

function printCrossValidation(): void {
  const scoresByGroup = new Map<string, Scores[]>();
  for (const [repository, heldOut] of Map.groupBy(examples, ({ repo }) => repo)) {
    const trainingExamples = examples.filter(({ repo }) => repo !== repository);
    const weights = { ...fitModel("files", trainingExamples, fitted.files), ...WEIGHTS.fixedFileSignals };
    for (const { files, gold } of heldOut) {
      const ranked = files.map(({ path, signals }) => ({ path, score: computeWeightedSum(weights, signals) }))
        .sort((a, b) => b.score - a.score).map(({ path }) => path);
      const language = Object.keys(gold).some((path) => path.endsWith(".py")) ? "Python" : "other languages";
      for (const group of [repository, language, "all"]) {
        scoresByGroup.getOrInsert(group, []).push(computeScores({ files: ranked, passages: [], bytes: 0 }, gold));
      }
    }
  }
  const groups = [...scoresByGroup].sort(([, a], [, b]) => b.length - a.length);
  console.table(Object.fromEntries(groups.map(([group, scores]) => [group, summarizeScores(scores)])), [
    "cases",
    "Acc@1",
    "Acc@5",
  ]);
}

async function saveWeights(weights: Record<string, Weights>): Promise<void> {
  const json = JSON.stringify(weights, (_, value) => typeof value === "number" ? Number(value.toFixed(2)) : value, 2);
  const header = `/**
 * Written by \`deno task fit:retrieval\` from ${examples.length} real issues. To add or delete a signal, edit its key and fit
 * again. A weighted sum is the logarithm of a query term's weight, or the log-odds that a task changes a file or chunk.
 */`;
  Deno.writeTextFileSync(
    WEIGHTS_PATH,
    `${header}\nexport const FITTED_WEIGHTS = ${json.replace(/"(\w+)":/g, "$1:")} as const;\n`,
  );
  await runDeno(["fmt", "--quiet", WEIGHTS_PATH]);
}
