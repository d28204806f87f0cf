import { IstokError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { statIfPresent } from "../../system/fs/files.ts";

export function assertNoExistingFile(path: string): void {
  if (!statIfPresent(path)?.size) return;
  const message = `${path} already exists, and was not replaced.`;
  throw new IstokError(
    "invalid_argument",
    message,
    createHint`Name a new file, or add ${citeArgument("force")} to replace it.`,
    { file: path },
  );
}
