import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { ErrorNotice, Notice } from "./notice.tsx";
import "./toast.css";

const DURATION_MS = { success: 3000, problem: 10_000 };

const currentNotice = signal<VNode | undefined>(undefined);
let timer: ReturnType<typeof setTimeout>;

export function showToast(message: string | Error): void {
  if (typeof message === "string") showNotice(<Notice tone="good" title={message} />, DURATION_MS.success);
  else showNotice(<ErrorNotice error={message} />, DURATION_MS.problem);
}

export function showWarningToast(title: string, details: ComponentChildren): void {
  showNotice(<Notice tone="warning" title={title}>{details}</Notice>, DURATION_MS.problem);
}

function showNotice(notice: VNode, durationMs: number): void {
  currentNotice.value = notice;
  clearTimeout(timer);
  timer = setTimeout(() => currentNotice.value = undefined, durationMs);
}

export function ToastHost(): VNode {
  return <div class="toast" role="status">{currentNotice.value}</div>;
}
