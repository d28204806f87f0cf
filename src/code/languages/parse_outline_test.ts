import assert from "node:assert/strict";
import * as fc from "fast-check";
import { buildGraph, UNLIMITED_PAGE } from "../../../tests/support/graph.ts";
import { findImpact } from "../graph/queries/impact.ts";
import { findNeighbors } from "../graph/queries/neighbors.ts";
import { detectLanguage, LANGUAGES } from "./catalog.ts";
import { parseOutline } from "./parse_outline.ts";
import { loadLanguage } from "./parsers.ts";

const getDefinitionNames = ({ definitions }) => definitions.map(({ name }) => name);

Deno.test("the language is detected by extension, ignoring case", () => {
  const paths = ["a.d.ts", "A.PY", "x/b.tsx", "list.h", "go", "a.go/readme", "a.constructor"];
  assert.deepEqual(paths.map(detectLanguage), ["typescript", "python", "tsx", "cpp", undefined, undefined, undefined]);
});

Deno.test("a file with syntax errors still yields its definitions", async () => {
  const outline = await parseOutline("typescript", "function before() {}\nconst = ) 1;\nfunction after() {}");
  assert.deepEqual([getDefinitionNames(outline), outline.problem], [["before", "after"], "syntax_errors"]);
});

Deno.test("a parse timeout does not affect the next file", async () => {
  assert.deepEqual(await parseOutline("python", "x = f(1)\n".repeat(5000), -1), {
    definitions: [],
    problem: "timeout",
  });
  assert.deepEqual(getDefinitionNames(await parseOutline("python", "def next(): pass")), ["next"]);
});

Deno.test("exceeding the parser's memory limit neither leaks memory nor affects the next file", async () => {
  const { memory } = (await loadLanguage("typescript")).heap;
  const sizes = new Set();
  for (let file = 0; file < 2; file++) {
    assert.equal((await parseOutline("typescript", "a<".repeat(500_000), 60_000)).problem, "parser_failed");
    sizes.add(memory.buffer.byteLength);
  }
  assert.equal(sizes.size, 1);
  assert.equal((await parseOutline("typescript", "class A {}\n".repeat(2000))).definitions.length, 2000);
});

Deno.test("deep nesting and long chains are parsed completely", async () => {
  const chain = Array.from({ length: 3000 }, (_, index) => `const v${index + 1} = v${index};`).join("\n");
  const bodies = [
    `a${".b()".repeat(5000)}`,
    "{".repeat(5000) + "}".repeat(5000),
    `a${" || b".repeat(5000)}`,
    `${chain} v3000();`,
  ];
  for (const body of bodies) {
    const outline = await parseOutline("javascript", `function first() { ${body} }\nfunction last() {}`, 60_000);
    assert.deepEqual([getDefinitionNames(outline), outline.problem], [["first", "last"], undefined]);
  }
});

Deno.test("arbitrary text yields well-formed definitions and a queryable graph", async () => {
  const tokens = ('a b A self this super . , : ; = := => -> :: ( ) { } [ ] < > * @ "./a" class def func function fn ' +
    "import export from default const type struct impl interface extends new end require module.exports").split(" ");
  const texts = fc.array(fc.constantFrom(...tokens, "\n", "\n  ", "a()", "class A(A):", "function a() {"), {
    minLength: 10,
    maxLength: 60,
  });
  for (const [language, { extensions }] of Object.entries(LANGUAGES)) {
    const property = fc.asyncProperty(texts.map((parts) => parts.join(" ")), async (text) => {
      const { definitions } = await parseOutline(language, text);
      definitions.forEach(({ lineStart, lineEnd, parent }, index) =>
        assert.ok(lineStart >= 1 && lineStart <= lineEnd && parent < index)
      );
      const path = `a.${extensions[0]}`;
      const graph = await buildGraph({ [path]: text });
      assert.equal(findImpact(graph, path, UNLIMITED_PAGE).total, 0);
      for (const { line } of graph.getFile(path).symbols) {
        assert.ok(findNeighbors(graph, `${path}:${line}`, UNLIMITED_PAGE).candidate_count > 0);
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 20 });
  }
});
