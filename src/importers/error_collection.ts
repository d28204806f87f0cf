import { IstokError } from "../base/errors.ts";
import { citeCommand, createHint } from "../base/hints.ts";

/** Locating an error scans the file, so the number of errors reported for one file is limited. */
export const MAX_ERRORS_PER_FILE = 20;

const LOCATED_MESSAGE = /^Cannot import (.*?)(?: Nothing was changed\.)?$/s;

/**
 * Calls `read` for each of `items`, and throws one error that lists every failure. Its `details` have the first
 * failure's `file` and `line`, and all of them in `errors`. Reading stops after `maxErrorCount` failures.
 */
export function readEach<Item>(
  items: Iterable<Item>,
  read: (item: Item) => void,
  maxErrorCount: number = Infinity,
): void {
  const errors: IstokError[] = [];
  for (const item of items) {
    try {
      read(item);
    } catch (error) {
      if (!(error instanceof IstokError)) throw error;
      if (errors.push(error) === maxErrorCount) break;
    }
  }
  if (errors.length === 0) return;
  if (errors.length === 1) throw errors[0];
  const lines = errors.map((error) => `- ${describeFailure(error)}`);
  const count = `${errors.length}${errors.length === maxErrorCount ? " or more" : ""}`;
  throw new IstokError(
    errors[0].code,
    `Cannot import: found ${count} errors. Nothing was changed.\n${lines.join("\n")}`,
    createHint`Correct them, then run ${citeCommand("import")} again.`,
    { ...errors[0].details, errors: errors.map(({ message, details }) => ({ ...details, message })) },
  );
}

/** Returns the file, line and reason in the message of an import error. */
export function describeFailure({ message }: IstokError): string {
  return message.replace(LOCATED_MESSAGE, "$1");
}
