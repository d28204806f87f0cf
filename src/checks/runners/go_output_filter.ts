// deno-lint-ignore-file no-control-regex
import { KIB } from "../../base/limits.ts";
import type { OutputFilter } from "../../system/process/supervise.ts";

/**
 * Makes `go test` name every test, and start each such line with FRAME_MARKER. Other `go` commands ignore it, the test
 * cache still applies, and a `-v` or `-json` in the command overrides it.
 */
export const GO_TEST_FLAG = "-test.v=test2json";
const FRAME_MARKER = "\x16";
const FRAME_LINE =
  /^(.*?)\x16(?:=== (?:RUN|CONT|NAME|PAUSE|ATTR|ARTIFACTS) +(\S*).*|--- (PASS|FAIL|SKIP): (\S+) .*|(PASS|FAIL)|(FAIL\t.*))\r?\n$/s;
const MAX_BUFFERED_LENGTH = 256 * KIB;

/** Removes the lines that GO_TEST_FLAG adds, so that the output reads as it does without the flag. */
export class GoOutputFilter implements OutputFilter {
  /** The output of the running tests, which is displayed only if they fail. */
  readonly #outputs = new Map<string, string>();
  #bufferedLength = 0;
  #currentName = "";
  #partialLine = "";
  #hasJustPassed = false;

  push(text: string): string {
    if (!this.#currentName && !this.#partialLine && !this.#hasJustPassed && !text.includes(FRAME_MARKER)) return text;
    const input = this.#partialLine + text;
    let output = "";
    let start = 0;
    for (let end; (end = input.indexOf("\n", start) + 1) > 0; start = end) {
      output += this.#filterLine(input.slice(start, end));
    }
    this.#partialLine = input.slice(start);
    const isOverLimit = this.#bufferedLength + this.#partialLine.length > MAX_BUFFERED_LENGTH;
    const isUnrelated = !this.#currentName && !this.#partialLine.includes(FRAME_MARKER);
    return output + (isOverLimit ? this.end() : isUnrelated ? this.#takePartialLine() : "");
  }

  end(): string {
    return this.#takeOutputs() + this.#takePartialLine();
  }

  #filterLine(line: string): string {
    const frame = line.includes(FRAME_MARKER) ? FRAME_LINE.exec(line) : null;
    const hadJustPassed = this.#hasJustPassed;
    this.#hasJustPassed = frame?.[5] === "PASS";
    if (!frame) {
      // The package's `ok` line repeats the coverage and this warning.
      if (hadJustPassed && line.startsWith("coverage: ")) return "";
      if (line === "testing: warning: no tests to run\n") return "";
      if (/^(?:ok {2}|FAIL)\t/.test(line)) return this.#takeOutputs() + line;
      return this.#currentName ? this.#appendOutput(this.#currentName, line) : line;
    }
    const [, precedingText, eventName, outcome, name, packageOutcome] = frame;
    const plainLine = line.replace(FRAME_MARKER, "");
    // Behind a workspace prefix, lines of other programs are interleaved, so none are buffered.
    if (precedingText.endsWith(": ")) {
      return eventName === undefined && /FAIL/.test(outcome ?? plainLine) ? plainLine : "";
    }
    const output = precedingText &&
      (this.#currentName ? this.#appendOutput(this.#currentName, `${precedingText}\n`) : precedingText);
    if (eventName !== undefined) {
      this.#currentName = eventName;
      if (eventName) this.#appendOutput(eventName, "");
      return output;
    }
    const frameText = plainLine.slice(precedingText.length);
    if (!outcome) return output + this.#takeOutputs() + (packageOutcome === "PASS" ? "" : frameText);

    const testOutput = this.#outputs.get(name) ?? "";
    this.#outputs.delete(name);
    this.#bufferedLength -= testOutput.length;
    this.#currentName = "";
    if (outcome !== "FAIL") return output;
    const parentName = [...this.#outputs.keys()].findLast((candidate) => name.startsWith(`${candidate}/`));
    const failure = frameText + testOutput;
    return output + (parentName ? this.#appendOutput(parentName, failure.replace(/^(?=.)/gm, "    ")) : failure);
  }

  #appendOutput(name: string, text: string): "" {
    this.#outputs.set(name, (this.#outputs.get(name) ?? "") + text);
    this.#bufferedLength += text.length;
    return "";
  }

  #takeOutputs(): string {
    const output = [...this.#outputs.values()].join("");
    this.#outputs.clear();
    this.#bufferedLength = 0;
    this.#currentName = "";
    return output;
  }

  #takePartialLine(): string {
    const line = this.#partialLine;
    this.#partialLine = "";
    return line;
  }
}
