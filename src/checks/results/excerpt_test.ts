import assert from "node:assert/strict";
import * as fc from "fast-check";
import { toPlainText } from "../../system/process/plain_text.ts";
import { readFailureExcerpt, readOutputTail, shortenExcerpt } from "./excerpt.ts";
import { readSampleLog, withTempLog } from "./testdata/logs.ts";

const FILLER_OUTPUT = "request served, with no error\n".repeat(3000);
const EXPECTED_SUBSTRINGS = {
  pytest_fail: ["test_carries", "10 != 11", "test_sum.py:5"],
  unittest_fail: ["FAIL: test_carries", "10 != 11", "line 5"],
  node_tap_fail: ["carries", "10 !== 11", "sum.test.mjs:2"],
  node_spec_fail: ["carries", "10 !== 11", "sum.test.mjs:2"],
  deno_fail: ["carries", "10 !== 11", "sum_test.ts:4"],
  jest_fail: ["sum › carries", "Received:", "sum.test.js:2"],
  vitest_fail: ["sum > carries", "10 !== 11", "sum.test.mjs:2"],
  mocha_fail: ["carries", "10 !== 11", "sum.test.js:2"],
  cargo_fail: ["carries", "right: 11", "src/lib.rs:3"],
  cargo_build: ["mismatched types", "src/lib.rs:5"],
  go_fail: ["TestCarries", "sum_test.go:5: got 10, want 11"],
  go_verbose_fail: ["TestCarries", "sum_test.go:5: got 10, want 11"],
  go_panic: ["nil map", "o_test.go:3"],
  go_build: ["o_test.go:4:23: undefined: missing"],
};

Deno.test("the excerpt of a long log includes the failure, its source location and the last line", () => {
  for (const [name, substrings] of Object.entries(EXPECTED_SUBSTRINGS)) {
    const excerpt = withTempLog(
      `${FILLER_OUTPUT}${readSampleLog(name)}${FILLER_OUTPUT}the end\n`,
      (path) => readFailureExcerpt(path, 1500),
    );
    for (const substring of [...substrings, "the end"]) {
      assert.ok(excerpt.includes(substring), `${name} lacks ${substring}:\n${excerpt}`);
    }
    assert.ok(!excerpt.includes("\x1b") && !excerpt.includes("node:internal"), name);
  }
});

Deno.test("a shortened excerpt includes the failure and the last line", () => {
  for (const [name, substrings] of Object.entries(EXPECTED_SUBSTRINGS)) {
    const excerpt = shortenExcerpt(`${FILLER_OUTPUT.slice(0, 1500)}${toPlainText(readSampleLog(name))}…\nthe end`, 600);
    for (const substring of [substrings[0], "the end"]) {
      assert.ok(excerpt.includes(substring), `${name} lacks ${substring}:\n${excerpt}`);
    }
  }
});

Deno.test("the excerpt is the output tail if no failure pattern matches", () => {
  assert.equal(
    withTempLog(`${"step\n".repeat(99)}\x1b[1mlast\x1b[0m\n`, (path) => readFailureExcerpt(path, 12)),
    "step\nlast",
  );
});

Deno.test("excerpts never exceed maxBytes", async () => {
  const line = fc.constantFrom(
    "error: ошибка",
    "--- FAIL: A",
    "ok",
    "",
    "語".repeat(400),
    "it failed",
    "E   x",
    "text",
  );
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 60, size: "max" }), fc.nat(900), (lines, maxBytes) => {
      for (const readExcerpt of [readFailureExcerpt, readOutputTail]) {
        const text = withTempLog(lines.join("\n"), (path) => readExcerpt(path, maxBytes));
        assert.ok(new TextEncoder().encode(text).length <= maxBytes);
      }
    }),
    { seed: 1 },
  );
});
