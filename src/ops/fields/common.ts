import { LOWEST_PRIORITY, PRIORITY_NAMES } from "../../domain/task/priority.ts";
import type { Page } from "../../store/lookup.ts";
import { integerField, lineField, listField, makeRequired, type Optional, textField } from "../framework/fields.ts";

const DEFAULT_PAGE_SIZE = 50;

export const TASK_ID = makeRequired(lineField("The task's number or ID", { positional: "N", aliases: ["task"] }));

export const EXPECTED_REVISION = integerField("Reject if it has changed since this revision");

export const PRIORITY = integerField("0 (highest) to 4; the default is 2", {
  max: LOWEST_PRIORITY,
  names: PRIORITY_NAMES,
});

export const LABELS = listField(lineField("A label", { aliases: ["labels"] }), { ignoreCase: true });

/** The field that every front end accepts in addition to an operation's own fields. */
export const DIR = textField("The checkout to work in, such as a git worktree");

export const PAGE: Record<"limit" | "offset", Optional<number>> = {
  limit: integerField("Maximum entries to return"),
  offset: integerField("How many entries to skip"),
};

export function toPage(input: Partial<Page>, defaultLimit: number = DEFAULT_PAGE_SIZE): Page {
  return { limit: input.limit ?? defaultLimit, offset: input.offset ?? 0 };
}
