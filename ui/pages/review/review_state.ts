import { batch, type Signal, signal } from "@preact/signals";
import type { ReviewPatch } from "../../../src/services/review/patches.ts";
import type { DiffLine } from "../../../src/text/hunks.ts";
import { runQuery } from "../../api/client.ts";
import { showToast } from "../../components/toast.tsx";
import { createStoredSignal } from "../../lib/stored_signal.ts";
import type { DraftComment } from "./comments.ts";
import { FileModel, getSide, type Side } from "./diff/file_model.ts";
import { comparePaths } from "./file_order.ts";

/** The current file, and the lines from `anchor` to `line` on `side`. Only `path` is set on a file's header. */
export interface Cursor {
  path: string;
  side?: Side;
  anchor?: number;
  line?: number;
}

/** What a reviewer has done on the diff of one task. Viewed marks and comments are kept in the browser. */
export class ReviewState {
  readonly files = signal<FileModel[]>([]);
  readonly cursor = signal<Cursor | undefined>(undefined);
  /** The ID of the comment whose editor is open. */
  readonly editedCommentId = signal<string | undefined>(undefined);
  /** Overrides, by patch ID, the default that viewed files are collapsed. */
  readonly collapsedPatches = signal<Record<string, boolean>>({});
  /** By path, the ID of the patch that was marked as viewed. A mark expires when that patch changes. */
  readonly viewedPatchIds: Signal<Record<string, string>>;
  readonly comments: Signal<DraftComment[]>;
  #runId = "";

  constructor(taskId: string) {
    this.viewedPatchIds = createStoredSignal(`viewed.${taskId}`, {});
    this.comments = createStoredSignal<DraftComment[]>(`comments.${taskId}`, []);
  }

  /** Keeps the model of each file whose patch is unchanged, so that a live diff renders only what changed. */
  setPatches(runId: string, patches: ReviewPatch[]): void {
    this.#runId = runId;
    const modelsById = new Map(this.files.peek().map((file) => [file.patch.id, file]));
    this.files.value = patches.toSorted((a, b) => comparePaths(a.path, b.path))
      .map((patch) => modelsById.get(patch.id) ?? new FileModel(patch));
  }

  findFile(path: string | undefined): FileModel | undefined {
    return this.files.value.find(({ patch }) => patch.path === path);
  }

  /** The file that has the cursor, or else the first one. */
  get currentFile(): FileModel | undefined {
    return this.findFile(this.cursor.value?.path) ?? this.files.value[0];
  }

  isViewed({ patch }: FileModel): boolean {
    return this.viewedPatchIds.value[patch.path] === patch.id;
  }

  isCollapsed(file: FileModel): boolean {
    return this.collapsedPatches.value[file.patch.id] ?? this.isViewed(file);
  }

  setCollapsed({ patch }: FileModel, isCollapsed: boolean): void {
    this.collapsedPatches.value = { ...this.collapsedPatches.value, [patch.id]: isCollapsed };
  }

  toggleViewed(file: FileModel): void {
    const isViewed = !this.isViewed(file);
    const { [file.patch.path]: _previous, ...otherIds } = this.viewedPatchIds.value;
    batch(() => {
      this.viewedPatchIds.value = isViewed ? { ...otherIds, [file.patch.path]: file.patch.id } : otherIds;
      this.setCollapsed(file, isViewed);
    });
  }

  /** Displays the omitted lines of the gap at `gapIndex`, or of every gap if it is undefined. */
  async expandContext(file: FileModel, gapIndex?: number): Promise<void> {
    if (file.sections.every((section) => Array.isArray(section))) return;
    try {
      const fileLines = file.expansion?.fileLines ??
        (await runQuery("run file", { run_id: this.#runId, path: file.patch.path })).lines;
      const gaps = gapIndex === undefined ? "all" : [...(file.expansion?.gaps ?? []) as number[], gapIndex];
      const expanded = new FileModel(file.patch, { fileLines, gaps });
      this.files.value = this.files.value.map((other) => other === file ? expanded : other);
    } catch (error) {
      showToast(error as Error);
    }
  }

  /** If `extendsRange` is true and the cursor is in the same file, the selection keeps its side and its anchor. */
  selectLine({ patch: { path } }: FileModel, line: DiffLine, extendsRange = false): void {
    const cursor = this.cursor.value;
    const number = extendsRange && cursor?.path === path && cursor.side && line[cursor.side];
    const side = getSide(line);
    this.cursor.value = number ? { ...cursor, line: number } : { path, side, anchor: line[side], line: line[side] };
  }

  /** Moves to the nearest line in the direction `step` that `accepts`, passing over collapsed files. */
  moveCursor(step: 1 | -1, accepts: (line: DiffLine, previous?: DiffLine) => boolean = () => true): void {
    const files = this.files.value;
    for (let index = files.indexOf(this.currentFile!); files[index]; index += step) {
      const line = !this.isCollapsed(files[index]) && this.#findNextLine(files[index], step, accepts);
      if (line) return this.selectLine(files[index], line);
    }
  }

  extendSelection(step: 1 | -1): void {
    const [file, side] = [this.currentFile, this.cursor.value?.side];
    if (!file || !side) return this.moveCursor(step);
    const line = this.#findNextLine(file, step, (line) => !!line[side]);
    if (line) this.selectLine(file, line, true);
  }

  moveToFile(step: 1 | -1): void {
    const files = this.files.value;
    const file = this.cursor.value ? files[files.indexOf(this.currentFile!) + step] : files[0];
    if (file) this.cursor.value = { path: file.patch.path };
  }

  /** Opens the editor of the comment on the selected lines, and creates that comment if there is none. */
  startComment(): void {
    if (!this.cursor.value?.side) this.moveCursor(1, ({ kind }) => kind !== "context");
    const { path, side, anchor = 0, line: last = 0 } = this.cursor.value ?? {};
    const file = this.findFile(path);
    if (!file || !side) return;
    const [line, end_line] = [Math.min(anchor, last), Math.max(anchor, last)];
    const location = { path: file.patch.path, patchId: file.patch.id, side, line, end_line };
    const comments = this.listWrittenComments();
    const existing = comments.find((comment) =>
      Object.entries(location).every(([name, value]) => comment[name as keyof typeof location] === value)
    );
    const lines = file.listLines(side, line, end_line).map(({ text }) => text);
    const comment = existing ?? { ...location, id: crypto.randomUUID(), body: "", lines };
    batch(() => {
      this.comments.value = existing ? comments : [...comments, comment];
      this.editedCommentId.value = comment.id;
    });
  }

  listWrittenComments(): DraftComment[] {
    return this.comments.value.filter(({ body }) => body.trim());
  }

  setCommentBody(id: string, body: string): void {
    this.comments.value = this.comments.value.map((comment) => comment.id === id ? { ...comment, body } : comment);
  }

  removeComments(removed: DraftComment[]): void {
    this.comments.value = this.comments.value.filter(({ id }) => !removed.some((comment) => comment.id === id));
  }

  /** Closes the editor, removes an empty comment, and returns the focus to the cursor. */
  finishComment(): void {
    batch(() => {
      this.comments.value = this.listWrittenComments();
      this.editedCommentId.value = undefined;
      this.cursor.value &&= { ...this.cursor.value };
    });
  }

  #findNextLine(
    { patch, lines }: FileModel,
    step: 1 | -1,
    accepts: (line: DiffLine, previous?: DiffLine) => boolean,
  ): DiffLine | undefined {
    const { path, side, line: number } = this.cursor.value ?? {};
    const cursorIndex = side ? lines.findIndex((line) => line[side] === number) : -1;
    const edgeIndex = step > 0 ? -1 : lines.length;
    for (let index = (path === patch.path ? cursorIndex : edgeIndex) + step; lines[index]; index += step) {
      if (accepts(lines[index], lines[index - 1])) return lines[index];
    }
  }
}
