import { citeCommand, createHint } from "../../../base/hints.ts";
import { getShortId } from "../../../base/ids.ts";
import { listArtifacts } from "../../../domain/run/artifacts.ts";
import { formatBytes } from "../../../text/format.ts";
import { formatNextPageHint, joinLines } from "../../../views/layout.ts";
import { PAGE, toPage } from "../../fields/common.ts";
import { RUN_TARGET } from "../../fields/run.ts";
import { defineOperation } from "../../framework/operation.ts";
import { findTargetRun } from "../../framework/run_resolution.ts";

export default defineOperation({
  summary: "List the files that a run keeps",
  examples: ["istok run artifact list 3f9c2a1e"],
  effect: "read",
  input: { ...RUN_TARGET, ...PAGE },
  async run(input, context) {
    const { id } = await findTargetRun(context, input);
    const allArtifacts = await context.read((tx) => listArtifacts(tx, id));
    const { limit, offset } = toPage(input);
    const artifacts = allArtifacts.slice(offset, offset + limit).map((artifact) => ({
      ...artifact,
      path: context.paths.getArtifactPath(id, artifact.id),
    }));
    return { artifacts, total: allArtifacts.length };
  },
  view({ artifacts, total }, style, input) {
    if (total === 0) {
      return style.hint(
        createHint`This run keeps no file. Add one with ${
          citeCommand("run artifact add", { run_id: "RUN", path: "PATH" })
        }.`,
      );
    }
    const rows = artifacts.map(({ id, name, bytes, path }) => [getShortId(id), name, formatBytes(bytes), path]);
    return joinLines(
      style.renderTable(["ID", "Name", "Size", "Copy"], rows),
      formatNextPageHint(style, input, rows.length, total),
    );
  },
});
