import assert from "node:assert/strict";
import * as fc from "fast-check";
import { LANGUAGES } from "../languages/catalog.ts";
import { loadLanguage } from "../languages/parsers.ts";

/** Fragments of all languages, which combine into valid code, errors, comments, long tokens and wide characters. */
const SOURCE_FRAGMENTS = [
  "<?php ",
  "package a\n",
  "import a.b;\n",
  "class A { int f(int a) { return g(a.b, 1); } }\n",
  "class B extends C { async m(x) { this.y = `a${x}`; } }\n",
  "func (p *P) M(a, b int) error { x := p.f[0]; return nil }\n",
  "def f(a, b=1):\n    return [x.y for x in a]\n",
  "def g(a)\n  a.each { |b| puts b }\nend\n",
  "fn f<T>(a: &T) -> u8 { m!(a); a::b(1) }\n",
  "function f($a) { return $a->b(1); }\n",
  "const a = <A b={c}>d</A>;\n",
  "/* größe 😀 */",
  "// note\n",
  "# note\n",
  `"${"long ".repeat(80)}"`,
  " ".repeat(300),
  "(",
  "}",
  "\r\n",
];

function serializeWithCursor(cursor, siblings = []) {
  const { nodeType, currentFieldName, startIndex, endIndex } = cursor;
  const children = [];
  if (cursor.gotoFirstChild()) {
    do if (cursor.nodeIsNamed) serializeWithCursor(cursor, children); while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }
  siblings.push([nodeType, currentFieldName ?? "", startIndex, endIndex, children]);
  return children;
}

function serializeCopiedChildren(node) {
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) {
    children.push([child.type, child.field, child.start, child.end, serializeCopiedChildren(child)]);
  }
  return children;
}

for (const language of Object.keys(LANGUAGES)) {
  Deno.test(`a ${language} tree copied from memory equals the cursor's tree`, async () => {
    const { parser, copier } = await loadLanguage(language);
    const assertTreesEqual = (text) => {
      const tree = parser.parse(text);
      const cursor = tree.walk();
      assert.deepEqual(serializeCopiedChildren(copier.copy(tree, text)), serializeWithCursor(cursor));
      cursor.delete();
      tree.delete();
    };
    ["", ...SOURCE_FRAGMENTS].forEach(assertTreesEqual);
    const texts = fc.array(fc.constantFrom(...SOURCE_FRAGMENTS), { maxLength: 8 }).map((fragments) =>
      fragments.join("")
    );
    await fc.assert(fc.property(texts, assertTreesEqual), { seed: 4, numRuns: 25 });
  });
}
