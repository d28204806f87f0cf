import type { Database } from "../../../store/database.ts";
import type { CheckoutIndex } from "../../index/location.ts";
import type { Layout } from "../../index/record/text_record.ts";
import { findLayout } from "../../index/storage/text_storage.ts";
import type { Query } from "../query/query.ts";
import { computeWeightedSum, type Signals } from "../scoring/weights.ts";
import type { Candidate, QueryMatches } from "./candidate_set.ts";
import { getFileTable } from "./file_table.ts";
import { findDefinitions, findTerms } from "./lookup.ts";
import { findMentions } from "./mentions.ts";
import { addNameSignals } from "./name_signals.ts";
import { addSymbolSignals } from "./symbol_signals.ts";
import { type TermPositions, TermSequenceReader } from "./term_sequence_reader.ts";
import { addTextSignals } from "./text_signals.ts";

export interface RankedFile extends Candidate {
  layout: Layout;
  termPositions: TermPositions;
  score: number;
  /** The query's spellings that the file contains, rarest first. Empty if the file was not read. */
  spellings: string[];
  /** The path of the top-ranked file, if it imports this one. */
  importedBy?: string;
}

export function findQueryMatches(index: CheckoutIndex, query: Query): QueryMatches {
  const table = getFileTable(index);
  const terms = findTerms(index.database, table, query);
  return {
    table,
    query,
    terms,
    definitions: findDefinitions(index.database, table, query.names),
    mentions: findMentions(query.text, table),
  };
}

/** Ranks `candidates` using their stored layouts. */
export function rankFiles(
  database: Database,
  queryMatches: QueryMatches,
  candidates: Candidate[],
  weights: Signals,
): RankedFile[] {
  const { terms, query, table } = queryMatches;
  const reader = new TermSequenceReader(terms, query);
  const present = new Array<Uint8Array | undefined>(table.files.size);
  for (const { fileIndex } of candidates) present[fileIndex] = new Uint8Array(terms.length);
  terms.forEach(({ inText }, term) => {
    for (const fileIndex of inText) if (present[fileIndex]) present[fileIndex][term] = 1;
  });
  const files = candidates.flatMap((file): RankedFile[] => {
    const layout = findLayout(database, file.entry.file.contentId);
    if (!layout) return [];
    const termPositions = reader.read(layout, file.entry.file.lines, present[file.fileIndex]!);
    return [{ ...file, layout, termPositions, score: 0, spellings: [] }];
  });
  addTextSignals(files, queryMatches, reader);
  addNameSignals(files, queryMatches);
  addSymbolSignals(files, queryMatches);
  return sortByScore(files, weights);
}

/** Scores `files` from their current signals and sorts them in place, highest score first. */
export function sortByScore(files: RankedFile[], weights: Signals): RankedFile[] {
  for (const file of files) file.score = computeWeightedSum(weights, file.signals);
  return files.sort((a, b) => b.score - a.score);
}
