import assert from "node:assert/strict";
import * as fc from "fast-check";
import { type LogQuery, readLog, toPlainText } from "./log.ts";

function readTempLog(content: string, query: Partial<LogQuery>) {
  const path = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(path, content);
    return readLog(path, { maxBytes: 1000, ...query });
  } finally {
    Deno.removeSync(path);
  }
}

Deno.test("tail returns the last lines that fit", () => {
  const log = "one\ntwo\nthree\n";
  assert.deepEqual(readTempLog(log, { tail: 2 }), { text: "two\nthree\n", nextByte: 14, truncated: false });
  assert.deepEqual(readTempLog(log, { tail: 3, maxBytes: 10 }), {
    text: "two\nthree\n",
    nextByte: 14,
    truncated: true,
  });
  assert.equal(readTempLog(log, { tail: 2, maxBytes: 10 }).truncated, false);
  assert.equal(readTempLog(log, { tail: 9, fromByte: 8 }).text, "three\n");
  assert.equal(readTempLog(log, { tail: 0 }).text, "");
  assert.equal(readTempLog("日本語", { tail: 1, maxBytes: 7 }).text, "本語");
  assert.deepEqual(readLog("/no/such/log", { maxBytes: 9 }), { text: "", nextByte: 0, truncated: false });
});

Deno.test("pages fit maxBytes and concatenate to the full log", async () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom("a", "é", "語", "😀") }));
  await fc.assert(
    fc.property(lines, fc.integer({ min: 4, max: 60 }), (lines, maxBytes) => {
      let joined = "";
      for (let page = { text: "", nextByte: 0, truncated: true }; page.truncated; joined += page.text) {
        page = readTempLog(lines.join("\n"), { fromByte: page.nextByte, maxBytes });
        assert.ok(new TextEncoder().encode(page.text).length <= maxBytes);
      }
      assert.equal(joined, lines.join("\n"));
    }),
    { seed: 1, numRuns: 40 },
  );
});

Deno.test("grep numbers its matches, ignores color escapes and resumes from nextByte", () => {
  const log = `${"fine\n".repeat(20_000)}\x1b[31mFAIL\x1b[0m a(\nfine\nfail b`;
  assert.equal(readTempLog(log, { grep: "^fail [ab]" }).text, "20001: FAIL a(\n20003: fail b\n");
  assert.equal(readTempLog(log, { grep: "A(" }).text, "20001: FAIL a(\n");
  assert.equal(readTempLog(log, { grep: "f", tail: 2 }).text, "20002: fine\n20003: fail b\n");
  const first = readTempLog(log, { grep: "fail", maxBytes: 20 });
  assert.ok(first.truncated);
  assert.equal(readTempLog(log, { grep: "fail", fromByte: first.nextByte }).text, "20003: fail b\n");
  assert.match(readTempLog(`${"x".repeat(200_000)}needle\nb`, { grep: "needle|b" }).text, /^1: …x{100}needle\n2: b\n$/);
});

Deno.test("a pattern with catastrophic backtracking times out", () => {
  assert.throws(() => readTempLog(`${"a".repeat(99)}!`, { grep: "^(a+)+$" }), { code: "limit_exceeded" });
});

Deno.test("toPlainText strips escapes and keeps the last state of a progress bar", () => {
  assert.equal(
    toPlainText("\x1b[1;31mred\x1b(B\x1b[m \x1b]8;;http://a\x1b\\link\x1b]8;;\x07\x00\tend"),
    "red link\tend",
  );
  assert.equal(toPlainText("10%\r50%\r100%\r\nnext\r\n1/2\x1b[2K\x1b[1G2/2"), "100%\nnext\n2/2");
});
