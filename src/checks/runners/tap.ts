import { MIB } from "../../base/limits.ts";
import { copyString } from "../results/normalization.ts";
import type { ResultSet } from "../results/result_set.ts";
import type { OutputParser, ParserContext, Runner } from "./runner.ts";

const TEST_POINT = /^ *(not )?ok\b/;
const STRUCTURE_LINE = /^ *(?:1\.\.\d|# Subtest|Bail out!|\}$)/;
const SCRIPT_FILE_NAME = /^\S+\.[cm]?[jt]sx?$/;
const MAX_BUFFERED_LENGTH = 4 * MIB;

/** The Test Anything Protocol, as printed by tape, node-tap, Bats, and the `tap` reporters of Node.js and Deno. */
export const tap: Runner = {
  name: "tap",
  linePattern: /^TAP version \d+$|^1\.\.\d+$/,
  createParser: (results, context) => new TapParser(results, context),
};

/** Buffers the protocol's lines, so that the parser library is loaded only for a command that prints TAP. */
class TapParser implements OutputParser {
  isActive = false;
  readonly #documents: string[][] = [];
  #bufferedLength = 0;
  #plannedCount?: number;
  #pointCount = 0;
  #hasVersion = false;
  #isAfterFailure = false;

  constructor(readonly results: ResultSet, readonly context: ParserContext) {}

  readLine(line: string): boolean {
    if (!this.isActive) {
      this.#documents.push([]);
      this.isActive = true;
      this.#hasVersion = line.startsWith("TAP");
      this.#plannedCount = undefined;
      this.#pointCount = 0;
    }
    const point = TEST_POINT.exec(line);
    const isContinuation = this.#documents.at(-1)!.length === 0 || /^(?:#|\s|$)/.test(line);
    // A plan with no version line and no test after it is other output.
    const isComplete = this.#pointCount >= (this.#plannedCount ?? Infinity) ||
      (!this.#hasVersion && this.#pointCount === 0 && !point);
    if (isComplete && !isContinuation) return this.isActive = false;

    if (line.startsWith("# duration_ms ")) this.results.runner = "node";
    if (/^1\.\.\d/.test(line)) this.#plannedCount = parseInt(line.slice("1..".length));
    if (point) this.#isAfterFailure = point[1] !== undefined;
    if (point && !line.startsWith(" ")) this.#pointCount++;
    const isDiagnostic = this.#isAfterFailure && line.startsWith("  ");
    if (!point && !isDiagnostic && !STRUCTURE_LINE.test(line) && !line.startsWith("TAP version")) return true;
    if ((this.#bufferedLength += line.length) <= MAX_BUFFERED_LENGTH) {
      this.#documents.at(-1)!.push(copyString(line));
    } else if (point) {
      const hasDirective = / # (?:skip|todo)/i.test(line);
      this.results.addSummary({ [hasDirective ? "skipped" : point[1] ? "failed" : "passed"]: 1 });
      this.results.isPartial = true;
    }
    return true;
  }

  async finish(): Promise<void> {
    const { Parser } = await import("tap-parser");
    const { files, packageLabel } = this.context;
    for (const lines of this.#documents) {
      if (!/^TAP|^1\.\.0$/.test(lines[0]) && !lines.some((line) => TEST_POINT.test(line))) continue;
      const parser = new Parser();
      parser.on("result", ({ ok, skip, todo, name, fullname, diag }) => {
        const isFile = SCRIPT_FILE_NAME.test(name) && name === fullname;
        // Node.js reports a file without tests as a passed test.
        if (isFile && ok) return;
        const location: unknown = isFile ? name : diag?.location ?? diag?.at?.fileName ?? diag?.at?.file;
        const path = typeof location === "string" ? location.replace(/(?::\d+)+$/, "") : undefined;
        this.results.addTest({
          name: fullname,
          file: !path || path.startsWith("/") ? path : files.findPackageFile(path, packageLabel),
          status: skip || todo ? "skipped" : ok ? "passed" : "failed",
          error: [diag?.error ?? diag?.message, diag?.diff, diag?.stack].filter((part) => typeof part === "string")
            .join("\n"),
          scope: isFile ? "file" : undefined,
        });
      });
      parser.end(`${lines.join("\n")}\n`);
      this.results.addSummary({});
    }
    const hasEndedEarly = this.#plannedCount === undefined || this.#pointCount < this.#plannedCount;
    this.results.isUnfinished = this.isActive && hasEndedEarly && (this.#hasVersion || this.#pointCount > 0);
  }
}
