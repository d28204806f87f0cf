import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toPlainText, toStyledText } from "../../../src/system/process/plain_text.ts";
import { LogLines } from "./log_lines.ts";

function createLog(...chunks) {
  const log = new LogLines();
  for (const chunk of chunks) log.append(chunk);
  return log;
}

const getRows = (log, method) => Array.from({ length: log.length }, (_, index) => log[method](index));

Deno.test("a log applies carriage returns and multi-line styles as a terminal does", () => {
  const log = createLog(
    toStyledText("10%\r50%\rdone\r\n\x1b[31mone\ntwo\x1b[0m\n\x1b]8;;https://example.com\x07link\x1b[2K"),
  );
  assert.deepEqual(getRows(log, "getPlainLine"), ["done", "one", "two", "link"]);
  assert.deepEqual(getRows(log, "getStyledLine").slice(2), ["\x1b[31mtwo\x1b[0m", "link"]);
  assert.deepEqual(log.findLines("ONE"), [0, 1]);
});

Deno.test("a log's rows and memory are bounded", () => {
  assert.deepEqual(getRows(createLog("x".repeat(9000)), "getPlainLine").map((row) => row.length), [4000, 4000, 1000]);
  const log = createLog("line\n".repeat(500_000), "last\n");
  assert.deepEqual([log.length, log.droppedCount, log.getPlainLine(log.length - 1)], [500_000, 1, "last"]);
});

Deno.test("a log's lines do not depend on chunk boundaries", async () => {
  const output = fc.array(fc.constantFrom("a", "é", "\n", "\r", "\x1b[32m", "\x1b[0m", "\x1b[K")).map((parts) =>
    parts.join("")
  );
  const property = fc.property(output, fc.nat(40), (text, splitIndex) => {
    assert.deepEqual(
      getRows(createLog(text.slice(0, splitIndex), text.slice(splitIndex)), "getStyledLine"),
      getRows(createLog(text), "getStyledLine"),
    );
  });
  await fc.assert(property, { seed: 1 });
});

Deno.test("a log's rows hold the text that `run log` prints", async () => {
  const parts = ["FAILED", " ", "\n", "\r", "\x1b[31m", "\x1b[38:2::1:2:3m", "\x1b[0m", "\x1b[K", "\x1b[1G", "\x07"];
  const property = fc.property(fc.array(fc.constantFrom(...parts), { maxLength: 30 }), (outputParts) => {
    const output = `${outputParts.join("")}\n`;
    assert.equal(`${getRows(createLog(toStyledText(output)), "getPlainLine").join("\n")}\n`, toPlainText(output));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("a match that crosses the rows of a wrapped line is found and marked in both", () => {
  const log = createLog(`${"x".repeat(3997)}needle\nneed\nle\n`);
  assert.deepEqual(log.findLines("NEEDLE"), [0]);
  assert.deepEqual([0, 1, 2].map((index) => log.findMatchBoundaries(index, "needle")), [[3997, 4003], [-3, 3], []]);
  assert.deepEqual(getRows(log, "getLineNumber"), [1, undefined, 2, 3]);
});

Deno.test("the open line of a log is replaced by the next chunk", () => {
  const log = new LogLines();
  log.append("one\n", "10%");
  log.append("", "50%");
  assert.deepEqual(getRows(log, "getPlainLine"), ["one", "50%"]);
});
