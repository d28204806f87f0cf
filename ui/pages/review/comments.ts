import type { LineComment } from "../../../src/domain/task/events.ts";
import type { DiffLine } from "../../../src/text/hunks.ts";
import { formatLineRange } from "../../domain/task/line_comment.tsx";
import type { FileModel } from "./diff/file_model.ts";

/** A line comment that has not been sent. `path` is the file's path after the change, also for the old side. */
export interface DraftComment extends LineComment {
  id: string;
  /** The `id` of the file's patch when the comment was started. */
  patchId: string;
}

/** Returns the last line of comment's range, if `file` displays the lines that the comment quotes. */
export function findAnchorLine(file: FileModel, { side, line, end_line, lines }: LineComment): DiffLine | undefined {
  const range = file.listLines(side, line, end_line);
  const isUnchanged = lines.length > 0 && lines.every((text, index) => range[index]?.text.trim() === text.trim());
  return isUnchanged ? range.at(-1) : undefined;
}

/** Returns true if the line numbers of `comment` still refer to the lines that it was written about. */
export function isCommentCurrent(file: FileModel | undefined, comment: DraftComment): boolean {
  return !!file && (file.patch.id === comment.patchId || !!findAnchorLine(file, comment));
}

/** Formats `comment` for the `comment` argument of `task request-changes`. */
export function formatCommentArgument({ patch }: FileModel, { side, line, end_line, body }: LineComment): string {
  const location = side === "old" ? `${patch.old_path ?? patch.path}:-` : `${patch.path}:`;
  return `${location}${line}-${end_line}=${body}`;
}

/** Formats `comment` with its lines as Markdown, for an operation that takes no line comments. */
export function formatCommentAsMarkdown(comment: LineComment): string {
  const quote = comment.lines.map((text) => `    ${text}`).join("\n");
  return `\`${comment.path}\`, ${formatLineRange(comment)}:\n\n${quote}\n\n${comment.body}`;
}
