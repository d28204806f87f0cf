import type { Counts } from "../sync/input/report.ts";

export const TRACKER_NAMES = { beads: "Beads", backlog: "Backlog.md", taskmaster: "Task Master", github: "GitHub" };

/** An external tracker's data, in the common format that every reader produces. */
export interface Tracker {
  format: keyof typeof TRACKER_NAMES;
  /** If a key is duplicated, links resolve to the first task with that key. */
  tasks: ExternalTask[];
  /** Tasks that are only named by links. They are link targets if an earlier import added them. */
  references: ExternalTask[];
  pages: ExternalPage[];
  skipped: Counts;
  warnings: string[];
}

export interface ExternalTask {
  /** The ID as the tracker displays it. */
  name: string;
  /** The normalized ID that links refer to. */
  key: string;
  /** Distinguishes this task from an earlier one with the same key, in a tracker that reuses keys. */
  discriminator?: string;
  title: string;
  description: string;
  acceptance_criteria: string;
  notes: string;
  priority?: number;
  labels: string[];
  assignee?: string;
  outcome?: "done" | "cancelled";
  /** The reason that the task must not be started, such as `deferred`. */
  hold?: string;
  /** The task is on hold if this time is in the future. */
  deferredUntil?: string;
  closingNote?: string;
  author?: string;
  created_at?: string;
  updated_at?: string;
  closed_at?: string;
  comments: ExternalComment[];
  links: ExternalLink[];
  /** The fields that have no corresponding task field. */
  extras: [name: string, value: string][];
  /** The normalized names of the fields that the source has, for a tracker that exports any subset of them. */
  exportedFields?: string[];
}

export interface ExternalComment {
  author: string;
  text: string;
  created_at?: string;
}

export interface ExternalLink {
  /** `blocks` and `parent` map to task relations; the tracker's other types do not. */
  type: string;
  /** The target task's normalized key, and its ID as the tracker wrote it. */
  key: string;
  name: string;
  /** The target's state, if the link reports it. It matters when the target is not imported. */
  targetState?: "open" | "closed";
}

/** Text that belongs to the project and to no task. */
export interface ExternalPage {
  kind: "memory" | "decision" | "document";
  key: string;
  title: string;
  body: string;
  tags: string[];
}

export function createEmptyTracker(format: Tracker["format"]): Tracker {
  return { format, tasks: [], references: [], pages: [], skipped: {}, warnings: [] };
}

export function formatSection(heading: string, text: string): string {
  return text && `## ${heading}\n\n${text}`;
}

export function joinParagraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
