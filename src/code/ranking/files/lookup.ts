import type { Database } from "../../../store/database.ts";
import { hashTerm, toDefinitionTerm } from "../../index/record/terms.ts";
import { forEachPosting } from "../../index/storage/text_storage.ts";
import type { Query, QueryTerm } from "../query/query.ts";
import { FITTED_WEIGHTS } from "../scoring/fitted_weights.ts";
import { computeIdf } from "../scoring/math.ts";
import { computeWeightedSum } from "../scoring/weights.ts";
import type { FileTable } from "./file_table.ts";

/** A query term that occurs in the checkout, with the indexes of the files that contain it. */
export interface FoundTerm extends QueryTerm {
  code: number;
  inText: number[];
  /** The term frequency in each file of `inText`. */
  frequencies: number[];
  inPaths: number[];
  /** `textWeight` and `pathWeight` are each L2-normalized over the query's terms. */
  textWeight: number;
  pathWeight: number;
}

/** Looking up an absent term is cheap, and a pasted log has thousands of them. */
const MAX_LOOKUPS = 2500;
const MAX_FOUND_TERMS = 256;
const MAX_TERMS = 128;
const MAX_NAMES = 100;

/** Returns the top terms in descending order of `textWeight`. */
export function findTerms(database: Database, table: FileTable, query: Query): FoundTerm[] {
  const terms = query.terms.map((term) => ({
    term,
    priorWeight: computeWeightedSum(FITTED_WEIGHTS.termInText, term.traits),
  }))
    .sort((a, b) => b.priorWeight - a.priorWeight).values().take(MAX_LOOKUPS)
    .map(({ term }) => findTerm(database, table, term)).filter((term) => term !== undefined).take(MAX_FOUND_TERMS)
    .toArray()
    .sort((a, b) => b.textWeight - a.textWeight).slice(0, MAX_TERMS);
  for (const weight of ["textWeight", "pathWeight"] as const) {
    const norm = Math.hypot(...terms.map((term) => term[weight]));
    for (const term of terms) term[weight] /= norm;
  }
  return terms;
}

/** Maps each of `names` that has a definition to the files that define it. */
export function findDefinitions(database: Database, table: FileTable, names: string[]): Map<string, number[]> {
  const found = names.slice(0, MAX_NAMES).map((name) =>
    [name, findFilesWithTerm(database, table, toDefinitionTerm(name))] as const
  );
  return new Map(found.filter(([, files]) => files.length > 0));
}

export function findFilesWithTerm(database: Database, table: FileTable, term: string): number[] {
  const files: number[] = [];
  const addFile = (file: number): void => void files.push(file);
  forEachPosting(database, term, (contentId) => table.files.forEachWithContent(contentId, addFile));
  return files;
}

function findTerm(database: Database, table: FileTable, term: QueryTerm): FoundTerm | undefined {
  const [inText, frequencies, inPaths]: number[][] = [[], [], []];
  let [weightedFileCount, frequency] = [0, 0];
  const addFile = (file: number): void => {
    inText.push(file);
    frequencies.push(frequency);
    weightedFileCount += table.getFileWeight(file);
  };
  forEachPosting(database, term.text, (contentId, contentFrequency) => {
    frequency = contentFrequency;
    table.files.forEachWithContent(contentId, addFile);
  });
  table.paths.forEachWithTerm(term.text, (file) => inPaths.push(file));
  if (inText.length + inPaths.length === 0) return undefined;
  const traits = { ...term.traits, idf: computeIdf(weightedFileCount, table.weightedFileCount) / 4 };
  return {
    ...term,
    traits,
    code: hashTerm(term.text),
    inText,
    frequencies,
    inPaths,
    textWeight: Math.exp(computeWeightedSum(FITTED_WEIGHTS.termInText, traits)),
    pathWeight: Math.exp(computeWeightedSum(FITTED_WEIGHTS.termInPath, traits)),
  };
}
