import { generateId } from "../../base/ids.ts";
import type { EventData, EventKind } from "../../domain/task/events.ts";
import { indexEvent, indexTask } from "../../domain/task/search.ts";
import { refreshProjectStates } from "../../domain/task/state.ts";
import type { Tx } from "../../store/store.ts";
import type { Link } from "../input/cycles.ts";
import { type EventRow, EVENTS, type TaskRow, TASKS } from "./tasks.ts";

export type Relation = "blocks" | "parent";

const SQL = {
  blocks: {
    select: `SELECT task_id AS "from", blocker_id AS "to" FROM dependencies JOIN tasks ON id = task_id
      WHERE project_id = ?`,
    add: "INSERT INTO dependencies (blocker_id, task_id) VALUES (?, ?)",
  },
  parent: {
    select: `SELECT id AS "from", parent_id AS "to" FROM tasks WHERE project_id = ? AND parent_id IS NOT NULL`,
    add: "UPDATE tasks SET parent_id = ? WHERE id = ?",
  },
};

/** Writes many tasks into one project. `finish` brings the search index and the derived states up to date. */
export class TaskWriter {
  readonly #tasks: [seq: number, task: TaskRow][] = [];
  readonly #events: [seq: number, body: string][] = [];

  constructor(readonly tx: Tx, readonly projectId: string) {}

  /** Returns the number of each task in the project, keyed by task ID. */
  listTaskNumbers(): Map<string, number> {
    const sql = "SELECT json_group_array(json_array(id, number)) FROM tasks WHERE project_id = ?";
    return new Map(this.tx.db.objects<[string, number][]>(sql, this.projectId)[0]);
  }

  /** Inserts `task` without a parent. `addLink` sets the parent once it is known not to create a cycle. */
  addTask(task: TaskRow): void {
    const localColumns = {
      project_id: this.projectId,
      parent_id: null,
      state: task.outcome ?? "ready",
      has_external_text: 1,
    };
    this.#tasks.push([TASKS.insert(this.tx, task, localColumns), task]);
  }

  updateTask(task: TaskRow, changes: Partial<TaskRow>): void {
    TASKS.update(this.tx, task.id, changes);
    this.#tasks.push([this.tx.db.value("SELECT seq FROM tasks WHERE id = ?", task.id)!, { ...task, ...changes }]);
  }

  addEvent(taskId: string, event: EventRow): void {
    const seq = EVENTS.insert(this.tx, event, { project_id: this.projectId, task_id: taskId });
    if (event.body) this.#events.push([seq, event.body]);
  }

  /** Adds an event to a task's history for a change made by the import itself. */
  recordEvent(taskId: string, kind: EventKind, body: string, data: EventData = {}): void {
    const { actor, now } = this.tx;
    const event = { id: generateId(), kind, run_id: null, actor_id: actor.id, actor_name: actor.name, created_at: now };
    this.addEvent(taskId, { ...event, body, data });
  }

  /** Returns the project's links of `relation`, each from a task to its blocker or parent. */
  listLinks(relation: Relation): Link[] {
    return this.tx.db.all(SQL[relation].select, this.projectId);
  }

  addLink(relation: Relation, { from, to }: Link): void {
    this.tx.db.run(SQL[relation].add, to, from);
  }

  finish(): void {
    // FTS5 flushes its buffer whenever a rowid is lower than the previous one, and events have negative rowids.
    for (const [seq, body] of this.#events.reverse()) indexEvent(this.tx, seq, body);
    for (const [seq, task] of this.#tasks.sort(([a], [b]) => a - b)) indexTask(this.tx, seq, task);
    refreshProjectStates(this.tx, this.projectId);
  }
}
