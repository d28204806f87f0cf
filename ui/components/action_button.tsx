import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { ApiName, ApiResult } from "../../src/http/operations.ts";
import { type Arguments, isAlreadyApplied, runMutation } from "../api/client.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { showToast } from "./toast.tsx";

interface ActionButtonProps<Name extends ApiName> extends Omit<ButtonProps, "onClick"> {
  operation: Name;
  /** Include expected_revision if the operation takes it, so that it applies only to what is displayed. */
  input: Arguments<Name>;
  /** The label while the request is pending. */
  pendingLabel?: string;
  onSuccess?(result: ApiResult<Name>): void;
}

/** Runs a write operation without a form. A double click, or a retry after a lost response, applies it once. */
export function ActionButton<Name extends ApiName>(
  { operation, input, pendingLabel, onSuccess, ...button }: ActionButtonProps<Name>,
): VNode {
  const [isPending, setPending] = useState(false);
  const successCount = useRef(0);
  // The same request is a repetition until it succeeds.
  const idempotencyKey = useMemo(() => crypto.randomUUID(), [
    operation,
    JSON.stringify(input),
    successCount.current,
  ]);
  const handleClick = async ({ detail: clickCount }: MouseEvent): Promise<void> => {
    // The second click of a double click can land on the button that has replaced the first one.
    if (isPending || clickCount > 1) return;
    setPending(true);
    try {
      const result = await runMutation(operation, input, idempotencyKey);
      successCount.current++;
      onSuccess?.(result);
    } catch (error) {
      if (isAlreadyApplied(error)) successCount.current++;
      else showToast(error as Error);
    }
    setPending(false);
  };
  return <Button {...button} label={isPending && pendingLabel || button.label} onClick={handleClick} />;
}
