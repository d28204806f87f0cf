import { Check, Columns2, MessageSquare, Rows3, Undo2 } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { DiffLine } from "../../../src/text/hunks.ts";
import type { ApiResult } from "../../api/client.ts";
import type { Query } from "../../api/use_query.ts";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { openDialog } from "../../components/dialog.tsx";
import { Markdown } from "../../components/markdown/markdown.tsx";
import { Notice } from "../../components/notice.tsx";
import { Section } from "../../components/section.tsx";
import { Loaded } from "../../components/states.tsx";
import { Changeset } from "../../domain/run/changeset.tsx";
import { EvidenceSummary } from "../../domain/run/evidence.tsx";
import { ProofSections } from "../../domain/run/proof.tsx";
import { History } from "../../domain/task/history.tsx";
import { ReviewFlagBadges } from "../../domain/task/review_flags.tsx";
import { formatCount } from "../../lib/format.ts";
import { buildSectionLink } from "../../lib/links.ts";
import { createStoredSignal } from "../../lib/stored_signal.ts";
import { useKeys } from "../../lib/use_keys.ts";
import { ChangeCallers } from "./callers.tsx";
import type { DiffLayout } from "./diff/file_model.ts";
import { DraftCommentCard } from "./draft_comment.tsx";
import { FileDiff, LineCounts } from "./file_diff.tsx";
import { FileTree } from "./file_tree.tsx";
import { ReviewState } from "./review_state.ts";
import { type Verdict, VerdictDialog, VERDICTS } from "./verdict_dialog.tsx";

/** The files that start within this many lines of the top are rendered in the first frame. */
const EAGER_LINE_COUNT = 50;

const layout = createStoredSignal<DiffLayout>("diff_layout", "unified");

interface ReviewViewProps {
  review: ApiResult<"task review">;
  patches: Query<ApiResult<"run patches">>;
}

export function ReviewView({ review, patches }: ReviewViewProps): VNode {
  const { task, run, evidence, events } = review;
  const state = useMemo(() => new ReviewState(task.id), [task.id]);
  // A result for an earlier run or state is never displayed, so that a verdict applies to the diff on the screen.
  const diff = patches.data?.run_id === run?.id && patches.data?.status === run?.status ? patches.data : undefined;
  useMemo(() => diff && state.setPatches(diff.run_id, diff.files), [state, diff]);
  const isLoaded = !run || !!run.machine || !!diff || !!patches.error;
  const verdicts: Verdict[] = task.state === "done" ? ["requestChanges", "approve"] : ["comment"];
  const openVerdict = (verdict: Verdict): void => {
    if (isLoaded && verdicts.includes(verdict)) {
      openDialog(<VerdictDialog verdict={verdict} task={task} state={state} />);
    }
  };
  useReviewKeys(state, { "Shift+A": () => openVerdict("approve"), "Shift+R": () => openVerdict(verdicts[0]) });
  const feedback = useMemo(() => events.findLast(({ kind }) => kind === "changes_requested"), [events]);
  return (
    <div class="review" data-layout={layout.value}>
      <div class="review-bar inline wrap">
        {diff ? <DiffSummary state={state} isLive={run?.status === "running"} /> : <span class="grow" />}
        <Button
          icon={layout.value === "split" ? Rows3 : Columns2}
          label={layout.value === "split" ? "Unified" : "Split"}
          shortcut="U"
          onClick={toggleLayout}
        />
        {verdicts.map((verdict) => (
          <Button
            key={verdict}
            kind={verdict === "requestChanges" || task.review === "approved" ? "plain" : "primary"}
            icon={{ approve: Check, requestChanges: Undo2, comment: MessageSquare }[verdict]}
            label={VERDICTS[verdict].label}
            shortcut={verdict === "approve" ? "Shift+A" : "Shift+R"}
            disabled={!isLoaded}
            onClick={() => openVerdict(verdict)}
          />
        ))}
      </div>
      <div class="review-side">
        {diff && <FileTree state={state} />}
        <ReviewPanel review={review} hasDiff={!!diff} />
      </div>
      <div class="review-files stack">
        {run?.machine
          ? (
            <>
              <Notice tone="muted" title={`The diff is on ${run.machine}`}>
                Diffs are not synced. Read it on that machine, or in its branch once that is pushed.
              </Notice>
              {evidence && <Changeset run={run} evidence={evidence} />}
            </>
          )
          : run
          ? (
            <Loaded query={{ ...patches, data: diff }}>
              {() => <FileDiffs state={state} taskNumber={task.number} feedback={feedback} />}
            </Loaded>
          )
          : <Notice tone="muted" title="No diff">This task has had no run.</Notice>}
      </div>
    </div>
  );
}

function toggleLayout(): void {
  layout.value = layout.value === "split" ? "unified" : "split";
}

function useReviewKeys(state: ReviewState, verdictKeys: Record<string, () => void>): void {
  const startsChange = ({ kind }: DiffLine, previous?: DiffLine): boolean =>
    kind !== "context" && (previous?.kind ?? "context") === "context";
  useKeys({
    ...verdictKeys,
    "j": () => state.moveCursor(1),
    "k": () => state.moveCursor(-1),
    "Shift+J": () => state.extendSelection(1),
    "Shift+K": () => state.extendSelection(-1),
    ".": () => state.moveCursor(1, startsChange),
    ",": () => state.moveCursor(-1, startsChange),
    "n": () => state.moveToFile(1),
    "p": () => state.moveToFile(-1),
    "c": () => state.startComment(),
    "e": () => state.currentFile && state.expandContext(state.currentFile),
    "u": toggleLayout,
    "v": () => {
      const file = state.currentFile;
      if (!file) return;
      state.toggleViewed(file);
      state.cursor.value = { path: file.patch.path };
      if (state.isViewed(file)) state.moveToFile(1);
    },
  }, { overridesGlobalKeys: true });
}

function DiffSummary({ state, isLive }: { state: ReviewState; isLive: boolean }): VNode {
  const files = state.files.value;
  const sumLines = (kind: "added" | "deleted"): number => files.reduce((sum, { patch }) => sum + patch[kind], 0);
  const commentCount = state.listWrittenComments().length;
  return (
    <div class="inline wrap grow">
      <span class="cell">
        {files.filter((file) => state.isViewed(file)).length} of {formatCount(files.length, "file")} viewed
      </span>
      <LineCounts added={sumLines("added")} deleted={sumLines("deleted")} />
      {isLive && <Badge tone="accent" title="The run is open, and this diff follows its files">Live diff</Badge>}
      {commentCount > 0 && <Badge tone="warning">{formatCount(commentCount, "unsent comment")}</Badge>}
    </div>
  );
}

function FileDiffs(props: Pick<Parameters<typeof FileDiff>[0], "state" | "taskNumber" | "feedback">): VNode {
  const files = props.state.files.value;
  let lineCount = 0;
  return (
    <>
      <UnanchoredComments state={props.state} />
      {files.length === 0 && <Notice tone="muted" title="No file has changed" />}
      {files.map((file) => {
        const isEager = lineCount < EAGER_LINE_COUNT;
        lineCount += file.lines.length;
        return <FileDiff key={file.patch.path} {...props} file={file} layout={layout.value} isEager={isEager} />;
      })}
    </>
  );
}

/** The unsent comments on files that are no longer in the diff. */
function UnanchoredComments({ state }: { state: ReviewState }): VNode {
  const comments = state.comments.value.filter(({ path }) => !state.findFile(path));
  return (
    <>{comments.map((comment) => <DraftCommentCard key={comment.id} state={state} comment={comment} hasQuote />)}</>
  );
}

function ReviewPanel(
  { review: { task, run, evidence, events, flags, flag_definitions }, hasDiff }: Pick<ReviewViewProps, "review"> & {
    hasDiff: boolean;
  },
): VNode {
  const checks = run && evidence && (
    <Section title="Checks">
      <EvidenceSummary evidence={evidence} status={run.status} isCompact />
    </Section>
  );
  return (
    <aside class="review-panel stack" aria-label="Evidence" tabIndex={0}>
      {task.review === "approved" && task.merge_status && task.merge_status !== "merged" && (
        <Notice tone="good" title="Approved, and not merged yet">
          <a class="link" href={buildSectionLink(task.project_id, "reviews")}>See the merge queue</a>
        </Notice>
      )}
      {flags.length > 0 && (
        <Section title="Review flags">
          <div class="inline wrap">
            <ReviewFlagBadges flags={flags} definitions={flag_definitions} />
          </div>
        </Section>
      )}
      {evidence?.override_reason && checks}
      {evidence && <ProofSections evidence={evidence} />}
      {!evidence?.criteria && task.acceptance_criteria && (
        <Section title="Acceptance criteria">
          <Markdown text={task.acceptance_criteria} />
        </Section>
      )}
      {!evidence?.override_reason && checks}
      {run && hasDiff && <ChangeCallers key={run.id + run.status} run={run} />}
      {task.description && (
        <Section title="Task">
          <Markdown text={task.description} />
        </Section>
      )}
      {run?.summary && (
        <Section title={`Note from ${run.actor_name}`}>
          <Markdown text={run.summary} />
        </Section>
      )}
      {events.length > 0 && (
        <Section title="Reviews and merges">
          <History events={events} />
        </Section>
      )}
    </aside>
  );
}
