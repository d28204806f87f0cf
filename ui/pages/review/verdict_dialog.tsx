import type { VNode } from "preact";
import type { Task } from "../../../src/domain/task/tasks.ts";
import { runMutation } from "../../api/client.ts";
import { closeDialog, Dialog } from "../../components/dialog.tsx";
import { Form, useSubmission } from "../../components/editor/form.tsx";
import { showToast } from "../../components/toast.tsx";
import { CommentCard } from "../../domain/task/line_comment.tsx";
import { formatCount } from "../../lib/format.ts";
import { useDraft } from "../../lib/use_draft.ts";
import { formatCommentArgument, formatCommentAsMarkdown, isCommentCurrent } from "./comments.ts";
import type { ReviewState } from "./review_state.ts";

export const VERDICTS = {
  approve: { label: "Approve", effect: "The approval holds for this diff only.", result: "Approved" },
  requestChanges: {
    label: "Request changes",
    effect: "The task reopens and keeps its work. Its next claim begins with this feedback.",
    result: "Requested changes to",
  },
  comment: {
    label: "Send comments",
    effect: "The agent that works on the task gets this before it can finish.",
    result: "Commented on",
  },
};
export type Verdict = keyof typeof VERDICTS;

interface VerdictDialogProps {
  verdict: Verdict;
  /** The task as it was when the dialog opened. The verdict fails if its diff has been replaced since. */
  task: Task;
  state: ReviewState;
}

export function VerdictDialog({ verdict, task, state }: VerdictDialogProps): VNode {
  const { label, effect, result } = VERDICTS[verdict];
  const draft = useDraft(`${task.id}.review`, "");
  const comments = state.listWrittenComments();
  const unviewedCount = state.files.value.filter((file) => !state.isViewed(file)).length;

  function sendVerdict(key: string): Promise<unknown> {
    // Only a request for changes takes line comments. The others, and those on outdated lines, go into the text.
    const { attached = [], quoted = [] } = Object.groupBy(
      comments,
      (comment) =>
        verdict === "requestChanges" && isCommentCurrent(state.findFile(comment.path), comment) ? "attached" : "quoted",
    );
    const body = [draft.value.trim(), ...quoted.map(formatCommentAsMarkdown)].filter(Boolean).join("\n\n");
    const target = { project: task.project_id, task_id: task.id };
    const diff_id = task.diff_id ?? undefined;
    if (verdict === "comment") return runMutation("task comment", { ...target, body }, key);
    if (verdict === "approve") {
      return runMutation("task approve", { ...target, task_id: [task.id], diff_id, note: body }, key);
    }
    const comment = attached.map((comment) => formatCommentArgument(state.findFile(comment.path)!, comment));
    return runMutation(
      "task request-changes",
      { ...target, diff_id, comment, body: body || "See the line comments." },
      key,
    );
  }

  const submission = useSubmission(async () => {
    await draft.submit(sendVerdict);
    state.removeComments(comments);
    closeDialog();
    showToast(`${result} #${task.number}`);
  });
  return (
    <Dialog label={label}>
      <Form submission={submission} submitLabel={label} labels={{ body: "Summary", note: "Summary" }}>
        <div>
          <h2>{label}: #{task.number} {task.title}</h2>
          <p class="muted">
            {effect} {verdict === "approve" && unviewedCount > 0 &&
              `Not marked as viewed: ${formatCount(unviewedCount, "file")}.`}
          </p>
        </div>
        <textarea
          class="control"
          aria-label="Summary"
          placeholder="Summary, in Markdown"
          required={verdict !== "approve" && comments.length === 0}
          value={draft.value}
          onInput={(event) => draft.set(event.currentTarget.value)}
        />
        {comments.map((comment) => <CommentCard key={comment.id} comment={comment} hasQuote />)}
      </Form>
    </Dialog>
  );
}
