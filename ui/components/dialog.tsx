import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./dialog.css";

const currentDialog = signal<VNode | null>(null);

/** Displays a component that renders a `Dialog`, replacing any open dialog. */
export function openDialog(dialog: VNode): void {
  currentDialog.value = dialog;
}

export function closeDialog(): void {
  currentDialog.value = null;
}

export function DialogHost(): VNode | null {
  return currentDialog.value;
}

export function Dialog({ label, children }: { label: string; children: ComponentChildren }): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const dialog = element.current!;
    dialog.showModal();
    return () => {
      dialog.close();
      // The dialog may already be detached, and its action may have removed the opener.
      queueMicrotask(() => {
        if (document.activeElement !== document.body) return;
        const isOpenerUsable = opener?.isConnected && opener !== document.body;
        (isOpenerUsable ? opener : document.querySelector<HTMLElement>(".page-body"))?.focus({ preventScroll: true });
      });
    };
  }, []);
  const closeFromBackdrop = ({ target }: Event): void => void (target === element.current && closeDialog());
  return (
    <dialog ref={element} class="dialog" aria-label={label} onCancel={closeDialog} onMouseDown={closeFromBackdrop}>
      {children}
    </dialog>
  );
}
