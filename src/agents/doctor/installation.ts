import { quoteShellArgument } from "../../base/command_syntax.ts";
import { dirname } from "../../base/paths.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { resolveSymlinks, statIfPresent } from "../../system/fs/files.ts";
import { getSelfCommand, VERSION } from "../../system/runtime.ts";
import { formatBytes } from "../../text/format.ts";
import { findProgram } from "../directories.ts";
import { createOkFinding, createWarningFinding, type Diagnosis } from "./findings.ts";

export function* diagnoseInstallation(): Generator<Diagnosis> {
  const currentExecutable = getSelfCommand().at(-1)!;
  const pathExecutable = findProgram("istok");
  yield createOkFinding(`Istok ${VERSION} for ${Deno.build.target}, at ${currentExecutable}.`);
  if (!pathExecutable) {
    yield createWarningFinding(
      "There is no `istok` on PATH, for you or for an agent's shell.",
      `Add ${dirname(currentExecutable)} to PATH.`,
    );
  } else if (resolveSymlinks(pathExecutable) !== resolveSymlinks(currentExecutable)) {
    yield createWarningFinding(
      `The \`istok\` on PATH is another copy, ${pathExecutable}.`,
      "Compare `istok version`, and remove the older.",
    );
  }
  if (!findProgram("git")) {
    yield createWarningFinding(
      "There is no `git` on PATH, so commits and worktrees are not detected.",
      "Install git, or add it to PATH.",
    );
  }
}

/** Checks that the database is writable and not corrupt. Does not create a missing database. */
export async function* diagnoseDatabase(context: OperationContext): AsyncGenerator<Diagnosis> {
  const path = context.paths.database;
  const info = statIfPresent(path);
  if (!info) {
    yield createWarningFinding(
      `There is no database at ${path} yet.`,
      "Run `istok init` in a repository, or name yours with --database.",
    );
    return;
  }
  // A no-op write still detects a lock or a read-only file.
  await context.write((tx) => tx.db.run("DELETE FROM projects WHERE false"));
  const integrityResult = await context.read((tx) => tx.db.value<string>("PRAGMA quick_check(1)"));
  if (integrityResult !== "ok") throw new Error(`malformed: ${integrityResult}`);
  yield createOkFinding(`${path} passed the integrity check (${formatBytes(info.size)}).`);
  if (info.mode! & 0o077) {
    yield createWarningFinding("Other users may read the database.", `Run \`chmod 600 ${quoteShellArgument(path)}\`.`);
  }
}
