import type { Clock } from "../../base/clock.ts";
import { formatDuration, SECOND } from "../../base/time.ts";
import type { Usage } from "../../domain/dispatch/attempts.ts";
import type { TaskProgress } from "../../services/dispatch/session.ts";
import { escapeControlCharacters, truncateToLine } from "../../text/format.ts";
import { formatAgentUsage } from "../../text/usage.ts";
import { formatDetail } from "../../views/dispatch.ts";
import { type Stream, writeText } from "./output.ts";
import { createTerminalStyle } from "./style.ts";

const MAX_TABLE_ROWS = 16;
/** Automatic wrapping is off while the table is drawn, so that each row takes one line. */
const [DISABLE_WRAP, ENABLE_WRAP] = ["\x1b[?7l", "\x1b[?7h"];

/** Prints a line for each step. A terminal gets lines for the results only, above a live table of the active tasks. */
export class DispatchProgress implements Disposable {
  readonly #activeTasks = new Map<number, TaskProgress & { startedAt: number }>();
  readonly #timer: ReturnType<typeof setInterval> | undefined;
  #usageText = "";
  #drawnLineCount = 0;

  constructor(private readonly stream: Stream, private readonly clock: Clock) {
    if (stream === Deno.stdout && stream.isTerminal() && Deno.env.get("TERM") !== "dumb") {
      this.#timer = setInterval(() => this.#draw(""), SECOND);
    }
  }

  readonly printLine = (text: string): void => this.#draw(`${escapeControlCharacters(text)}\n`);

  readonly reportTask = (progress: TaskProgress): void => {
    const { task: { number, title }, status, detail, isActive } = progress;
    if (isActive) this.#activeTasks.set(number, { ...progress, startedAt: this.clock.now() });
    else this.#activeTasks.delete(number);
    if (isActive && this.#timer !== undefined) this.#draw("");
    else this.printLine(`#${number} ${status}: ${formatDetail(detail ?? title)}`);
  };

  readonly reportUsage = (usage: Usage): void => {
    this.#usageText = formatAgentUsage(usage);
  };

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
    this.#activeTasks.clear();
    this.#draw("");
  }

  /** Replaces the table with `text`, and draws the table again below it. */
  #draw(text: string): void {
    if (this.#timer === undefined) return writeText(this.stream, text);
    const erasure = this.#drawnLineCount > 0 ? `\r\x1b[${this.#drawnLineCount}A\x1b[J` : "";
    const table = this.#renderTable();
    this.#drawnLineCount = table.split("\n").length - 1;
    writeText(this.stream, erasure + text + DISABLE_WRAP + table + ENABLE_WRAP);
  }

  #renderTable(): string {
    if (this.#activeTasks.size === 0) return "";
    const style = createTerminalStyle(this.clock);
    const rows = this.#activeTasks.values().take(MAX_TABLE_ROWS).map(({ task, status, startedAt }) => [
      String(task.number),
      style.colorize("accent", status),
      formatDuration(Math.ceil((this.clock.now() - startedAt + 1) / SECOND) * SECOND),
      escapeControlCharacters(truncateToLine(task.title)),
    ]).toArray();
    const footer = [`${this.#activeTasks.size} active`, this.#usageText, "Ctrl-C stops and keeps the work"];
    return `\n${style.renderTable(["task", "step", "time", "title"], rows)}\n${
      style.colorize("quiet", footer.filter(Boolean).join(" · "))
    }\n`;
  }
}
