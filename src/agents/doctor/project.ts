import { quoteShellArgument } from "../../base/command_syntax.ts";
import { IstokError } from "../../base/errors.ts";
import { dirname, joinPath } from "../../base/paths.ts";
import { loadIndexStatus } from "../../code/index/status.ts";
import { listChecks } from "../../domain/evidence/checks.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { listUnboundProjects } from "../../domain/project/unbound_projects.ts";
import contextDoctor from "../../ops/context/doctor.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { getIndexLocation } from "../../services/code/location.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { formatList, pluralize, truncateToLine } from "../../text/format.ts";
import { findProgram } from "../directories.ts";
import { createErrorFinding, createOkFinding, createWarningFinding, type Diagnosis } from "./findings.ts";

/** Reports the project that contains the current directory, and the projects whose root directory is missing. */
export async function* diagnoseRegistration(context: OperationContext): AsyncGenerator<Diagnosis> {
  try {
    const { project, checkout } = await context.resolveCheckout();
    yield createOkFinding(`This is project "${project.name}", in ${checkout}.`);
    const enclosingProject = (await context.findCheckoutAt(dirname(checkout)))?.project;
    if (enclosingProject && enclosingProject.id !== project.id) {
      yield createOkFinding(
        `It lies inside project "${enclosingProject.name}". An agent works in the closest one to where it was started.`,
      );
    }
  } catch (error) {
    if (!(error instanceof IstokError) || error.code !== "project_not_found") throw error;
    yield createWarningFinding(error.message, error.hint);
  }
  for (const { name, root, deleted_at } of await context.read(listUnboundProjects)) {
    if (deleted_at) continue;
    const hint = `In its repository, run \`istok project rebind ${quoteShellArgument(name)}\`.`;
    yield createWarningFinding(`Project "${name}" ${root ? `is no longer at ${root}` : "has no directory yet"}.`, hint);
  }
}

export async function* diagnoseRequiredChecks(
  context: OperationContext,
  { project, checkout }: ProjectCheckout,
): AsyncGenerator<Diagnosis> {
  const checks = await context.read((tx) => listChecks(tx, project.id));
  const names = formatList(checks.map(({ name }) => name));
  yield createOkFinding(names ? `Required: ${names}.` : "None is required, so any command that passes is proof.");
  for (const { name, argv: [program], shell, cwd, env } of checks) {
    const directory = joinPath(checkout, cwd);
    const target = program.includes("/") ? joinPath(directory, program) : program;
    const missingPath = !statIfPresent(directory) ? directory : !shell && !findProgram(target, env.PATH) && program;
    if (!missingPath) continue;
    const hint = `Provide it, or remove the check with \`istok check remove ${quoteShellArgument(name)}\`.`;
    yield createWarningFinding(
      `Check "${name}" cannot start here: ${truncateToLine(missingPath, 200)} was not found.`,
      hint,
    );
  }
}

export async function* diagnoseContext(context: OperationContext): AsyncGenerator<Diagnosis> {
  const { findings, total } = await contextDoctor.run({ limit: undefined, offset: undefined }, context);
  const errors = findings.filter(({ severity }) => severity === "error");
  for (const { message, hint } of errors) yield createErrorFinding(message, String(hint));
  if (errors.length === 0) yield createOkFinding("The rules fit the budget of a claim.");
  if (total === errors.length) return;
  yield createWarningFinding(
    `Records and knowledge have ${pluralize(total - errors.length, "problem")}.`,
    "See `istok context doctor`.",
  );
}

export async function* diagnoseIndex(
  context: OperationContext,
  projectCheckout: ProjectCheckout,
): AsyncGenerator<Diagnosis> {
  const { state, files, degraded, error } = await loadIndexStatus(getIndexLocation(context, projectCheckout));
  if (error) yield createErrorFinding(`Search and claims fail. ${error.message}`, String(error.hint));
  else if (state === "degraded") {
    const message = `Search works, but the graph lacks ${formatList(degraded.map(({ path }) => path), 3)}.`;
    yield createWarningFinding(message, "`istok index status` says why; `istok index rebuild` tries again.");
  } else {yield createOkFinding(
      state !== "missing" ? `Up to date, with ${pluralize(files, "file")}.` : "It is built on first use.",
    );}
}
