import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { MODIFIER } from "../../lib/use_keys.ts";
import { Button } from "../button.tsx";
import type { FieldLabels } from "../hint.tsx";
import { ErrorNotice } from "../notice.tsx";
import "./editor.css";

export interface Submission {
  isPending: boolean;
  /** The error of the last attempt. */
  error?: Error;
  submit(): void;
}

/** Runs send once at a time, and keeps its error. */
export function useSubmission(send: () => Promise<unknown>): Submission {
  const [state, setState] = useState<Omit<Submission, "submit">>({ isPending: false });
  const isPending = useRef(false);
  const submit = async (): Promise<void> => {
    if (isPending.current) return;
    setState({ isPending: isPending.current = true });
    const error = await send().then(() => undefined, (error: Error) => error);
    setState({ isPending: isPending.current = false, error });
  };
  return { ...state, submit };
}

interface FormProps {
  submission: Submission;
  submitLabel: string;
  isDangerous?: boolean;
  /** If true, only a single click on the button submits, so that a repeated key or click confirms nothing. */
  needsConfirmation?: boolean;
  labels?: FieldLabels;
  onDiscard?(): void;
  children: ComponentChildren;
}

/** A `ref` callback that scrolls element into view when it mounts, for use in long forms. */
export function scrollIntoView(element: Element | null): void {
  element?.scrollIntoView({ block: "center" });
}

/** A form that displays submission.error under its fields and preserves their values. */
export function Form(
  {
    submission: { isPending, error, submit },
    submitLabel,
    isDangerous,
    needsConfirmation,
    labels,
    onDiscard,
    children,
  }: FormProps,
): VNode {
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    if (!needsConfirmation) submit();
  };
  const handleKeyDown = (event: KeyboardEvent & { currentTarget: HTMLFormElement }): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  };
  const handleConfirm = ({ detail: clickCount, currentTarget }: MouseEvent): void => {
    if (clickCount <= 1 && (currentTarget as HTMLButtonElement).form!.reportValidity()) submit();
  };
  return (
    <form class="form" onSubmit={handleSubmit} onKeyDown={handleKeyDown}>
      {children}
      {error && (
        <div ref={scrollIntoView}>
          <ErrorNotice error={error} labels={labels} />
        </div>
      )}
      <div class="form-actions inline">
        {!needsConfirmation && (
          <span class="inline muted wide-only">
            <kbd>{MODIFIER} Enter</kbd>
          </span>
        )}
        {onDiscard && <Button label="Discard" onClick={onDiscard} />}
        <Button
          key={`${needsConfirmation}`}
          label={submitLabel}
          kind={isDangerous || needsConfirmation ? "danger" : "primary"}
          disabled={isPending}
          onClick={needsConfirmation ? handleConfirm : undefined}
        />
      </div>
    </form>
  );
}
