import type { ComponentChildren, VNode } from "preact";
import type { LineComment } from "../../../src/domain/task/events.ts";
import { Markdown } from "../../components/markdown/markdown.tsx";
import "./line_comment.css";

interface CommentCardProps {
  comment: LineComment;
  author?: string;
  /** Displays the file and the lines that the comment is about, for use where they are not beside it. */
  hasQuote: boolean;
  actions?: ComponentChildren;
  /** Replaces the comment's text. */
  children?: ComponentChildren;
}

export function CommentCard({ comment, author, hasQuote, actions, children }: CommentCardProps): VNode {
  return (
    <div class="line-comment stack">
      <div class="inline">
        {author && <b>{author}</b>}
        <span class="muted grow truncate">{hasQuote ? `${comment.path}, ` : "on "}{formatLineRange(comment)}</span>
        {actions}
      </div>
      {hasQuote && comment.lines.length > 0 && <pre>{comment.lines.join("\n")}</pre>}
      {children || <Markdown text={comment.body} />}
    </div>
  );
}

export function formatLineRange({ side, line, end_line }: LineComment): string {
  return `${side === "old" ? "old " : ""}${line === end_line ? `line ${line}` : `lines ${line}–${end_line}`}`;
}
