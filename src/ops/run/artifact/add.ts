import { getShortId } from "../../../base/ids.ts";
import { joinPath } from "../../../base/paths.ts";
import { addArtifact, requireValidArtifactFile } from "../../../services/run/artifact_files.ts";
import { findRunToAnnotate } from "../../../services/run/target.ts";
import { formatBytes, truncateToLine } from "../../../text/format.ts";
import { LEASED_RUN_TARGET } from "../../fields/run.ts";
import { lineField, makeRequired, textField } from "../../framework/fields.ts";
import { defineOperation } from "../../framework/operation.ts";
import { findTargetRun, resolveRunTarget } from "../../framework/run_resolution.ts";

export default defineOperation({
  summary: "Keep a copy of a file with a run, with its SHA-256",
  examples: ["istok run artifact add 3f9c2a1e screenshots/login.png", "istok run artifact add --task 12 report.html"],
  effect: "write",
  frontEnds: ["cli", "mcp"],
  input: {
    ...LEASED_RUN_TARGET,
    path: makeRequired(textField("The file", { positional: "PATH" })),
    name: lineField("Its name in lists; the default is the file's"),
  },
  async run(input, context) {
    const { checkout } = await findTargetRun(context, input);
    // An MCP server's working directory is unrelated to its agent's, so the default base is the run's checkout.
    const source = joinPath(
      context.frontEnd === "mcp" && !context.options.dir ? checkout : context.directory,
      input.path,
    );
    requireValidArtifactFile(source);
    const run = await findRunToAnnotate(context, await resolveRunTarget(context, input));
    const artifact = await addArtifact(context, run.id, source, input.name);
    return { artifact: { ...artifact, path: context.paths.getArtifactPath(run.id, artifact.id) } };
  },
  view: ({ artifact }) =>
    `Kept ${truncateToLine(artifact.name)} as ${getShortId(artifact.id)} (${
      formatBytes(artifact.bytes)
    }, SHA-256 ${artifact.sha256}).`,
});
