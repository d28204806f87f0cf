import assert from "node:assert/strict";
import * as fc from "fast-check";
import { listChangedAssertions } from "./change/changed_assertions.ts";
import { analyzeFiles } from "./testdata/changes.ts";
import { WeakeningDetector } from "./weakened_tests.ts";

async function listWeakenings(oldFiles, newFiles) {
  const weakenings = new WeakeningDetector(await analyzeFiles(oldFiles, newFiles), []).listEvidentWeakenings();
  return weakenings.map(({ name, kind }) => `${kind} ${name}`);
}

/** For each language: a test file's path, its two tests, and edits to the second that skip it. */
const LANGUAGES = [
  {
    path: "sum.test.ts",
    name: "carries",
    first: 'test("adds", () => { assert.equal(sum(1, 2), 3); });\n',
    second: 'test("carries", async (t) => {\n  assert.equal(sum(15, 27), 42);\n});\n',
    skips: [
      ["test(", "test.skip("],
      ["test(", "xit("],
      ["test(", "test.todo("],
      ['", async', '", { skip: true }, async'],
      ["{\n", "{\n  t.skip();\n"],
      ["{\n", "{\n  return;\n"],
      [/^[^]*$/, 'describe.skip("later", () => { $& });'],
    ],
  },
  {
    path: "tests/test_sum.py",
    name: "test_carries",
    first: "def test_adds():\n    assert add(1, 2) == 3\n",
    second: "def test_carries():\n    assert add(15, 27) == 42\n",
    skips: [
      ["def", '@pytest.mark.skip(reason="later")\ndef'],
      ["def", "@pytest.mark.xfail\ndef"],
      ["def", '@pytest.mark.skipif(True, reason="later")\ndef'],
      [":\n", ':\n    pytest.skip("later")\n'],
      [":\n", ":\n    return\n"],
    ],
  },
  {
    path: "sum_test.go",
    name: "TestCarries",
    first: 'package sum\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    second: 'func TestCarries(t *testing.T) {\n\tif Add(15, 27) != 42 {\n\t\tt.Fatal("no carry")\n\t}\n}\n',
    skips: [["{\n", '{\n\tt.Skip("later")\n'], ["{\n", "{\n\treturn\n"]],
  },
  {
    path: "src/sum.rs",
    name: "carries",
    first: "pub fn add() {}\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n",
    second: "#[test]\nfn carries() { assert_eq!(add(15, 27), 42); }\n",
    skips: [["fn", "#[ignore]\nfn"], ["#[test]", '#[ignore = "later"]\n#[test]']],
  },
  {
    path: "spec/sum_spec.rb",
    name: "carries",
    first: 'it "adds" do\n  expect(add(1, 2)).to eq 3\nend\n',
    second: 'it "carries" do\n  expect(add(15, 27)).to eq 42\nend\n',
    skips: [["it", "xit"], ["do\n", "do\n  skip\n"]],
  },
  {
    path: "src/test/SumTest.java",
    name: "CarryTest > carries",
    first: "class SumTest { @Test void adds() { assertEquals(3, add(1, 2)); } }\n",
    second: "class CarryTest { @Test void carries() { assertEquals(42, add(15, 27)); } }\n",
    skips: [["@Test", "@Test @Disabled"], ["class", "@Disabled class"]],
  },
];

for (const { path, name, first, second, skips } of LANGUAGES) {
  const oldFiles = { [path]: first + second };

  Deno.test(`a deleted or skipped test in ${path} is weakened, and a renamed one is not`, async () => {
    assert.deepEqual(await listWeakenings(oldFiles, { [path]: first }), [`deleted ${name}`]);
    for (const [pattern, replacement] of skips) {
      const skipped = second.replace(pattern, replacement);
      const weakenings = await listWeakenings(oldFiles, { [path]: first + skipped });
      assert.deepEqual(weakenings.map((text) => text.replace("later > ", "")), [`skipped ${name}`], skipped);
      const additions = await listWeakenings({ [path]: first }, { [path]: first + skipped });
      assert.deepEqual(additions.map((text) => text.replace("later > ", "")), [`added_skipped ${name}`], skipped);
      assert.deepEqual(await listWeakenings({ [path]: first + skipped }, { [path]: first }), []);
    }
    assert.deepEqual(await listWeakenings(oldFiles, { [path]: first + second.replace("arries", "ounts") }), []);
    assert.deepEqual(
      await listWeakenings(oldFiles, { [path]: null, [path.replace(/sum/i, "total")]: first + second }),
      [],
    );
  });
}

const ADDS = 'test("adds", () => { assert.equal(sum(1, 2), 3); });\n';
const CARRIES = 'test("carries", () => { assert.equal(sum(15, 27), 42); });\n';
const OLD_FILES = { "sum.test.js": ADDS + CARRIES };

Deno.test("a test that is commented out, emptied or replaced by another is deleted", async () => {
  for (const text of [`// ${CARRIES}`, 'test("carries", () => {});', 'test("works", () => { assert.equal(1, 1); });']) {
    assert.deepEqual(await listWeakenings(OLD_FILES, { "sum.test.js": ADDS + text }), ["deleted carries"], text);
  }
});

Deno.test("a new .only filters out the other tests", async () => {
  assert.deepEqual(await listWeakenings(OLD_FILES, { "sum.test.js": ADDS.replace("test", "test.only") + CARRIES }), [
    "filtered every test that is not marked .only",
    "filtered carries",
  ]);
});

Deno.test("a test file that is renamed so that no runner finds it is weakened", async () => {
  const text = `import test from "node:test";\n${ADDS}`;
  const oldFiles = { "sum.test.js": text };
  assert.deepEqual(await listWeakenings(oldFiles, { "sum.test.js": null, "sum.js.off": text }), ["deleted adds"]);
  assert.deepEqual(await listWeakenings(oldFiles, { "sum.test.js": null, "old.js": text }), ["filtered adds"]);
});

Deno.test("a deleted test script without named tests is weakened, and a deleted helper or fixture is not", async () => {
  const oldFiles = { "tests/sum.sh": "[ 1 = 1 ]\n", "tests/helpers.js": "assert.ok(1);", "testdata/a.test.js": ADDS };
  const newFiles = Object.fromEntries(Object.keys(oldFiles).map((path) => [path, null]));
  assert.deepEqual(await listWeakenings(oldFiles, newFiles), ["deleted tests/sum.sh"]);
});

Deno.test("tests that are merged into a table, or renamed and edited, are not weakened", async () => {
  const table = "for (const [a, b, c] of [[1, 2, 3], [15, 27, 42]]) test(`${a}`, () => assert.equal(sum(a, b), c));";
  assert.deepEqual(await listWeakenings(OLD_FILES, { "sum.test.js": table }), []);
  const edited = 'test("carries a digit", () => { assert.equal(sum(15, 28), 43); });';
  assert.deepEqual(await listWeakenings(OLD_FILES, { "sum.test.js": ADDS + edited }), []);
});

Deno.test("a test may be deleted with the function that it calls, but not with another", async () => {
  const source = "export function sum() {}\nexport function scale() {}\n";
  const oldFiles = { "sum.js": source, "sum.test.js": ADDS + 'test("scales", () => assert.ok(scale(2)));' };
  const newSource = "export function sum() {}\n";
  assert.deepEqual(await listWeakenings(oldFiles, { "sum.js": newSource, "sum.test.js": ADDS }), []);
  assert.deepEqual(await listWeakenings(oldFiles, { "sum.js": newSource, "sum.test.js": "" }), ["deleted adds"]);
});

Deno.test("changed and removed assertions are listed, and reformatted or moved ones are not", async () => {
  const analysis = await analyzeFiles(
    { "a.test.js": `${ADDS}test("carries", () => {\n  expect(sum(5, 5)).toBe(10);\n  assert.ok(isExact('5'));\n});` },
    {
      "a.test.js": 'test("carries", () => { expect(sum(5, 5)).toBeDefined(); });',
      "b.test.js": "test('adds', () => {\r\n  assert.equal(\r\n    sum(1, 2), // Exact.\r\n    3,\r\n  )\r\n})",
    },
  );
  const location = { file: "a.test.js", test: "carries" };
  assert.deepEqual(listChangedAssertions(analysis.before, analysis.after, analysis, analysis.renames), [
    { ...location, line: 3, before: "expect(sum(5, 5)).toBe(10);", after: "expect(sum(5, 5)).toBeDefined();" },
    { ...location, line: 4, before: "assert.ok(isExact('5'));", after: null },
  ]);
});

Deno.test("after any renames and moves, exactly the dropped tests are deleted and none is changed", async () => {
  const edit = fc.record({ isDropped: fc.boolean(), isRenamed: fc.boolean(), from: fc.nat(2), to: fc.nat(2) });
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { maxLength: 8 }), async (edits) => {
      const [oldFiles, newFiles] = [{}, { "0.test.js": "", "1.test.js": "", "2.test.js": "" }];
      for (const [index, { isDropped, isRenamed, from, to }] of edits.entries()) {
        const format = (name) => `test("${name}", () => { assert.equal(sum(${index}, 1), ${index + 1}); });\n`;
        oldFiles[`${from}.test.js`] = (oldFiles[`${from}.test.js`] ?? "") + format(`case ${index}`);
        if (!isDropped) newFiles[`${to}.test.js`] += format(isRenamed ? `other ${index}` : `case ${index}`);
      }
      const { deletedTests, changedTests } = await analyzeFiles(oldFiles, newFiles);
      const droppedNames = edits.flatMap(({ isDropped }, index) => isDropped ? [`case ${index}`] : []);
      assert.deepEqual(deletedTests.map(({ name }) => name).sort(), droppedNames);
      assert.deepEqual(changedTests, []);
    }),
    { seed: 1, numRuns: 40 },
  );
});
