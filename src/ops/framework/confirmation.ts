import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import { escapeControlCharacters } from "../../text/format.ts";

/** Asks on the terminal unless `yes` is set. Throws if the person declines, or if there is no terminal. */
export function requireConfirmation(yes: boolean | undefined, consequence: string): void {
  if (yes) return;
  const canAsk = Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
  if (canAsk && confirm(`${escapeControlCharacters(consequence)}\nContinue?`)) return;
  const message = canAsk ? "Nothing was changed." : `${consequence}\nThat needs confirmation, so nothing was changed.`;
  throw new UsageError(message, createHint`To confirm, repeat the command with ${citeArgument("yes")}.`);
}
