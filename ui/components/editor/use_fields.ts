import type { FormSchema } from "../../../src/http/forms.ts";
import type { ApiName } from "../../../src/http/operations.ts";
import { buildOperationPath } from "../../api/client.ts";
import { useResource } from "../../api/use_query.ts";
import { deriveFieldSpec, type FieldEdits, type FieldSpec } from "./fields.ts";

/** Arguments that the editor sets itself. `project` is part of the request's path. */
const MANAGED_ARGUMENTS = ["expected_revision", "clear", "project"];

export interface FormFields extends Pick<FormSchema, "defaults"> {
  fields: FieldSpec[];
}

/** Returns specs, followed by every other argument of operation that is not in fixedNames, and the server's defaults. */
export function useFields(operation: ApiName, specs: FieldSpec[], fixedNames: string[], edits: FieldEdits): FormFields {
  const choices = specs.filter(({ name, kind }) => kind === "choice" && name in edits).map((
    { name },
  ) => [name, edits[name].to]);
  const path = `forms/${buildOperationPath(operation, undefined)}?${new URLSearchParams(choices)}`;
  const { data: schema } = useResource<FormSchema>(path);
  const knownNames = [...MANAGED_ARGUMENTS, ...fixedNames, ...specs.map(({ name }) => name)];
  const otherFields = schema?.fields.filter(({ name }) => !knownNames.includes(name)) ?? [];
  return { fields: [...specs, ...otherFields.map(deriveFieldSpec)], defaults: schema?.defaults ?? {} };
}
