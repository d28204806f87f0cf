import { loadTestResults } from "../../checks/results/storage.ts";
import { listCheckStates } from "../../domain/evidence/check_state.ts";
import type { Run } from "../../domain/run/runs.ts";
import { getTaskById } from "../../domain/task/tasks.ts";
import { type Criterion, evaluateCriteria, parseCriterionLinks } from "../../domain/verification/criteria.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Returns the list items of acceptanceCriteria. The Markdown parser loads only for a task that has any text there. */
export async function loadCriterionTexts(acceptanceCriteria: string): Promise<string[]> {
  if (acceptanceCriteria.trim() === "") return [];
  return (await import("../../text/list_items.ts")).parseListItems(acceptanceCriteria);
}

/** Evaluates the criteria of run's task against the commands that have a fresh pass on inputs. */
export async function loadCriteria(
  context: ServiceContext,
  run: Run,
  inputs: Inputs,
  linkEntries: string[],
): Promise<Criterion[]> {
  const task = await context.read((tx) => getTaskById(tx, run.task_id));
  const texts = await loadCriterionTexts(task.acceptance_criteria);
  const links = parseCriterionLinks(linkEntries, texts.length);
  const passedStates = links.length === 0
    ? []
    : await context.read((tx) => listCheckStates(tx, run, inputs).filter(({ status }) => status === "passed"));
  const results = await Promise.all(
    passedStates.map(({ latest }) => loadTestResults(context.paths.getLogPath(run.id, latest!.execution_id!))),
  );
  return evaluateCriteria(texts, links, {
    // A check that passed only by allowing base failures may have the criterion's test among those failures.
    checks: passedStates.filter(({ latest }) => !latest!.tests?.failed)
      .map(({ check, command }) => ({ name: check?.name ?? null, command })),
    tests: results.flatMap((result) => result?.tests ?? []),
  });
}
