import assert from "node:assert/strict";
import * as fc from "fast-check";
import { type Files, TempTree } from "../../../tests/support/tree.ts";
import { MIB } from "../../base/limits.ts";
import { withFreshIndex } from "../index/location.ts";
import { retrieveCode } from "./retrieve.ts";
import { searchCode } from "./search.ts";
import { estimateRenderedBytes } from "./snippets/snippet.ts";

function buildFillerFunctions(name: string, count: number) {
  return Array.from({ length: count }, (_, index) => `def ${name}_${index}(value):\n    return value + ${index}\n\n`)
    .join("");
}

const SHOP: Files = {
  "shop/cart.py":
    "from shop.tax import compute_tax\n\ndef total(items):\n    # Zero for an empty cart.\n    return compute_tax(sum(items))\n",
  "shop/invoice.py":
    "from shop.tax import compute_tax\n\ndef render(a, b):\n    return compute_tax(a), compute_tax(b)\n",
  "shop/tax.py": `${buildFillerFunctions("rate", 40)}def compute_tax(amount):\n    return amount * 0.2\n\n${
    buildFillerFunctions("band", 40)
  }`,
  "shop/gateway.py": 'def charge(card):\n    raise ValueError("the card was declined by its issuer")\n',
  "shop/cards.py": "def issuer_of(card):\n    # A declined card keeps its issuer.\n    return card.issuer\n",
  "shop/authentication/tokens.py": "def make(user):\n    return user.id\n",
  "shop/mail/utils.py": "def wrap(text):\n    return text\n",
  "shop/web/utils.py": "def wrap(text):\n    return [text]\n",
  "tests/test_cart.py": "def test_total():\n    assert total([]) == 0  # empty cart total\n",
  "docs/cart.md": "# Cart\n\nThe total of an empty cart is zero.\n",
  "deploy.yaml": "replicas: 3\nreadinessProbe:\n  timeoutSeconds: 1\n",
};

function getLocation(tree: TempTree) {
  return { directory: tree.getSiblingPath("index"), checkout: tree.root, scanCache: tree.getSiblingPath("scans") };
}

async function retrieveForTask(tree: TempTree, title: string, body = "", budget = 8192) {
  const { files, snippets } = await retrieveCode(getLocation(tree), { title, body }, budget);
  return { files, snippets };
}

Deno.test("the file that a task references ranks first", async (t) => {
  using tree = TempTree.createDirectory(SHOP);
  const buildTraceback = (...frames: string[]) => `Traceback (most recent call last):\n${frames.join("\n")}\nTypeError`;
  for (
    const [caseName, title, body, expected] of [
      ["a definition, not its uses", "compute_tax rounds badly", "", "shop/tax.py"],
      ["quoted error text", "Checkout fails", 'I get "the card was declined by its issuer".', "shop/gateway.py"],
      ["a path", "Wrap long text", "See web/utils.py.", "shop/web/utils.py"],
      ["a Windows path", "Wrap long text", "In C:\\app\\shop\\web\\utils.py", "shop/web/utils.py"],
      ["a dotted module", "shop.mail.utils.wrap loses text", "", "shop/mail/utils.py"],
      ["words of the path", "Authentication tokens never expire", "", "shop/authentication/tokens.py"],
      [
        "the innermost frame",
        "Crash",
        buildTraceback(
          '  File "/srv/shop/cart.py", line 5, in total',
          '  File "/srv/shop/tax.py", line 122, in compute_tax',
        ),
        "shop/tax.py",
      ],
      ["source before tests and docs", "The total of an empty cart is wrong", "", "shop/cart.py"],
      ["a test, when requested", "Add a test for the empty cart total", "", "tests/test_cart.py"],
      ["docs, when requested", "Docs: explain the total of an empty cart", "", "docs/cart.md"],
      ["configuration", "Raise the readiness probe timeout", "", "deploy.yaml"],
    ]
  ) await t.step(caseName, async () => assert.equal((await retrieveForTask(tree, title, body)).files[0], expected));
});

Deno.test("snippets include the definition and the stack frame line, with reasons", async () => {
  using tree = TempTree.createDirectory(SHOP);
  const { snippets } = await retrieveForTask(tree, "compute_tax crashes", "at band_26 (/srv/shop/tax.py:203:5)");
  const definition = snippets.find(({ symbol }) => symbol === "compute_tax")!;
  assert.deepEqual([definition.path, definition.line_start, definition.line_end], ["shop/tax.py", 121, 122]);
  assert.ok(definition.reasons.includes("defines compute_tax"));
  const frame = snippets.find(({ reasons }) => reasons.includes("stack frame at line 203"))!;
  assert.ok(frame.line_start <= 203 && 203 <= frame.line_end);
});

Deno.test("of two files with the same terms, the more exact match ranks first", async (t) => {
  const buildClassSource = (owner: string, other: string) =>
    `class ${owner}:\n    def close(self):\n        return ${other}\n\n    def open(self):\n        return 1\n`;
  for (
    const [caseName, title, weakerMatch, strongerMatch] of [
      ["a member", "Pool.close hangs", buildClassSource("Lake", "Pool"), buildClassSource("Pool", "Lake")],
      ["a word's form", "Ordering is lost", "x = ordered\n", "x = ordering\n"],
      ["punctuation", "Honour --dry-run", 'x = "dry run"\n', 'x = "--dry-run"\n'],
      ["a symbol", "Wrong key", "def name():\n    return key\n", "def key():\n    return name\n"],
    ]
  ) {
    await t.step(caseName, async () => {
      using tree = TempTree.createDirectory({ "a.py": weakerMatch, "b.py": strongerMatch });
      assert.deepEqual((await retrieveForTask(tree, title)).files, ["b.py", "a.py"]);
    });
  }
});

Deno.test("the top file boosts its imports", async () => {
  const helper = "def wait():\n    return delay\n";
  using tree = TempTree.createDirectory({
    "net/upload.py": "from used.time import wait\n\ndef upload():\n    return wait(delay)\n",
    ...{ "far/time.py": helper, "net/time.py": helper, "used/time.py": helper },
  });
  const { files, snippets } = await retrieveForTask(tree, "Upload has no delay");
  assert.deepEqual([files[0], files[1]], ["net/upload.py", "used/time.py"]);
  assert.ok(snippets.find(({ path }) => path === "used/time.py")!.reasons.includes("imported by upload.py"));
});

Deno.test("a small budget selects the passage with the terms that are rare in its file", async () => {
  const buildStepFunction = (index: number) => `def step_${index}(upload):\n    return upload\n\n`;
  const steps = Array.from({ length: 20 }, (_, index) => buildStepFunction(index)).join("");
  using tree = TempTree.createDirectory({ "a.py": `${steps}def pause():\n    return jitter\n` });
  const { snippets } = await retrieveForTask(tree, "Upload lacks jitter", "", 140);
  assert.deepEqual(snippets.map(({ symbol }) => symbol), ["pause"]);
});

Deno.test("commit history breaks ties between similar files in a subdirectory of the repository", async () => {
  const buildHandlerSource = (number: number) => `export function send() {\n  return ${number};\n}\n`;
  using tree = TempTree.createCommittedRepository({
    "app/first.ts": buildHandlerSource(1),
    "app/second.ts": buildHandlerSource(2),
  });
  const location = { ...getLocation(tree), checkout: tree.getPath("app") };
  const retrieveTopFile = async () =>
    (await retrieveCode(location, { title: "Send stalls under throttling", body: "" }, 0)).files[0];
  assert.equal(await retrieveTopFile(), "first.ts");
  tree.write({ "app/second.ts": buildHandlerSource(3) });
  tree.git("commit", "--all", "--message", "Send less under throttling");
  assert.equal(await retrieveTopFile(), "second.ts");
});

Deno.test("an error in the middle of a very long log is still read", async () => {
  using tree = TempTree.createDirectory(SHOP);
  const buildLogLines = (from: number) =>
    Array.from({ length: 20_000 }, (_, index) => `worker ${from + index} idle`).join("\n");
  const log = `${buildLogLines(0)}\nValueError: the card was declined by its issuer\n${buildLogLines(20_000)}`;
  assert.equal((await retrieveForTask(tree, "Nightly job stops", log)).files[0], "shop/gateway.py");
  for (const unit of ["a", "a/", "a.", "<!--", "`", " ", "\n", "aB", "缓"]) {
    assert.ok((await retrieveForTask(tree, "cart", unit.repeat(MIB / 4))).files.includes("shop/cart.py"), unit);
  }
});

Deno.test("retrieval reflects edits and renames within one process", async () => {
  using tree = TempTree.createDirectory({ "apple.txt": "one", "pear.txt": "two" });
  assert.deepEqual((await retrieveForTask(tree, "apple")).files, ["apple.txt"]);
  tree.write({ "pear.txt": "apple" });
  assert.deepEqual((await retrieveForTask(tree, "apple")).files.sort(), ["apple.txt", "pear.txt"]);
  Deno.renameSync(tree.getPath("apple.txt"), tree.getPath("cherry.txt"));
  assert.deepEqual((await retrieveForTask(tree, "apple")).files, ["pear.txt"]);
});

Deno.test("the result is empty if no file matches or the checkout is empty", async () => {
  using tree = TempTree.createDirectory(SHOP);
  using empty = TempTree.createDirectory({});
  assert.deepEqual(await retrieveForTask(tree, "zebra"), { files: [], snippets: [] });
  assert.deepEqual(await retrieveForTask(empty, "cart"), { files: [], snippets: [] });
});

const WORD = fc.constantFrom(
  "cart",
  "total",
  "computeTax",
  "compute_tax",
  "缓存",
  "Привет",
  "shop/tax.py:7",
  "NOT",
  '"',
);

Deno.test("retrieval and search accept arbitrary text", async () => {
  using tree = TempTree.createDirectory(SHOP);
  const text = fc.array(fc.oneof(WORD, fc.string(), fc.string({ unit: "binary" }))).map((parts) => parts.join(" "));
  await fc.assert(
    fc.asyncProperty(text, text, async (title, body) => {
      const { files, snippets } = await retrieveForTask(tree, title, body);
      const { results } = await withFreshIndex(
        getLocation(tree),
        (index) => searchCode(index, { query: title, limit: 5 }),
      );
      assert.ok(files.every((path) => path in SHOP) && results.length <= 5);
      assert.ok([...snippets, ...results].every(({ score, reasons }) => score >= 0 && reasons.length > 0));
    }),
    { seed: 4, numRuns: 150 },
  );
});

Deno.test("snippets fit the budget, do not overlap, and match their line ranges", async () => {
  using tree = TempTree.createDirectory({});
  const line = fc.oneof(
    fc.array(WORD, { maxLength: 8 }).map((words) => `  // ${words.join(" ")}`),
    fc.constantFrom("", "}", "function total() {", "class Cart {", "  computeTax() {", "const cart = 1;", "# cart"),
  );
  const file = fc.array(line, { maxLength: 150, size: "max" });
  const title = fc.array(WORD, { minLength: 1 }).map((words) => words.join(" "));
  let checkedCount = 0;
  await fc.assert(
    fc.asyncProperty(
      file,
      file,
      fc.constantFrom("\n", "\r\n"),
      title,
      fc.nat(4000),
      async (a, b, end, title, budget) => {
        const sources: Record<string, string[]> = { "a.ts": a, "b.md": b };
        tree.write({ "a.ts": `\uFEFF${a.join(end)}`, "b.md": b.join(end) + end });
        const { snippets } = await retrieveForTask(tree, title, "", budget);
        assert.ok(snippets.reduce((sum, snippet) => sum + estimateRenderedBytes(snippet), 0) <= budget);
        snippets.forEach(({ path, line_start, line_end, snippet }, index) => {
          assert.equal(snippet, sources[path].slice(line_start - 1, line_end).join("\n"));
          assert.ok(snippets[index - 1]?.path !== path || snippets[index - 1].line_end < line_start);
          checkedCount++;
        });
      },
    ),
    { seed: 4, numRuns: 60 },
  );
  assert.ok(checkedCount > 60);
});
