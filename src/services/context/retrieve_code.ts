import { retrieveCode } from "../../code/ranking/retrieve.ts";
import type { Retrieval } from "../../code/ranking/snippets/results.ts";
import type { Topic } from "../../domain/entries/relevance.ts";
import { listTaskChecks } from "../../domain/evidence/required_checks.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { listFinishedWork } from "../../domain/run/finished_work.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { getIndexLocation } from "../code/location.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { findTestCommand } from "./test_command.ts";

/** Retrieves the code for `topic`, with the project's finished tasks as history and its checks as test commands. */
export async function retrieveProjectCode(
  context: ServiceContext,
  projectCheckout: ProjectCheckout,
  topic: Topic,
  budgetBytes: number,
): Promise<Retrieval & { scan: Scan }> {
  const { project, checkout } = projectCheckout;
  const { finishedTasks, checks } = await context.read((tx) => ({
    finishedTasks: listFinishedWork(tx, project.id),
    checks: listTaskChecks(tx, project.id, null),
  }));
  return retrieveCode(getIndexLocation(context, projectCheckout), topic, budgetBytes, {
    finishedTasks,
    onHistoryProgress: (done, total) => context.progress?.("Indexing history", done, total),
    findTestCommand: (path) => findTestCommand(checks, checkout, path),
  });
}
