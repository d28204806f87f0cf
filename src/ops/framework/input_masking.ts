import { safeParse } from "valibot";
import { IstokError } from "../../base/errors.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { maskDocument } from "../../text/document_masking.ts";
import type { Field } from "./fields.ts";
import type { OperationContext } from "./operation_context.ts";

/** Returns `input` with the secrets in its `isMasked` fields masked, before an operation can store or index them. */
export async function maskInput<Input extends Record<string, unknown>>(
  fields: Record<string, Field<unknown>>,
  input: Input,
  context: OperationContext,
): Promise<Input> {
  const keys = Object.keys(fields).filter((key) => fields[key].isMasked && input[key] !== undefined);
  if (keys.length === 0) return input;
  await registerCallerSecrets(context);
  const maskedInput: Record<string, unknown> = { ...input };
  for (const key of keys) {
    maskedInput[key] = maskDocument(input[key], key);
    if (JSON.stringify(maskedInput[key]) === JSON.stringify(input[key])) continue;
    // The mask is longer than a short secret.
    const parsed = safeParse(fields[key].schema, maskedInput[key]);
    if (!parsed.success) {
      const message = `With its secrets masked, ${key} ${parsed.issues[0].message}.`;
      throw new IstokError("limit_exceeded", message, "Shorten it.", { field: key });
    }
    maskedInput[key] = parsed.output;
  }
  return maskedInput as Input;
}

/** Resolving a project or checkout registers its secrets. An operation that needs neither must not create a store. */
async function registerCallerSecrets(context: OperationContext): Promise<void> {
  try {
    if (!statIfPresent(context.paths.database)) return;
    await context.findCheckoutAt(context.directory);
    if (context.options.project) await context.resolveProject();
  } catch (error) {
    // The operation reports it, if it needs the project.
    if (!(error instanceof IstokError)) throw error;
  }
}
