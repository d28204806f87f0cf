import { Pencil, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Form } from "../../components/editor/form.tsx";
import { CommentCard } from "../../domain/task/line_comment.tsx";
import type { DraftComment } from "./comments.ts";
import type { ReviewState } from "./review_state.ts";

interface DraftCommentProps {
  state: ReviewState;
  comment: DraftComment;
  hasQuote: boolean;
}

/** An unsent comment. Each keystroke is stored, so closing the editor or the page loses nothing. */
export function DraftCommentCard({ state, comment, hasQuote }: DraftCommentProps): VNode {
  const isEdited = state.editedCommentId.value === comment.id || !comment.body;
  const discardComment = (): void => {
    state.removeComments([comment]);
    state.finishComment();
  };
  const actions = (
    <>
      <Badge tone="warning">Not sent yet</Badge>
      <Button kind="icon" icon={Pencil} label="Edit comment" onClick={() => state.editedCommentId.value = comment.id} />
      <Button kind="icon" icon={Trash2} label="Delete comment" onClick={discardComment} />
    </>
  );
  return (
    <CommentCard comment={comment} author="You" hasQuote={hasQuote} actions={!isEdited && actions}>
      {isEdited && (
        <Form
          submitLabel="Add comment"
          submission={{ isPending: false, submit: () => state.finishComment() }}
          onDiscard={discardComment}
        >
          <textarea
            ref={focusElement}
            class="control"
            aria-label="Line comment"
            placeholder="What should change here? Markdown works."
            value={comment.body}
            onFocus={() => state.editedCommentId.value = comment.id}
            onInput={(event) => state.setCommentBody(comment.id, event.currentTarget.value)}
            onKeyDown={({ key }) => key === "Escape" && state.finishComment()}
          />
        </Form>
      )}
    </CommentCard>
  );
}

/** A ref is set before its element is in the document. */
function focusElement(element: HTMLElement | null): void {
  queueMicrotask(() => {
    element?.focus();
    element?.closest(".line-comment")?.scrollIntoView({ block: "nearest" });
  });
}
