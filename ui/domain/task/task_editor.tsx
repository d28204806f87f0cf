import type { Task } from "../../../src/domain/task/tasks.ts";
import type { ApiResult } from "../../../src/http/operations.ts";
import { runQuery } from "../../api/client.ts";
import { openEditor, type Version } from "../../components/editor/editor.tsx";
import type { FieldSpec } from "../../components/editor/fields.ts";
import { showToast } from "../../components/toast.tsx";
import { PRIORITIES } from "../appearance/task.ts";
import type { Project } from "../project/projects.ts";

const FIELDS: FieldSpec[] = [
  { name: "title", label: "Title", kind: "line", required: true, placeholder: "What needs doing" },
  {
    name: "description",
    label: "Description",
    kind: "text",
    rows: 5,
    placeholder: "The problem and what is known, in Markdown",
  },
  {
    name: "acceptance_criteria",
    label: "Acceptance criteria",
    kind: "text",
    rows: 2,
    placeholder: "What must hold when it is done",
  },
  { name: "notes", label: "Notes", kind: "text", rows: 1 },
  { name: "priority", label: "Priority", kind: "choice", choices: PRIORITIES, narrow: true },
  { name: "label", label: "Labels", kind: "words", narrow: true, placeholder: "bug, auth" },
  { name: "parent", label: "Part of", kind: "line", narrow: true, placeholder: "A task's number" },
  { name: "assignee", label: "Assignee", kind: "line", narrow: true, placeholder: "A person or agent" },
];

const BLOCKERS_FIELD: FieldSpec = {
  name: "blocked_by",
  label: "Waits for",
  kind: "words",
  placeholder: "The numbers of the tasks to finish first",
};

export function createTask({ id: project, name }: Project): void {
  openEditor({
    operation: "task create",
    target: { project },
    title: `New task in ${name}`,
    submitLabel: "Create task",
    fields: [...FIELDS, BLOCKERS_FIELD],
    onSaved: ({ task }) => showToast(`Created task #${task.number}`),
  });
}

export function editTask(task: Task): void {
  openEditor({
    operation: "task update",
    ...buildTaskOptions(task, (version) => ({ values: { ...version, label: version.labels } })),
    title: `Edit task #${task.number}`,
    submitLabel: "Save",
    fields: [...FIELDS, { ...BLOCKERS_FIELD, label: "Also wait for" }],
    mergesEdits: true,
  });
}

export function addBlocker(task: Task): void {
  openEditor({
    operation: "task dependency add",
    ...buildTaskOptions(task, () => ({})),
    title: `Make #${task.number} wait for another task`,
    submitLabel: "Add blocker",
    fields: [{ name: "blocker", label: "The number of the task to finish first", kind: "line", required: true }],
    mergesEdits: true,
  });
}

/** Returns the editor options that tie a write to the displayed revision of task. */
export function buildTaskOptions<Displayed extends Pick<Task, "id" | "project_id" | "revision">>(
  task: Displayed,
  describeVersion: (task: Displayed | ApiResult<"task page">["task"]) => Version,
): { target: { project: string; task_id: string }; version: Version; fetchVersion(): Promise<Version> } {
  const target = { project: task.project_id, task_id: task.id };
  const toVersion = (version: Parameters<typeof describeVersion>[0]): Version => {
    const { preconditions, ...rest } = describeVersion(version);
    return { ...rest, preconditions: { ...preconditions, expected_revision: version.revision } };
  };
  return {
    target,
    version: toVersion(task),
    fetchVersion: async () => toVersion((await runQuery("task page", { ...target, limit: 0 })).task),
  };
}
