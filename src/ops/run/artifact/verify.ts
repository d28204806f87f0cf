import { findArtifact } from "../../../domain/run/artifacts.ts";
import { hashFileSha256 } from "../../../services/run/artifact_files.ts";
import { statIfPresent } from "../../../system/fs/files.ts";
import { truncateToLine } from "../../../text/format.ts";
import { lineField, makeRequired } from "../../framework/fields.ts";
import { defineOperation } from "../../framework/operation.ts";

export default defineOperation({
  summary: "Check that a kept file still has its SHA-256",
  details: "It exits with 1 when the copy has changed or is gone.",
  examples: ["istok run artifact verify 5be07d92"],
  effect: "read",
  input: { artifact_id: makeRequired(lineField("The artifact's ID", { positional: "ID", aliases: ["id"] })) },
  async run(input, context) {
    const artifact = await context.read((tx) => findArtifact(tx, input.artifact_id));
    const path = context.paths.getArtifactPath(artifact.run_id, artifact.id);
    const actual_sha256 = statIfPresent(path)?.isFile ? await hashFileSha256(path) : null;
    return { verified: actual_sha256 === artifact.sha256, artifact: { ...artifact, path }, actual_sha256 };
  },
  view: ({ verified, artifact, actual_sha256 }, style) =>
    verified
      ? `${style.colorize("good", "Verified")} ${truncateToLine(artifact.name)}: SHA-256 ${artifact.sha256}.`
      : `${style.colorize("bad", "Not verified")}: the copy of ${truncateToLine(artifact.name)} at ${artifact.path} ${
        actual_sha256 ? "has changed" : "is gone"
      }.`,
  exitCode: ({ verified }) => Number(!verified),
});
