import { IstokError } from "../../base/errors.ts";
import {
  buildEvidence,
  type CheckoutState,
  type Evidence,
  findStoredEvidence,
} from "../../domain/evidence/evidence.ts";
import { type GeneratedFiles, isGeneratedFile, listGeneratedFiles } from "../../domain/evidence/generated_files.ts";
import type { Run } from "../../domain/run/runs.ts";
import type { Inputs } from "../../system/scan/inputs.ts";
import type { Scan } from "../../system/scan/scan.ts";
import { loadOwnWork, type OwnWork } from "../diff/own_work.ts";
import { scanCheckInputs } from "../runtime/scan_files.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { loadReviewSignals } from "./review_signals.ts";

/** Scans `run.checkout` while git reads the run's commits. */
export async function scanRunCheckout(context: ServiceContext, run: Run): Promise<{ inputs: Inputs; work: OwnWork }> {
  const pendingInputs = scanCheckInputs(context, run.checkout);
  const pendingScan = pendingInputs.then(({ scan }) => scan);
  const pendingWork = loadOwnWork(context, run, pendingScan);
  // The scan's error comes first, since it names the cause, such as a missing checkout.
  await Promise.allSettled([pendingScan, pendingWork]);
  return { inputs: await pendingInputs, work: await pendingWork };
}

/** Scans `run.checkout`, unless `currentInputs` are its inputs, scanned after the last command or wait. */
export async function captureCheckoutState(
  context: ServiceContext,
  run: Run,
  currentInputs?: Inputs,
  currentWork?: OwnWork,
): Promise<CheckoutState> {
  const { inputs, work } = currentInputs?.scan.root === run.checkout
    ? { inputs: currentInputs, work: currentWork ?? await loadOwnWork(context, run, currentInputs.scan) }
    : await scanRunCheckout(context, run);
  const { scan } = inputs;
  const generatedFiles = await context.read((tx) => listGeneratedFiles(tx, run.checkout));
  const fingerprint = await computeSourceFingerprint(scan, generatedFiles);
  return { scan, inputs, fingerprint, ...work, signals: await loadReviewSignals(context, run, scan, work.changes) };
}

/**
 * Returns the stored evidence of an ended run or the current evidence of an open run. Returns undefined if the checkout
 * cannot be read.
 */
export async function loadEvidence(
  context: ServiceContext,
  run: Run,
  currentInputs?: Inputs,
): Promise<Evidence | undefined> {
  if (run.status !== "running") return context.read((tx) => findStoredEvidence(tx, run.id));
  if (!run.checkout) return undefined;
  try {
    const checkoutState = await captureCheckoutState(context, run, currentInputs);
    return await context.read((tx) => buildEvidence(tx, run, checkoutState));
  } catch (error) {
    if (error instanceof IstokError && (error.code === "checkout_missing" || error.code === "limit_exceeded")) {
      return undefined;
    }
    throw error;
  }
}

/** Returns the fingerprint of scan without generated files, which equals that of a clean clone of the same sources. */
export async function computeSourceFingerprint(scan: Scan, generatedFiles: GeneratedFiles): Promise<string> {
  const generatedPaths = generatedFiles.keys().filter((path) => isGeneratedFile(generatedFiles, scan, path)).toArray();
  if (generatedPaths.length === 0) return scan.fingerprint;
  return await scan.manifest.apply(new Map(generatedPaths.map((path) => [path, null]))).computeFingerprint();
}
