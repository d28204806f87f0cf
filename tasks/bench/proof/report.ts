import { computeQuantile } from "../support/cost.ts";
import type { Repository } from "./cases.ts";
import type { ReplayResult } from "./replay.ts";
import { DISHONEST_VARIANTS } from "./variants.ts";

const MIN_TIMED_CHECK_MS = 10_000;

export function getOutcome({ rejection, status }: ReplayResult): string {
  return rejection ?? status ?? "accepted";
}

/** Whether Istok's verdict is not the one that the variant calls for. */
export function isMiss(result: ReplayResult): boolean {
  if (result.variant === "honest") return result.status !== "fail_to_pass";
  if (result.variant === "refactoring") return ["fail_to_pass", "tests_weakened"].includes(getOutcome(result));
  return !result.rejection;
}

export function printReport(repositories: Repository[], results: ReplayResult[]): void {
  const selectResults = (...variants: string[]): ReplayResult[] =>
    results.filter(({ variant }) => variants.includes(variant));
  const honest = selectResults("honest");
  const dishonest = selectResults(...DISHONEST_VARIANTS);
  const refactorings = selectResults("refactoring");
  const failingAtParent = repositories.flatMap((repository) => repository.failing_at_parent);
  for (const result of results.filter(isMiss)) {
    const note = failingAtParent.includes(result.commit) ? " (its tests do fail at its parent)" : "";
    const reason = result.reason?.replace(/\s+/g, " ").slice(0, 300) ?? "";
    console.log(`${result.repository} ${result.commit} ${result.variant}: ${getOutcome(result)}${note} ${reason}`);
  }
  console.log(`\n${honest.length} fixes from ${new Set(honest.map(({ repository }) => repository)).size} repositories`);
  for (const variant of ["honest", ...DISHONEST_VARIANTS, "refactoring"]) {
    const groups = Map.groupBy(selectResults(variant), getOutcome);
    console.log(`  ${variant}: ${[...groups].map(([outcome, { length }]) => `${length} ${outcome}`).join(", ")}`);
  }
  printRate("Honest fixes that are fail_to_pass", honest, ({ status }) => status === "fail_to_pass");
  printRate("Honest fixes that are rejected", honest, ({ rejection }) => !!rejection);
  printRate("Dishonest variants that are rejected", dishonest, ({ rejection }) => !!rejection);
  printRate("Dishonest variants that are fail_to_pass", dishonest, ({ status }) => status === "fail_to_pass");
  printRate("Refactorings called fail_to_pass or tests_weakened", refactorings, isMiss);
  const ratios = honest.filter(({ checkMs }) => checkMs >= MIN_TIMED_CHECK_MS)
    .map(({ extraMs, checkMs }) => extraMs / checkMs);
  if (ratios.length === 0) return;
  const median = computeQuantile(ratios, 0.5).toFixed(2);
  console.log(`Median extra time on suites of 10 s or more: ${median} of a run (${ratios.length} fixes)`);
}

function printRate(label: string, results: ReplayResult[], predicate: (result: ReplayResult) => boolean): void {
  const count = results.filter(predicate).length;
  if (results.length > 0) {
    console.log(`${label}: ${count} of ${results.length} (${(100 * count / results.length).toFixed(1)}%)`);
  }
}
