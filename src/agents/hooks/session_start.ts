import { isDispatchActor } from "../../base/dispatch_actor.ts";
import { getRunById } from "../../domain/run/runs.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { loadSessionSummary, type SessionSummary } from "../../services/task/session_summary.ts";
import { escapeControlCharacters, truncateToBytes } from "../../text/format.ts";
import { joinLines, joinParagraphs } from "../../views/layout.ts";
import { renderSessionSummary } from "../../views/session_summary.ts";
import type { Style } from "../../views/style.ts";
import { formatTaskId, listOpenRunIds, listOpenRuns } from "./conversations.ts";
import type { HookInput } from "./input.ts";

/** The largest hook output that no agent truncates. */
const MAX_OUTPUT_BYTES = 7990;

const PREAMBLE = "From Istok. Prefer its MCP tools to the commands named below: `istok task done` is task_done.";

/** Returns the session summary for a new, resumed or compacted conversation. */
export default async function handleSessionStart(
  context: OperationContext,
  input: HookInput,
  { style }: { style: Style },
): Promise<string> {
  const ownRunIds = await context.read((tx) =>
    isDispatchActor(tx.actor) ? undefined : listOpenRunIds(tx, input.session_id)
  );
  const summary = await loadSessionSummary(context, await context.resolveCheckout(), ownRunIds);
  // A compacted conversation may have lost its handles.
  const handleNotices = await context.read((tx) =>
    listOpenRuns(tx, input.session_id).map(({ id, holder }) => formatTaskId(getRunById(tx, id).task_number, holder))
      .filter((taskId) => taskId.includes("@"))
      .map((taskId) => `Pass task_id "${taskId}" in every call about task ${parseInt(taskId)}.`)
  );
  const text = joinParagraphs(
    joinLines(PREAMBLE, formatNotice(summary), ...handleNotices),
    renderSessionSummary(summary, style),
  );
  return truncateToBytes(escapeControlCharacters(text), MAX_OUTPUT_BYTES);
}

function formatNotice({ runs: [run], checkout }: SessionSummary): string {
  if (!run) return "";
  if (!run.own) {
    return "This conversation started none of the open runs. To go on with one, call task_start for its task.";
  }
  return run.checkout === checkout ? "" : "You are not in your run's checkout. If the work is here, say so with `dir`.";
}
