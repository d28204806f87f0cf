import type { ComponentChildren, VNode } from "preact";
import type { CommandReference, HintPart } from "../../src/base/hints.ts";
import { ApiError, isRevisionConflict } from "../api/client.ts";
import { toSentenceCase } from "../lib/format.ts";

/** The label of each field of the current form, by argument name. */
export type FieldLabels = Record<string, string>;

type PageReference = [label: string, path: string];

/** The control or page that stands for an operation, and its path within the project. Others need a terminal. */
const PAGE_REFERENCES: Partial<
  Record<CommandReference["operation"], (input: CommandReference["arguments"]) => PageReference>
> = {
  "task list": () => ["the task list", "tasks"],
  "task ready": () => ["the Ready filter", "tasks?state=ready"],
  "task show": ({ task_id }) => [`the page of #${task_id}`, `tasks/${task_id}`],
  "task cancel": ({ task_id }) => [`Cancel on #${task_id}`, `tasks/${task_id}`],
  "task reopen": ({ task_id }) => [`Reopen on #${task_id}`, `tasks/${task_id}`],
  "task restore": ({ task_id }) => [`Restore on #${task_id}`, `tasks/${task_id}`],
  "task unblock": ({ task_id }) => [`Unblock on #${task_id}`, `tasks/${task_id}`],
  "task dependency remove": ({ task_id }) => [`Stop waiting on #${task_id}`, `tasks/${task_id}`],
  "task diff": ({ task_id }) => [`the diff of #${task_id}`, `reviews/${task_id}`],
  "sync status": () => ["the Sync page", "sync"],
  "run list": () => ["the list of runs", "runs"],
  "run show": ({ run_id }) => ["the run's page", `runs/${run_id ?? ""}`],
  "context list": () => ["the list of records", "context"],
  "context doctor": () => ["Problems", "context"],
  "context show": ({ id }) => ["the record's page", `context/${id}`],
  "context update": ({ id }) => ["Edit on the record", `context/${id}`],
  "context delete": ({ id }) => ["Delete on the record", `context/${id}`],
  "context restore": ({ id }) => ["Restore on the record", `context/${id}`],
  "knowledge list": () => ["the list of knowledge", "knowledge"],
  "knowledge show": ({ id }) => ["the item's page", `knowledge/${id}`],
  "knowledge review": ({ id }) => ["Mark as reviewed", `knowledge/${id}`],
  "knowledge restore": ({ id }) => ["Restore on the item", `knowledge/${id}`],
  "project config": ({ key }) => String(key).startsWith("budget") ? ["Change under Budgets", "context"] : ["", ""],
  "index status": () => ["the Index tab", "code?view=index"],
  "index rebuild": () => ["Rebuild on the Index tab", "code?view=index"],
  "search": () => ["the code search", "code"],
};

interface HintProps {
  text: string | { parts: readonly HintPart[] };
  labels?: FieldLabels;
}

/** Renders text from the server in the UI's terms: operations as links, arguments as labels, backticks as code. */
export function Hint({ text, labels = {} }: HintProps): VNode {
  const renderPart = (part: HintPart, index: number): ComponentChildren => {
    if (typeof part === "string") {
      return part.split("`").map((span, spanIndex) => spanIndex % 2 ? <code key={spanIndex}>{span}</code> : span);
    }
    return "operation" in part
      ? renderOperation(part, labels, index === 0)
      : `“${labels[part.argument] ?? toSentenceCase(part.argument)}”`;
  };
  return <span class="hint">{(typeof text === "string" ? [text] : text.parts).map(renderPart)}</span>;
}

function renderOperation(
  { operation, arguments: input }: CommandReference,
  labels: FieldLabels,
  startsSentence: boolean,
): VNode {
  // In the form of a setting, the operation is cited only for its example value.
  if (operation === "project config" && "value" in labels) return <code>{input.value}</code>;
  const [projectPath] = /^\/projects\/[^/]+/.exec(location.pathname) ?? [];
  const [label, path] = PAGE_REFERENCES[operation]?.(input) ?? [];
  if (!projectPath || !label) return <code>istok {operation}</code>;
  return <a href={`${projectPath}/${path}`}>{startsSentence ? toSentenceCase(label) : label}</a>;
}

/** Returns the message and the next step of error, in the terms of the form that has these labels. */
export function describeError(error: Error, labels: FieldLabels = {}): { message: ComponentChildren; hint?: VNode } {
  if (!(error instanceof ApiError)) return { message: error.message };
  if (isRevisionConflict(error)) {
    return {
      message: "Someone changed this meanwhile, so nothing was saved.",
      hint: <>Check the page, then try again.</>,
    };
  }
  const { message, message_parts, hint, hint_parts = [hint] } = error.report;
  const field = getErrorField(error);
  // A validation message starts with the argument's name.
  const parts = field && message.startsWith(`${field} `)
    ? [(labels[field] ?? toSentenceCase(field)) + message.slice(field.length)]
    : message_parts ?? [message];
  return {
    message: <Hint text={{ parts }} labels={labels} />,
    hint: <Hint text={{ parts: hint_parts }} labels={labels} />,
  };
}

/** Returns the name of the argument that caused error, if the server names one. */
export function getErrorField(error: Error | undefined): string | undefined {
  return error instanceof ApiError ? error.report.details?.field as string | undefined : undefined;
}
