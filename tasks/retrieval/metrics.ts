import type { Case } from "./cases.ts";

/** What a claim delivered for one case. */
export interface Outcome {
  files: string[];
  passages: { path: string; line_start: number; line_end: number }[];
  bytes: number;
}

export type Scores = Record<"Acc@1" | "Acc@5" | "LineHit" | "bytes", number>;

/** Acc@k: all gold files are in the top k. LineHit: a delivered passage holds a changed line. */
export function computeScores({ files, passages, bytes }: Outcome, gold: Case["gold"]): Scores {
  const lastRank = Math.max(...Object.keys(gold).map((path) => files.indexOf(path) + 1 || Infinity));
  const hasLine = passages.some(({ path, line_start, line_end }) =>
    Object.hasOwn(gold, path) && gold[path].some((line) => line >= line_start && line <= line_end)
  );
  return {
    "Acc@1": 100 * Number(lastRank <= 1),
    "Acc@5": 100 * Number(lastRank <= 5),
    "LineHit": 100 * Number(hasLine),
    bytes,
  };
}

/** Returns the case count and the mean of each metric, as a row for console.table. */
export function summarizeScores(allScores: Scores[]): Record<string, number> {
  const means = Object.keys(allScores[0] ?? {}).map((metric) => {
    const sum = allScores.reduce((total, scores) => total + scores[metric as keyof Scores], 0);
    return [metric, Number((sum / allScores.length).toFixed(metric === "bytes" ? 0 : 1))];
  });
  return { cases: allScores.length, ...Object.fromEntries(means) };
}
