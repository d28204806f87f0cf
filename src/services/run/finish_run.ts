import { getShortId } from "../../base/ids.ts";
import type { Evidence } from "../../domain/evidence/evidence.ts";
import { requireEvidence } from "../../domain/evidence/requirements.ts";
import { requireUnchangedLease } from "../../domain/run/leases.ts";
import { endRun } from "../../domain/run/lifecycle.ts";
import { checkRunRevision, type Run } from "../../domain/run/runs.ts";
import { saveRunDiff } from "../diff/task_change.ts";
import { captureCheckoutState, loadEvidence } from "../evidence/checkout_state.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { requireCheckout } from "./checkouts.ts";
import { requireLeasedRun, type RunTarget } from "./target.ts";

export interface FinishRequest {
  status: "succeeded" | "failed" | "blocked" | "cancelled";
  summary: string;
  expected_revision: number;
  /** The reason for succeeding without evidence, if that is allowed. */
  override: string | undefined;
}

/** Ends the target run. Success requires evidence from the validations that it already has. */
export async function finishRun(
  context: ServiceContext,
  target: RunTarget,
  { status, summary, expected_revision, override }: FinishRequest,
): Promise<{ run: Run; evidence: Evidence | null }> {
  const run = await requireLeasedRun(context, target, (current) => checkRunRevision(current, expected_revision));
  if (status === "succeeded") requireCheckout(run);
  const checkoutState = status === "succeeded" ? await captureCheckoutState(context, run) : undefined;
  const currentEvidence = checkoutState ? undefined : await loadEvidence(context, run);
  await saveRunDiff(context, run, checkoutState);
  return context.write((tx) => {
    const current = requireUnchangedLease(tx, run);
    const evidence = checkoutState
      ? requireEvidence(tx, current, checkoutState, override, `finish run ${getShortId(run.id)}`)
      : currentEvidence;
    return { run: endRun(tx, current, { status, summary, evidence }), evidence: evidence ?? null };
  });
}
