import assert from "node:assert/strict";
import { TempTree } from "../../../../tests/support/tree.ts";
import { readHeadCommit } from "../../../system/git/commits.ts";
import { retrieveCode } from "../retrieve.ts";

function retrieveForTask(tree, title, body = "", context = {}, budget = 8192) {
  const location = {
    directory: tree.getSiblingPath("index"),
    checkout: tree.root,
    scanCache: tree.getSiblingPath("scans"),
  };
  return retrieveCode(location, { title, body }, budget, context);
}

function buildLines(count, buildLine) {
  return Array.from({ length: count }, (_, index) => `${buildLine(index)}\n`).join("");
}

function commitEdits(tree, message, ...paths) {
  for (const path of paths) Deno.writeTextFileSync(tree.getPath(path), "\n", { append: true });
  tree.git("commit", "--all", "--message", message);
}

const HANDLERS = {
  "src/first.ts": "export function send() {\n  return 1;\n}\n",
  "src/second.ts": "export function send() {\n  return 2;\n}\n",
};

Deno.test("a function longer than one chunk is delivered whole, and alone if it is clearly right", async () => {
  const others = buildLines(30, (index) => `def parse_${index}(value):\n    return value + ${index}\n`);
  const source = `def parse_duration(text):\n${buildLines(80, (index) => `    step(${index})`)}    return text`;
  using tree = TempTree.createDirectory({ "time.py": `${source}\n\n${others}`, "cli.py": "duration = 1\n" });
  const { snippets, likelyFiles } = await retrieveForTask(
    tree,
    "parse_duration drops the unit",
    "See `parse_duration`.",
  );
  assert.deepEqual([snippets.map(({ snippet }) => snippet), likelyFiles], [[source], ["time.py"]]);
});

Deno.test("a part of a very long function says which lines the function has", async () => {
  const steps = buildLines(400, (index) => index === 300 ? "    apply(jitter)" : `    perform_step(${index})`);
  using tree = TempTree.createDirectory({ "job.py": `def run():\n${steps}` });
  const { snippets } = await retrieveForTask(tree, "Too much jitter");
  assert.ok(snippets.find(({ snippet }) => snippet.includes("jitter")).reasons.includes("part of lines 1-401"));
});

Deno.test("the outline names the next likeliest functions, and repeats none that is delivered", async () => {
  const source = buildLines(20, (index) => `def retry_${index}(upload):\n    return upload\n`);
  using tree = TempTree.createDirectory({ "net.py": source });
  const { snippets, outline, usedBytes } = await retrieveForTask(tree, "Retry uploads");
  assert.deepEqual([snippets.length, outline.length], [12, 8]);
  assert.equal(new Set([...snippets, ...outline].map(({ symbol }) => symbol)).size, 20);
  for (const { symbol, line_start } of outline) assert.ok(source.split("\n")[line_start - 1].includes(`${symbol}(`));
  assert.ok(usedBytes <= 8192);
});

Deno.test("the nearest test is delivered whole, in each language's form", async (t) => {
  for (
    const [sourcePath, source, testPath, buildTest] of [
      [
        "cart.py",
        "def total(a):\n    return a\n",
        "tests/test_cart.py",
        (name) => `def test_${name}():\n    assert ${name}(1)`,
      ],
      [
        "cart.js",
        "function total(a) {}\n",
        "test/cart.test.js",
        (name) => `test("test_${name}", () => {\n  ${name}(1);\n});`,
      ],
      [
        "cart.go",
        "package a\n\nfunc total() {}\n",
        "cart_test.go",
        (name) => `func Test_${name}(t *T) {\n\t${name}()\n}`,
      ],
      ["cart.rb", "def total\nend\n", "spec/cart_spec.rb", (name) => `it "test_${name}" do\n  ${name}\nend`],
      ["src/cart.rs", "fn total() {}\n", "tests/cart.rs", (name) => `#[test]\nfn test_${name}() {\n    ${name}();\n}`],
    ]
  ) {
    await t.step(testPath, async () => {
      const tests = `${["count", "total", "clear"].map(buildTest).join("\n\n")}\n`;
      using tree = TempTree.createDirectory({
        [sourcePath]: source,
        [testPath]: tests,
        "tests/data.txt": "wrong total",
      });
      const { nearestTest } = await retrieveForTask(tree, "Wrong total", "", {
        findTestCommand: (path) => `run ${path}`,
      });
      const { path, symbol, snippet, command } = nearestTest;
      assert.deepEqual([path, symbol.toLowerCase(), snippet], [testPath, "test_total", buildTest("total")]);
      assert.equal(command, `run ${testPath}`);
    });
  }
});

Deno.test("a file that changed with the best-matching test ranks first, also after it has moved", async () => {
  using tree = TempTree.createCommittedRepository({
    ...HANDLERS,
    "tests/limits_test.ts": 'test("send stalls under throttling", () => {});\n',
    "tests/other_test.ts": 'test("other", () => {});\n',
  });
  commitEdits(tree, "Work", "src/second.ts", "tests/limits_test.ts");
  commitEdits(tree, "Work", "src/first.ts", "tests/other_test.ts");
  assert.equal((await retrieveForTask(tree, "Send stalls under throttling")).files[0], "src/second.ts");
  Deno.renameSync(tree.getPath("src"), tree.getPath("lib"));
  assert.equal((await retrieveForTask(tree, "Send stalls under throttling")).files[0], "lib/second.ts");
});

Deno.test("a bug report that mentions a test ranks source first", async () => {
  using tree = TempTree.createDirectory({
    "runner.py": "def skip(test):\n    return test.skipped\n",
    "tests/test_runner.py": "def test_skip():\n    assert skip(test).skipped\n",
  });
  assert.equal((await retrieveForTask(tree, "Crash when a test is skipped")).files[0], "runner.py");
});

Deno.test("code, outline and a truncated test together fit every budget", async () => {
  using tree = TempTree.createDirectory({
    "cart.py": buildLines(20, (index) => `def total_${index}(cart):\n    return cart\n`),
    "tests/test_cart.py": `def test_total():\n${buildLines(100, () => "    total()")}`,
  });
  for (let budget = 0; budget < 2400; budget += 97) {
    const { usedBytes, nearestTest } = await retrieveForTask(tree, "Wrong cart total", "", {}, budget);
    assert.ok(usedBytes <= budget && (nearestTest || budget < 1000), `${usedBytes} of ${budget} bytes`);
  }
});

Deno.test("consecutive parts of a very long function share one snippet", async () => {
  const steps = buildLines(
    400,
    (index) => index >= 160 && index < 240 ? `    apply(jitter, ${index})` : `    x(${index})`,
  );
  using tree = TempTree.createDirectory({ "job.py": `def run():\n${steps}` });
  const { snippets } = await retrieveForTask(tree, "Too much jitter");
  assert.ok(snippets.some(({ line_start, line_end }) => line_start <= 162 && line_end >= 241));
});

Deno.test("of equal functions, the one that a similar commit changed is the most probable", async () => {
  const buildSource = (first, second) =>
    `def north(upload):\n    return upload + ${first}\n\ndef south(upload):\n    return upload + ${second}\n`;
  using tree = TempTree.createCommittedRepository({ "net.py": buildSource(1, 2) });
  for (const [message, source] of [["Throttle less", buildSource(1, 3)], ["Retry later", buildSource(4, 3)]]) {
    tree.write({ "net.py": source });
    tree.git("commit", "--all", "--message", message);
  }
  tree.write({ "words.txt": "throttle retry" });
  for (const [title, expected] of [["Upload is throttled", "south"], ["Upload is retried", "north"]]) {
    const { snippets } = await retrieveForTask(tree, title);
    assert.equal(snippets.toSorted((a, b) => b.score - a.score)[0].symbol, expected);
  }
});

Deno.test("the file of a commit or issue that the task cites ranks first", async () => {
  using tree = TempTree.createCommittedRepository(HANDLERS);
  commitEdits(tree, "Work (#4711)", "src/second.ts");
  const hash = await readHeadCommit(tree.root);
  commitEdits(tree, "Work (#4712)", "src/first.ts");
  for (
    const [body, expected] of [
      ["", "src/first.ts"],
      [`Since ${hash.slice(0, 9)}.`, "src/second.ts"],
      ["See https://example.com/shop/pull/4711", "src/second.ts"],
    ]
  ) assert.equal((await retrieveForTask(tree, "Send stalls", body)).files[0], expected, body);
});

Deno.test("the innermost frame is found in the traces of pytest and IPython", async (t) => {
  const source = "def first():\n    pass\n\ndef second():\n    pass\n";
  using tree = TempTree.createDirectory({ "app/a.py": source, "app/b.py": source });
  for (
    const [format, header, buildFrame] of [
      ["pytest", "", (path) => `${path}:5: in run\n    pass\n`],
      ["IPython", "Traceback (most recent call last)\n", (path) => `~/${path} in run()\n      4 x\n----> 5 pass\n`],
    ]
  ) {
    await t.step(format, async () => {
      const { files, snippets } = await retrieveForTask(
        tree,
        "Crash",
        header + ["app/a.py", "app/b.py"].map(buildFrame).join(""),
      );
      assert.equal(files[0], "app/b.py");
      assert.ok(snippets.find(({ symbol }) => symbol === "second").reasons.includes("stack frame at line 5"));
    });
  }
});

Deno.test("a pasted list of versions does not select a file", async () => {
  using tree = TempTree.createDirectory({ "cart.py": "total = 1\n", "versions.py": "numpy = scipy = cftime = 1\n" });
  const { files } = await retrieveForTask(tree, "Wrong total", "numpy: 1.26.4\r\nscipy 1.13.0\r\ncftime: None");
  assert.deepEqual(files, ["cart.py"]);
});
