import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApiName, ApiResult } from "../../../src/http/operations.ts";
import { type Arguments, isRevisionConflict, runMutation } from "../../api/client.ts";
import { useDraft } from "../../lib/use_draft.ts";
import { closeDialog, Dialog, openDialog } from "../dialog.tsx";
import { getErrorField } from "../hint.tsx";
import { Notice } from "../notice.tsx";
import { Field } from "./field.tsx";
import { buildEditArguments, type FieldEdits, type FieldSpec, formatFieldValue } from "./fields.ts";
import { Form, useSubmission } from "./form.tsx";
import { useFields } from "./use_fields.ts";

/** The state of the edited entity that the user has seen. */
export interface Version {
  /** The stored value of each field, by argument name. */
  values?: object;
  /** Arguments such as expected_revision, which make the operation fail with revision_conflict on any other version. */
  preconditions?: Record<string, unknown>;
  /** Explains the effect of submitting on this version. */
  description?: string;
}

export interface EditorOptions<Name extends ApiName> {
  operation: Name;
  /** The arguments that identify the project and the entity. They are not fields. */
  target: Arguments<Name>;
  title: string;
  submitLabel: string;
  isDangerous?: boolean;
  /** The wording and order of the main fields. The operation's other arguments follow them. */
  fields: FieldSpec[];
  version?: Version;
  /** Fetches the latest version after a revision conflict. */
  fetchVersion?(): Promise<Version>;
  /** If true, concurrent changes to other fields are merged. Otherwise the user confirms after any change. */
  mergesEdits?: boolean;
  onSaved?(result: ApiResult<Name>): void;
}

/** Opens the form of a write operation in a dialog. */
export function openEditor<Name extends ApiName>(options: EditorOptions<Name>): void {
  openDialog(<Editor key={getDraftName(options)} {...options} />);
}

function getDraftName({ operation, target }: { operation: string; target: object }): string {
  return JSON.stringify([operation, target]);
}

/** The draft holds only the edited fields, so every other field displays the stored value. */
function Editor<Name extends ApiName>(options: EditorOptions<Name>): VNode {
  const { operation, target, title, submitLabel, isDangerous, fetchVersion, mergesEdits, onSaved } = options;
  const draft = useDraft<FieldEdits>(getDraftName(options), {});
  const edits = draft.value;
  const [restoredEdits] = useState(edits);
  const [version, setVersion] = useState(options.version ?? {});
  const [hasChanged, setChanged] = useState(false);
  const fixedNames = Object.keys({ ...target, ...version.preconditions });
  const { fields, defaults } = useFields(operation, options.fields, fixedNames, edits);
  const getStoredValue = (spec: FieldSpec, { values = {} }: Version = version): string =>
    formatFieldValue(spec, (values as Record<string, unknown>)[spec.name]);
  const isConflicting = (spec: FieldSpec, other?: Version): boolean =>
    spec.name in edits && ![edits[spec.name].from, edits[spec.name].to].includes(getStoredValue(spec, other));
  const hasConflicts = fields.some((spec) => isConflicting(spec));

  async function saveOver({ preconditions }: Version): Promise<void> {
    const input = { ...buildEditArguments(fields, edits), ...target, ...preconditions };
    try {
      const result = await draft.submit((idempotencyKey) => runMutation(operation, input, idempotencyKey));
      closeDialog();
      onSaved?.(result);
    } catch (error) {
      if (!fetchVersion || !isRevisionConflict(error)) throw error;
      const latest = await fetchVersion();
      if (mergesEdits && !fields.some((spec) => isConflicting(spec, latest))) return saveOver(latest);
      setVersion(latest);
      setChanged(!mergesEdits);
    }
  }

  function editField(spec: FieldSpec, to: string): void {
    const { [spec.name]: previousEdit, ...otherEdits } = edits;
    const storedValue = getStoredValue(spec);
    draft.set(
      to === storedValue ? otherEdits : { ...edits, [spec.name]: { from: previousEdit?.from ?? storedValue, to } },
    );
  }

  const submission = useSubmission(() => saveOver(version));
  const labels = Object.fromEntries(fields.map(({ name, label }) => [name, label]));
  const errorField = getErrorField(submission.error) ?? "";
  return (
    <Dialog label={title}>
      <Form
        submission={errorField in labels ? { ...submission, error: undefined } : submission}
        submitLabel={hasConflicts ? "Replace with mine" : hasChanged ? `${submitLabel} anyway` : submitLabel}
        isDangerous={isDangerous}
        needsConfirmation={hasConflicts || hasChanged}
        labels={labels}
        onDiscard={() => (draft.discard(), closeDialog())}
      >
        <div>
          <h2>{title}</h2>
          {version.description && !hasChanged && <p class="muted">{version.description}</p>}
        </div>
        {fields.map((spec) => (
          <Field
            key={spec.name}
            spec={spec}
            value={edits[spec.name]?.to ?? getStoredValue(spec)}
            defaultValue={defaults[spec.name]?.toString()}
            isRestored={spec.name in edits && spec.name in restoredEdits}
            conflictingValue={isConflicting(spec) ? getStoredValue(spec) : undefined}
            error={errorField === spec.name ? submission.error : undefined}
            labels={labels}
            onInput={(value) => editField(spec, value)}
          />
        ))}
        {(hasConflicts || hasChanged) && (
          <Notice tone="warning" title="This changed after you saw it, so nothing is saved yet">
            {hasConflicts ? "The saved text is under each field that you both changed." : version.description}
          </Notice>
        )}
      </Form>
    </Dialog>
  );
}
