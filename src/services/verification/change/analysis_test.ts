import assert from "node:assert/strict";
import { analyzeFiles } from "../testdata/changes.ts";
import { buildBaselineReplacements } from "./baseline_files.ts";
import { classifyPath } from "./file_roles.ts";
import { hasSameTokens } from "./source_changes.ts";
import { findSourceReaders } from "./source_readers.ts";

async function buildBaseline(oldFiles, newFiles) {
  const { files, renames } = await analyzeFiles(oldFiles, newFiles);
  const replacements = buildBaselineReplacements(files, renames);
  return Object.fromEntries(
    [...replacements].map(([path, file]) => [path, file && new TextDecoder().decode(file.content)]),
  );
}

Deno.test("paths are classified by the conventions of their ecosystems", () => {
  const pathsByRole = {
    source: "src/a.ts price.txt lib/fixtures/load.js docs/site/app.js src/changes.py src/history.ts templates/a.html",
    test: "a_test.go tests/a.py src/a.spec.tsx internal/testutil/a.go src/test-utils.ts src/__mocks__/a.js tests/a.sh",
    fixture: "testdata/a.go tests/fixtures/a.py src/__snapshots__/a.ts.snap tests/expected.json fixtures/a.json",
    runner: "jest.config.js vitest.config.mts .mocharc.yml tests/conftest.py pytest.ini Makefile",
    manifest: "package.json go.mod Cargo.lock pyproject.toml requirements-dev.txt tsconfig.build.json",
    docs: "README.md docs/a.png docs/conf.py CHANGES.rst LICENSE-MIT .github/workflows/test.yml .gitignore",
  };
  for (const [role, paths] of Object.entries(pathsByRole)) {
    for (const path of paths.split(" ")) assert.equal(classifyPath(path), role, path);
  }
});

Deno.test("the baseline reverts the source and package entry points, and keeps everything else", async () => {
  const oldFiles = { "a.js": "1", "gone.js": "2", "a.test.js": "", "package.json": '{"main":"a.js"}', "README.md": "" };
  const baseline = await buildBaseline(oldFiles, {
    ...{ "a.js": "3", "gone.js": null, "new.js": "4", "a.test.js": "5", "README.md": "6" },
    "checks/sum.js": 'import test from "node:test";\ntest("adds", () => {});',
    "package.json": '{"main":"new.js","scripts":{"test":"jest"}}',
  });
  assert.deepEqual({ ...baseline, "package.json": JSON.parse(baseline["package.json"]) }, {
    ...{ "a.js": "1", "gone.js": "2", "new.js": null },
    "package.json": { main: "a.js", scripts: { test: "jest" } },
  });
});

Deno.test("tests inside a Rust or Vitest source file are spliced into its old source", async () => {
  const samples = {
    "src/lib.rs": (source, test) =>
      `fn f() { ${source} }\n\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() { ${test} }\n}\n`,
    "src/a.ts": (source, test) => `export const f = ${source};\nif (import.meta.vitest) { it("a", () => ${test}); }\n`,
  };
  for (const [path, format] of Object.entries(samples)) {
    const oldFiles = { [path]: format(1, 10) };
    assert.equal((await buildBaseline(oldFiles, { [path]: format(2, 20) }))[path].trim(), format(1, 20).trim());
    assert.deepEqual((await analyzeFiles(oldFiles, { [path]: format(1, 20) })).sourceFiles, []);
  }
});

Deno.test("the tests of a new Rust module are compiled without its source", async () => {
  const tests = "#[cfg(test)]\nmod tests {\n  #[test]\n  fn a() { super::f(); }\n}";
  const baseline = await buildBaseline({ "src/lib.rs": "" }, {
    "src/lib.rs": "mod a;",
    "src/a.rs": `fn f() {}\n${tests}`,
  });
  assert.deepEqual([baseline["src/lib.rs"].trim(), baseline["src/a.rs"].trim()], ["#[cfg(test)]\nmod a;", tests]);
});

Deno.test("a changed doctest cannot be separated from its source", async () => {
  const samples = {
    "a.py": (value) => `def f():\n    """\n    >>> f()\n    ${value}\n    """\n    return ${value}\n`,
    "a.rs": (value) => `/// \`\`\`\n/// assert_eq!(f(), ${value});\n/// \`\`\`\nfn f() -> u8 { ${value} }\n`,
  };
  for (const [path, format] of Object.entries(samples)) {
    assert.equal((await analyzeFiles({ [path]: format(1) }, { [path]: format(2) })).inseparableFiles.length, 1, path);
    const unrelatedEdit = { [path]: `${format(1)}\n${path === "a.py" ? "X = 1" : "const X: u8 = 1;"}\n` };
    assert.deepEqual((await analyzeFiles({ [path]: format(1) }, unrelatedEdit)).inseparableFiles, []);
  }
});

Deno.test("comments and formatting are no change of tokens, but Python's indentation is", async () => {
  const oldFiles = { "a.py": "for x in y:\n    a()\n    b()\n" };
  const isSame = async (text) => hasSameTokens((await analyzeFiles(oldFiles, { "a.py": text })).files[0]);
  assert.equal(await isSame('"""Docs."""\nfor x in y:  # Each.\n\ta( )\n\tb()\n'), true);
  assert.equal(await isSame("for x in y:\n    a()\nb()\n"), false);
});

Deno.test("a test that reads a changed source file is found, and one that reads its output is not", async () => {
  const findReaders = async (body, header = "") => {
    const { files, after, changedTests } = await analyzeFiles({ "sum.js": "function sum() {}" }, {
      "sum.js": "function sum() { return 1; }",
      "sum.test.js": `${header}\ntest("reads", () => {\n${body}\n});`,
    });
    return findSourceReaders(files, after, changedTests).length > 0;
  };
  assert.equal(await findReaders('assert.match(readFileSync("sum.js", "utf8"), /return/);'), true);
  assert.equal(await findReaders('const text = readFileSync(\n  new URL("./sum.js", import.meta.url),\n);'), true);
  assert.equal(await findReaders('const path = join(root, "sum.js");\nassert.ok(fs.readFileSync(path));'), true);
  assert.equal(
    await findReaders("assert.match(text, /return/);", 'const text = Deno.readTextFileSync("sum.js");'),
    true,
  );
  assert.equal(await findReaders("assert.match(sum.toString(), /return/);"), true);
  assert.equal(await findReaders('execFileSync("node", ["sum.js"]);\nassert.ok(readFileSync("out.txt"));'), false);
});
