import type { EventData } from "../../domain/task/events.ts";
import type { SharedTable, Values } from "../rows/shared_table.ts";
import type { Change } from "./change.ts";

// A change stores the ID of the task behind each number in its values, so that they follow a renumbered task.

/** Translates between the numbers and the IDs of a project's tasks. */
export interface TaskNumbering {
  findTaskId(number: number): string | undefined;
  findTaskNumber(id: string): number | undefined;
}

/** Matches `#12`, but not `owner/repository#12`, a URL fragment or an HTML entity. */
const TASK_NUMBER_PATTERN = /(?<![\w&/#])#([1-9]\d{0,9})\b/g;

/** Returns the `mentions` of a change with `values`, or undefined if they name no existing task. */
export function findMentions(table: SharedTable, values: Values, numbering: TaskNumbering): Change["mentions"] {
  let mentions: Change["mentions"];
  if (!mayHaveMentions(table, values)) return mentions;
  mapTaskNumbers(table, values, (number) => {
    const id = numbering.findTaskId(number);
    if (id) (mentions ??= {})[number] = id;
    return number;
  });
  return mentions;
}

/** Returns the values of `change` with the current number of each task that they mention. */
export function renderMentions(
  table: SharedTable,
  { values, mentions }: Pick<Change, "values" | "mentions">,
  numbering: TaskNumbering,
): Values {
  if (!mentions) return values;
  return mapTaskNumbers(
    table,
    values,
    (number) => (mentions[number] && numbering.findTaskNumber(mentions[number])) || number,
  );
}

/** Rules out most rows without copying them. */
function mayHaveMentions({ name, declaration: { textFields } }: SharedTable, values: Values): boolean {
  const { blocker, task, changes } = (name === "events" && values.data || {}) as EventData;
  return !!(blocker || task || changes) ||
    !!textFields?.some((field) => typeof values[field] === "string" && values[field].includes("#"));
}

function mapTaskNumbers(table: SharedTable, values: Values, mapNumber: (number: number) => number): Values {
  const mapText = <Value>(text: Value): Value | string =>
    typeof text === "string" && text.includes("#")
      ? text.replace(TASK_NUMBER_PATTERN, (_match, digits) => `#${mapNumber(Number(digits))}`)
      : text;
  const result = { ...values };
  for (const field of table.declaration.textFields ?? []) if (field in values) result[field] = mapText(values[field]);
  if (table.name !== "events" || !values.data) return result;

  const data: EventData = { ...values.data };
  if (data.blocker) data.blocker = mapNumber(data.blocker);
  if (data.task) data.task = mapNumber(data.task);
  if (data.changes) {
    data.changes = Object.fromEntries(
      Object.entries(data.changes).map(([field, change]) => {
        const [from, to] = [change.from, change.to]
          .map((value) => field === "parent" && typeof value === "number" ? mapNumber(value) : mapText(value));
        return [field, { from, to }];
      }),
    );
  }
  return { ...result, data };
}
