import { toIstokError } from "../../store/errors.ts";

/** One diagnostic result. Status `error` means a feature is broken; a `warning` may be intentional. */
export interface Finding {
  /** The diagnosed component, such as `database` or an agent's name. */
  check: string;
  status: "ok" | "warning" | "error";
  message: string;
  hint: string | null;
}

export type Diagnosis = Omit<Finding, "check">;

export function createOkFinding(message: string): Diagnosis {
  return { status: "ok", message, hint: null };
}

export function createWarningFinding(message: string, hint: string): Diagnosis {
  return { status: "warning", message, hint };
}

export function createErrorFinding(message: string, hint: string): Diagnosis {
  return { status: "error", message, hint };
}

/** Runs `diagnose` for one check. An exception becomes an error finding, so that the other checks still run. */
export async function collectFindings(
  check: string,
  diagnose: () => Iterable<Diagnosis> | AsyncIterable<Diagnosis>,
  database?: string,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    for await (const diagnosis of diagnose()) findings.push({ check, ...diagnosis });
  } catch (thrown) {
    const { message, hint } = toIstokError(thrown, database);
    findings.push({ check, ...createErrorFinding(message, hint) });
  }
  return findings;
}
