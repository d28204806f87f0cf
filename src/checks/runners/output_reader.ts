import { KIB } from "../../base/limits.ts";
import { toPlainText } from "../../system/process/plain_text.ts";
import { copyString } from "../results/normalization.ts";
import { ResultSet, type TestNormalizer } from "../results/result_set.ts";
import { RUNNERS } from "./catalog.ts";
import type { OutputParser, ParserContext, Runner } from "./runner.ts";

/** The prefix that pnpm and Bun (`pkg test: `), Turborepo (`pkg:test: `) or concurrently (`[0] `) adds to each line. */
const PREFIX =
  /^(?:([\w@./#-]{1,100}?)[ :](?:[\w-]{1,30}:){0,2}?[\w-]{0,30}?(?:test|spec|check|e2e|unit|cov|verify|ci)[\w-]{0,30}(?::[a-z][\w-]{0,30}){0,2}:|\[\d{1,2}\]|[\w.-]{1,60}-\d +\|)(?: |$)/;
const ANY_RUNNER_LINE = new RegExp(
  `^(?:${RUNNERS.map(({ linePattern }) => linePattern.source.replace(/(^|\|)\^/g, "$1")).join("|")})`,
);
/** Finds the next line that may start a parser, which is much faster than splitting all lines. */
const CANDIDATE_LINE = new RegExp(`^(?=.{4})(?:${PREFIX.source.slice(1)})?${ANY_RUNNER_LINE.source.slice(1)}`, "gm");
const MAX_LINE_LENGTH = 16 * KIB;
const MAX_CHANNEL_COUNT = 4096;
/** Parsing millions of results fills the old heap generation with garbage long before V8 would collect it. */
const LINES_PER_GARBAGE_COLLECTION = 150_000;

/** The results that one runner printed behind one prefix. */
export interface OutputResults {
  results: ResultSet;
  packageLabel: string;
  /** The index of the last line that its parser read, among all lines that any parser read. */
  lastLineIndex: number;
}

/** The lines that have one prefix. */
interface Channel {
  parsers: Map<Runner, OutputResults & { parser: OutputParser }>;
  activeRunner?: Runner;
}

/** Splits a command's output into lines and dispatches them to the runners' parsers, in bounded memory. */
export class OutputReader {
  readonly #unprefixedChannel: Channel = { parsers: new Map() };
  readonly #channels = new Map([["", this.#unprefixedChannel]]);
  #partialLine = "";
  #lineCount = 0;
  /** The number of channels that have an active runner. */
  #activeCount = 0;

  constructor(readonly context: Omit<ParserContext, "packageLabel">, readonly normalizeTest: TestNormalizer) {}

  push(chunk: string): void {
    const end = chunk.lastIndexOf("\n");
    if (end >= 0) {
      const text = toPlainText(this.#partialLine + chunk.slice(0, end));
      this.#partialLine = "";
      this.#readLines(text);
    }
    this.#partialLine += chunk.slice(end + 1);
    // A progress bar redraws one line indefinitely, and only its last frame counts.
    if (this.#partialLine.length > 2 * MAX_LINE_LENGTH) this.#partialLine = this.#partialLine.slice(-MAX_LINE_LENGTH);
  }

  /** Returns the results in the order in which their runners first printed. */
  async finish(): Promise<OutputResults[]> {
    if (this.#partialLine) this.push("\n");
    const entries = [...this.#channels.values()].flatMap(({ parsers }) => [...parsers.values()]);
    for (const { parser } of entries) await parser.finish?.();
    return entries.filter(({ results }) => results.hasResults || results.isUnfinished);
  }

  #readLines(text: string): void {
    for (let start = 0; start <= text.length;) {
      if (this.#activeCount === 0) {
        CANDIDATE_LINE.lastIndex = start;
        start = CANDIDATE_LINE.exec(text)?.index ?? -1;
        if (start < 0) return;
      }
      const newlineIndex = text.indexOf("\n", start);
      const end = newlineIndex < 0 ? text.length : newlineIndex;
      this.#readLine(text.slice(start, Math.min(end, start + MAX_LINE_LENGTH)));
      start = end + 1;
    }
  }

  #readLine(fullLine: string): void {
    const match = fullLine.includes(":") || fullLine.includes("|") || fullLine[0] === "["
      ? PREFIX.exec(fullLine)
      : null;
    const prefix = match?.[0].trimEnd() ?? "";
    let channel = match ? this.#channels.get(prefix) : this.#unprefixedChannel;
    // While a runner is active without a prefix, a line that seems to have a new one is its own output.
    const isOwnOutput = !channel && this.#unprefixedChannel.activeRunner !== undefined;
    if (isOwnOutput) channel = this.#unprefixedChannel;
    const line = match && !isOwnOutput ? fullLine.slice(match[0].length) : fullLine;
    const packageLabel = match?.[1] ?? "";
    if (channel?.activeRunner && this.#dispatchLine(channel, channel.activeRunner, line, packageLabel)) return;
    if (!ANY_RUNNER_LINE.test(line)) return;
    if (!channel) {
      channel = this.#channels.size < MAX_CHANNEL_COUNT ? { parsers: new Map() } : this.#unprefixedChannel;
      if (channel !== this.#unprefixedChannel) this.#channels.set(copyString(prefix), channel);
    }
    for (const runner of RUNNERS) {
      if (runner.linePattern.test(line)) this.#dispatchLine(channel, runner, line, packageLabel);
    }
  }

  /** Returns false if the parser declines line. */
  #dispatchLine(channel: Channel, runner: Runner, line: string, packageLabel: string): boolean {
    let entry = channel.parsers.get(runner);
    if (!entry) {
      const results = new ResultSet(runner.name, this.normalizeTest);
      const parser = runner.createParser(results, { ...this.context, packageLabel });
      channel.parsers.set(runner, entry = { results, parser, packageLabel, lastLineIndex: 0 });
    }
    entry.lastLineIndex = this.#lineCount++;
    if (this.#lineCount % LINES_PER_GARBAGE_COLLECTION === 0) (globalThis as { gc?(): void }).gc?.();
    const isAccepted = entry.parser.readLine(line) !== false;
    this.#activeCount += Number(entry.parser.isActive === true) - Number(channel.activeRunner !== undefined);
    channel.activeRunner = entry.parser.isActive ? runner : undefined;
    return isAccepted;
  }
}
