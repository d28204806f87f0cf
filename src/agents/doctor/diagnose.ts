import { SECOND } from "../../base/time.ts";
import { createOperationContext, type OperationContext } from "../../ops/framework/operation_context.ts";
import { StoreConnection } from "../../services/runtime/store_connection.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { type Agent, findInstalledAgents } from "../catalog.ts";
import { AgentDiagnostics, diagnoseInstructions } from "./agents.ts";
import { collectFindings, createWarningFinding, type Finding } from "./findings.ts";
import { diagnoseDatabase, diagnoseInstallation } from "./installation.ts";
import { diagnoseContext, diagnoseIndex, diagnoseRegistration, diagnoseRequiredChecks } from "./project.ts";
import { diagnoseRuns } from "./runs.ts";
import { diagnoseSync } from "./sync.ts";
import { diagnoseUiService, diagnoseWebUi, type UiAddress } from "./web_ui.ts";

/** Istok's write transactions take milliseconds, so a lock held for this long is reported as a finding. */
const BUSY_TIMEOUT_MS = 3 * SECOND;

export async function runDiagnostics(callerContext: OperationContext, ui: UiAddress): Promise<Finding[]> {
  const agents = findInstalledAgents();
  const agentDiagnostics = new AgentDiagnostics(callerContext);
  const noAgentWarning = createWarningFinding("No agent was found.", "Name yours: `istok setup AGENT`.");
  const findingGroups = await Promise.all([
    collectFindings("istok", diagnoseInstallation),
    diagnoseData(callerContext, agents),
    ...agents.map((agent) => collectFindings(agent.name, () => agentDiagnostics.diagnoseAgent(agent))),
    collectFindings("agents", () => agents.length === 0 ? [noAgentWarning] : []),
    collectFindings("ui", () => diagnoseWebUi(ui)),
    collectFindings("service", () => diagnoseUiService(callerContext.paths.database)),
  ]);
  return findingGroups.flat();
}

/** Diagnoses the database, then the project. Stops early if either is unavailable. */
async function diagnoseData(callerContext: OperationContext, agents: Agent[]): Promise<Finding[]> {
  const path = callerContext.paths.database;
  const connection = new StoreConnection(path, { busyTimeoutMs: BUSY_TIMEOUT_MS, clock: callerContext.clock });
  const context = createOperationContext({ ...callerContext.options, connection });
  try {
    const findings = await collectFindings("database", () => diagnoseDatabase(context), path);
    if (!statIfPresent(path) || findings.some(({ status }) => status === "error")) return findings;
    findings.push(...await collectFindings("project", () => diagnoseRegistration(context), path));
    const projectCheckout = await context.findCheckoutAt(context.directory);
    if (!projectCheckout) return findings;
    for (
      const [name, diagnose] of Object.entries({
        runs: diagnoseRuns,
        checks: diagnoseRequiredChecks,
        sync: diagnoseSync,
        context: diagnoseContext,
        index: diagnoseIndex,
      })
    ) {
      findings.push(...await collectFindings(name, () => diagnose(context, projectCheckout), path));
    }
    return [
      ...findings,
      ...await collectFindings("instructions", () => diagnoseInstructions(agents, projectCheckout.checkout)),
    ];
  } finally {
    await connection.close();
  }
}
