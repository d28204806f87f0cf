import { quoteShellArgument } from "../../base/command_syntax.ts";
import { resolveSymlinks } from "../../system/fs/files.ts";
import { getUiDirectory } from "../../system/runtime.ts";
import { findProgram } from "../directories.ts";
import { isPortFree } from "../service/ports.ts";
import { UiService } from "../service/service.ts";
import { createErrorFinding, createOkFinding, createWarningFinding, type Diagnosis } from "./findings.ts";

export interface UiAddress {
  port: number;
  /** Identifies the process that is listening on `port`. */
  identifyPortOwner(): Promise<"ours" | "other_database" | "stranger">;
}

export async function* diagnoseWebUi({ port, identifyPortOwner }: UiAddress): AsyncGenerator<Diagnosis> {
  if (!await Deno.stat(new URL("index.html", getUiDirectory())).catch(() => undefined)) {
    yield createWarningFinding(
      "This copy of Istok was built without its frontend.",
      "Install a release, or run `deno task install`.",
    );
  }
  const portOwner = isPortFree(port) ? undefined : await identifyPortOwner();
  if (!portOwner) yield createOkFinding(`Port ${port} is free for \`istok ui\`.`);
  else if (portOwner === "ours") yield createOkFinding(`It is running on port ${port}; \`istok ui\` prints its link.`);
  else {
    const ownerDescription = portOwner === "stranger" ? "another program" : "an Istok UI that shows another database";
    yield createWarningFinding(
      `Port ${port} is taken by ${ownerDescription}.`,
      `Use another: \`istok ui --port ${port === 7800 ? 7900 : 7800}\`.`,
    );
  }
}

export async function* diagnoseUiService(expectedDatabase: string): AsyncGenerator<Diagnosis> {
  const { installed, running, program, database, port, lingering_advice } = await new UiService().loadStatus();
  if (!installed) return;
  const reinstallHint = `Run \`istok ui service install${port ? ` --port ${port}` : ""} --database ${
    quoteShellArgument(expectedDatabase)
  }\`.`;
  if (!program || !findProgram(program)) {
    yield createErrorFinding(`It runs ${program}, which does not exist.`, reinstallHint);
  } else if (resolveSymlinks(database ?? "") !== resolveSymlinks(expectedDatabase)) {
    yield createErrorFinding(`It uses another database, ${database}, so it shows other data.`, reinstallHint);
  } else if (!running) yield createWarningFinding("It is installed, but not running.", "Run `istok ui service start`.");
  else yield createOkFinding(`It is running on port ${port}.`);
  if (lingering_advice) yield createWarningFinding("It does not outlive your login session.", lingering_advice);
}
