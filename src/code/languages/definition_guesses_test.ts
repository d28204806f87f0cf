import assert from "node:assert/strict";
import { estimateDefinitions } from "./definition_guesses.ts";

const describeGuesses = (language, text) =>
  estimateDefinitions(language, text.split("\n")).map(({ name, lineStart, lineEnd }) =>
    `${name} ${lineStart}-${lineEnd}`
  );

Deno.test("C: functions, macros and types are guessed, but no prototype, call or variable", () => {
  const text = [
    "int declared(void);",
    "#define MAX(a, b) \\",
    "\t(a > b ? a : b)",
    "struct pool {",
    "\tint size;",
    "};",
    "static struct pool *",
    "open_pool(int size,",
    "\t  int flags)",
    "{",
    "#ifdef DEBUG",
    "\tcheck(size);",
    "#endif",
    "out:",
    "\treturn 0;",
    "}",
    "EXPORT_SYMBOL(open_pool);",
    "static DEFINE_TABLE(table) = {",
    "};",
  ].join("\n");
  assert.deepEqual(describeGuesses("c", text), ["MAX 2-3", "pool 4-6", "open_pool 8-16"]);
});

Deno.test("other languages' definitions are guessed from keywords and indentation", () => {
  const python = "class Pool:\n    def close(self):\n        pass\n\n\ndef connect():\n    return Pool()\nconnect()";
  assert.deepEqual(describeGuesses("python", python), ["Pool 1-3", "close 2-3", "connect 6-7"]);
  assert.deepEqual(describeGuesses("go", "func (p *Pool) Close() {\n\tp.stop()\n}"), ["Close 1-3"]);
  const java = "public class Pool {\n  private int size = max(1);\n  public List<T> drain() {\n  }\n}";
  assert.deepEqual(describeGuesses("java", java), ["Pool 1-5", "drain 3-4"]);
});
