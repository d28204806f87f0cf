import type { VNode } from "preact";
import { useId } from "preact/hooks";
import { Button } from "../button.tsx";
import { describeError, type FieldLabels, Hint } from "../hint.tsx";
import type { FieldSpec } from "./fields.ts";
import { scrollIntoView } from "./form.tsx";

interface FieldProps {
  spec: FieldSpec;
  value: string;
  /** What the operation uses if the field is left empty. */
  defaultValue?: string;
  /** Whether value is unsent text from an earlier visit to the form. */
  isRestored: boolean;
  /** The value that a concurrent edit saved in this field. */
  conflictingValue?: string;
  error?: Error;
  labels: FieldLabels;
  onInput(value: string): void;
}

export function Field(props: FieldProps): VNode {
  const { spec: { label, kind, choices = {}, help, narrow }, isRestored, conflictingValue, error, labels, onInput } =
    props;
  const id = useId();
  const { message, hint } = error ? describeError(error, labels) : { message: undefined, hint: undefined };
  return (
    <div class={narrow ? "field narrow" : "field"} data-kind={kind}>
      <span class="inline">
        <label for={id}>{label}</label>
        {isRestored && <small class="toned" data-tone="warning">Not saved yet</small>}
      </span>
      <Control id={id} {...props} />
      <div id={`${id}-note`} class="field-note">
        {error
          ? (
            <p ref={scrollIntoView} class="field-error" role="alert">
              <strong>{message}</strong> {hint}
            </p>
          )
          : help && <Hint text={help} labels={labels} />}
      </div>
      {conflictingValue !== undefined && (
        <div ref={scrollIntoView} class="conflicting-value">
          <strong>Saved meanwhile</strong>
          <p>{choices[conflictingValue] ?? (conflictingValue || "(empty)")}</p>
          <Button label="Keep theirs" onClick={() => onInput(conflictingValue)} />
        </div>
      )}
    </div>
  );
}

function Control({ id, spec, value, defaultValue, error, onInput }: FieldProps & { id: string }): VNode {
  const { kind, choices = {}, placeholder = defaultValue, required, rows = 3 } = spec;
  const common = { id, required, "aria-invalid": !!error, "aria-describedby": `${id}-note` };
  if (kind === "boolean") {
    return (
      <input
        {...common}
        type="checkbox"
        checked={!!value}
        onChange={({ currentTarget }) => onInput(currentTarget.checked ? "true" : "")}
      />
    );
  }
  const control = {
    ...{ ...common, value, class: "control" },
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onInput(currentTarget.value),
  };
  if (kind === "choice") {
    const selectedValue = value || defaultValue || "";
    return (
      <select {...control} value={selectedValue}>
        {!selectedValue && <option value="">Default</option>}
        {Object.entries(choices).map(([key, name]) => <option key={key} value={key}>{name}</option>)}
      </select>
    );
  }
  return kind === "text" || kind === "lines"
    ? <textarea {...control} placeholder={placeholder} style={{ minHeight: `${rows * 20 + 14}px` }} />
    : <input {...control} type="text" placeholder={placeholder} autocomplete="off" />;
}
