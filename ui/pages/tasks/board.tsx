import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { TaskCard } from "../../../src/domain/overview/task_cards.ts";
import type { TaskState } from "../../../src/domain/task/tasks.ts";
import { Labels } from "../../components/badge.tsx";
import { ShowMore } from "../../components/row.tsx";
import { TASK_STATES } from "../../domain/appearance/task.ts";
import { Priority, TaskIndicator, TaskProblems, WorkBadges } from "../../domain/task/badges.tsx";
import { confirmTransition } from "../../domain/task/transitions.ts";
import { buildTaskLink } from "../../lib/links.ts";
import { useScrollRestoration } from "../../lib/use_scroll_restoration.ts";
import { type Group, GroupHeading, type GroupsProps } from "./groups.tsx";
import "./board.css";

const COLUMNS: TaskState[] = ["blocked", "ready", "in_progress", "done", "cancelled", "deleted"];

/** A card can be dragged to each column that one of its transitions leads to; the other columns are dimmed. */
export function Board({ groups, onMore }: GroupsProps): VNode {
  const [heldTask, setHeldTask] = useState<TaskCard>();
  // A card that changes columns loses its element, and then gets no dragend event.
  const draggedTask = groups.find(({ state }) => state === heldTask?.state)?.tasks.find(({ id }) =>
    id === heldTask!.id
  );
  if (heldTask && !draggedTask) setHeldTask(undefined);
  return (
    <div class="board" onDragEnd={() => setHeldTask(undefined)}>
      {COLUMNS.flatMap((column) => groups.filter(({ state }) => state === column)).map((group) => (
        <Column key={group.state} group={group} draggedTask={draggedTask} onDragStart={setHeldTask} onMore={onMore} />
      ))}
    </div>
  );
}

interface ColumnProps extends Pick<GroupsProps, "onMore"> {
  group: Group;
  draggedTask?: TaskCard;
  onDragStart(task: TaskCard): void;
}

function Column({ group, draggedTask, onDragStart, onMore }: ColumnProps): VNode {
  const isOtherColumn = draggedTask && draggedTask.state !== group.state;
  const transition = isOtherColumn ? draggedTask.transitions.find(({ to }) => to === group.state) : undefined;
  const handleDrop = (event: DragEvent): void => {
    event.preventDefault();
    if (transition) confirmTransition(draggedTask!, transition.verb);
  };
  return (
    <section
      aria-label={TASK_STATES[group.state].label}
      data-accepts={isOtherColumn ? !!transition : undefined}
      onDragOver={(event) => transition && event.preventDefault()}
      onDrop={handleDrop}
    >
      <GroupHeading group={group} />
      <div ref={useScrollRestoration(group.state)} class="board-cards stack">
        {group.tasks.map((task) => <BoardCard key={task.id} task={task} onDragStart={() => onDragStart(task)} />)}
        <ShowMore displayedCount={group.tasks.length} total={group.total} onClick={onMore} />
      </div>
    </section>
  );
}

function BoardCard({ task, onDragStart }: { task: TaskCard; onDragStart(): void }): VNode {
  return (
    <a class="board-card stack" href={buildTaskLink(task.project_id, task.number)} data-row onDragStart={onDragStart}>
      <div class="inline wrap">
        <span class="muted">#{task.number}</span>
        <Priority value={task.priority} />
        <span class="grow" />
        <TaskIndicator task={task} />
      </div>
      <h3 title={task.title}>{task.title}</h3>
      <TaskProblems task={task} />
      {(task.labels.length > 0 || task.review || task.merge_status) && (
        <div class="inline wrap">
          <WorkBadges task={task} />
          <Labels names={task.labels} maxCount={3} />
        </div>
      )}
    </a>
  );
}
