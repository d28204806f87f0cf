import type { Inputs } from "../../system/scan/inputs.ts";
import { type Scan, scanCheckout } from "../../system/scan/scan.ts";
import type { ServiceContext } from "./service_context.ts";

export function scanFiles({ paths }: ServiceContext, checkout: string): Promise<Scan> {
  return scanCheckout(checkout, paths.scanCache, paths.internalPaths);
}

/** Like scanFiles, but also scans everything else that a check in `checkout` could read. */
export async function scanCheckInputs({ paths }: ServiceContext, checkout: string): Promise<Inputs> {
  const { scanInputs } = await import("../../system/scan/inputs.ts");
  return scanInputs(checkout, paths.scanCache, paths.internalPaths);
}
