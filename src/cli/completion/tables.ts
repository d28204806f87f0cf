import type { Candidate, Grammar } from "./grammar.ts";

/**
 * The grammar as one lookup table, which each shell's script queries with these keys:
 *
 * - `COMMAND/flags`, or `/flags` for the global flags: the flags
 * - `COMMAND/N`: the candidates for the argument at zero-based index N
 * - `COMMAND/--flag`, or `/--flag`: the choices of a flag that takes a value, possibly empty
 * - `COMMAND`: no candidates; the key only shows that the command exists
 */
export type CompletionTable = [keys: string[], candidates: Candidate[]][];

export function buildCompletionTable({ common, nodes }: Grammar): CompletionTable {
  const rows = [{ name: "", positions: [], ...common }, ...nodes].flatMap(({ name, flags, positions, values }) => [
    { key: name || "istok", candidates: [] },
    ...[flags, ...positions].map((candidates, index) => ({
      key: `${name}/${index === 0 ? "flags" : index - 1}`,
      candidates,
    }))
      .filter(({ candidates }) => candidates.length > 0),
    ...[...values].map(([flag, choices]) => ({
      key: `${name}/${flag}`,
      candidates: choices.map((text) => ({ text, description: "" })),
    })),
  ]);
  const rowsByCandidates = Map.groupBy(rows, ({ candidates }) => JSON.stringify(candidates));
  return [...rowsByCandidates.values()].map((
    group,
  ) => [[...new Set(group.map(({ key }) => key))], group[0].candidates]);
}
