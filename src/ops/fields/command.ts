import { UsageError } from "../../base/errors.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import {
  argvField,
  booleanField,
  durationField,
  environmentField,
  longTextField,
  textField,
} from "../framework/fields.ts";
import type { InputOf } from "../framework/operation.ts";

export const COMMAND_FIELDS = {
  argv: argvField("The program and its arguments"),
  shell: booleanField("Run it as a bash script, under -e -o pipefail"),
  cwd: textField("Working directory, from the repository's root"),
  env: environmentField("A variable to add, as NAME=VALUE"),
  timeout: durationField("Timeout, such as 90s or 30m; the default is 60m"),
};

export const JUSTIFICATION = longTextField(
  "Why it is right that nothing changed, or that tests are weakened, ineffective or missing; a reviewer reads it",
);

export const OVERRIDE_FIELDS = {
  allow_unvalidated: booleanField(
    createHint`Succeed without proof, on the record; needs ${citeArgument("override_reason")}`,
  ),
  override_reason: longTextField("Why no proof can be given"),
};

/** Returns `override_reason` if `allow_unvalidated` is set, or else undefined. Throws if the reason is missing. */
export function getOverrideReason(
  { allow_unvalidated, override_reason }: InputOf<typeof OVERRIDE_FIELDS>,
): string | undefined {
  if (!allow_unvalidated) return undefined;
  if (override_reason) return override_reason;
  throw new UsageError(
    "allow_unvalidated requires override_reason.",
    createHint`Add ${citeArgument("override_reason")}, saying why no check applies.`,
    {
      field: "override_reason",
    },
  );
}
