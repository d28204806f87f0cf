import type { BindingTarget } from "../../services/project/binding.ts";
import { lineField, makeRequired, textField } from "../framework/fields.ts";
import type { Caller } from "../framework/operation_context.ts";

export const PATH = textField("The repository's directory; the default is the current one", { positional: "PATH" });
export const PROJECT = makeRequired(lineField("The project's name or ID", { positional: "PROJECT" }));
export const OTHER_PROJECT = lineField("The project's name or ID; the default is the current one");

/** Converts the optional PATH argument, which defaults to the caller's directory. */
export function toBindingTarget(caller: Caller, path: string | undefined): BindingTarget {
  return { directory: path ? caller.resolvePath(path) : caller.directory, isExplicit: !!path };
}
