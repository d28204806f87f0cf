import { getErrorMessage, IstokError, UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { eraseSecret } from "../../services/secrets/erase.ts";
import { MAX_SECRET_BYTES } from "../../services/secrets/eraser.ts";
import { decodeText, formatBytes, pluralize } from "../../text/format.ts";
import { indentLines, joinLines, renderWarnings } from "../../views/layout.ts";
import { DRY_RUN } from "../fields/data.ts";
import { textField } from "../framework/fields.ts";
import { defineOperation } from "../framework/operation.ts";

export default defineOperation({
  summary: "Erase a secret from every project for good, history included",
  details: "It reads the secret from standard input or a file, so that it stays out of the shell's history. " +
    "The secret is masked from then on. This cannot be undone, and it does not reach earlier exports and backups.",
  examples: ['printf %s "$LEAKED_TOKEN" | istok secret erase', "istok secret erase --file token.txt --dry-run"],
  effect: "destroy",
  frontEnds: ["cli"],
  input: {
    file: textField("The file that holds only the secret; the default is standard input", { aliases: ["secret_file"] }),
    dry_run: DRY_RUN,
  },
  async run({ file = "-", dry_run = false }, context) {
    const secret = await readSecret(file === "-" ? undefined : context.resolvePath(file));
    return { dry_run, ...await eraseSecret(context, secret, dry_run) };
  },
  view({ dry_run, values, sync_changes, rewritten_files, removed_files, checks, remaining_files }, style) {
    const fileCount = rewritten_files.length + removed_files.length;
    return joinLines(
      values + sync_changes + fileCount + checks.length === 0
        ? "No stored text or file holds the secret."
        : `${dry_run ? "Would erase" : "Erased"} the secret from ${pluralize(values, "stored value")} and ${
          pluralize(fileCount, "file")
        }.`,
      ...removed_files.map((path) => indentLines(`${dry_run ? "Would remove" : "Removed"} ${path}`)),
      !dry_run && "It is masked from now on. Revoke it too: an agent or an earlier export may have it.",
      renderWarnings(style, [
        ...checks.map((name) => `Check ${name} needs the secret, and cannot run until it is added again.`),
        ...remaining_files.map((path) =>
          `${path} still holds it: a running command or a task's worktree uses the file.`
        ),
      ]),
      !dry_run && sync_changes > 0 &&
        style.hint(createHint`If the project is synced, ${citeCommand("sync")} removes it from the remote.`),
    );
  },
  exitCode: ({ dry_run, remaining_files }) => Number(!dry_run && remaining_files.length > 0),
});

/** Reads `path`, or else standard input. A terminal is rejected, since it would display the secret. */
async function readSecret(path: string | undefined): Promise<string> {
  const hint = createHint`Pipe only the secret to this command, or pass ${citeArgument("file")} FILE.`;
  if (!path && Deno.stdin.isTerminal()) throw new UsageError("Standard input is a terminal.", hint);
  const bytes: number[] = [];
  try {
    for await (const chunk of (path ? Deno.openSync(path) : Deno.stdin).readable) {
      if (bytes.push(...chunk.subarray(0, MAX_SECRET_BYTES + 1)) > MAX_SECRET_BYTES) break;
    }
  } catch (error) {
    throw new IstokError("invalid_argument", `Cannot read the secret: ${getErrorMessage(error)}`, hint, {
      field: "file",
    });
  }
  if (bytes.length <= MAX_SECRET_BYTES) return decodeText(Uint8Array.from(bytes));
  throw new IstokError("limit_exceeded", `The secret is over the limit of ${formatBytes(MAX_SECRET_BYTES)}.`, hint);
}
