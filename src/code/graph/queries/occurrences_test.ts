import assert from "node:assert/strict";
import { assertCallers, buildGraph, UNLIMITED_PAGE } from "../../../../tests/support/graph.ts";
import { findCallers } from "./callers.ts";
import { findImpact } from "./impact.ts";
import { findNeighbors } from "./neighbors.ts";
import { findPathsBetween } from "./paths_between.ts";

const formatSites = ({ occurrence_sites }) =>
  occurrence_sites.map(({ path, line, reason }) => `${path}:${line} ${reason}`).sort();

Deno.test("every query lists a method that is passed as a callback through an unresolved member", async () => {
  const graph = await buildGraph({
    "mail.py": "class Sender:\n  pass\nclass SmtpSender(Sender):\n  def deliver(self, letter):\n    return letter",
    "worker.py": `from mail import Sender
class Worker:
  def __init__(self, sender: Sender, pool):
    self.sender = sender
  def queue(self, letter):
    return self.pool.submit(self.sender.deliver, letter)
def retry():
  """Tries to
  deliver again."""`,
  });
  const results = [
    ...[findCallers, findImpact, findNeighbors].map((find) => find(graph, "SmtpSender.deliver", UNLIMITED_PAGE)),
    findPathsBetween(graph, "queue", "SmtpSender.deliver", UNLIMITED_PAGE),
  ];
  for (const result of results) assert.deepEqual(formatSites(result), ["worker.py:6 unresolved"]);
});

Deno.test("occurrences include strings, callbacks, templates and other languages, but no comment or import", async () => {
  const graph = await buildGraph({
    "money.ts": "export function formatPrice() {}\nexport function unused() {}",
    "use.ts": `import {\n  formatPrice,\n} from "./money";\n// formatPrice rounds.\nfunction direct() { formatPrice(); }
function callback() { [1].map(formatPrice); }\nfunction dynamic(it) { it["formatPrice"](); }\nconst formatPrices = 1;`,
    "other.ts": "function formatPrice() {}\nformatPrice();",
    "page.astro": `import * as all from "./money";\n<p>{all.formatPrice(1)}</p>`,
    "worker.ts": `new Worker("./money.ts");`,
    "README.md": "Call formatPrice or unused.",
  });
  assert.deepEqual(formatSites(assertCallers(graph, "money.ts:formatPrice", ["direct"])), [
    "page.astro:2 unparsed",
    "use.ts:6 reference",
    "use.ts:7 unresolved",
  ]);
  assert.deepEqual(formatSites(findImpact(graph, "money.ts", UNLIMITED_PAGE)), [
    "page.astro:1 unparsed",
    "page.astro:2 unparsed",
    "worker.ts:1 unresolved",
  ]);
  const { occurrences, occurrences_truncated } = assertCallers(graph, "unused", []);
  assert.deepEqual([occurrences, occurrences_truncated], [0, false]);
});

Deno.test("a skipped file is listed without its text, and a credentials file is not searched", async () => {
  const root = Deno.makeTempDirSync();
  try {
    for (const path of ["large.js", ".env"]) Deno.writeTextFileSync(`${root}/${path}`, "\nstart(secret);");
    const skipped = new Map([["large.js", "too_large"], [".env", "env_file"]]);
    const result = assertCallers(await buildGraph({ "a.js": "function start() {}" }, { root, skipped }), "start", []);
    assert.deepEqual([formatSites(result), result.occurrence_sites[0].text], [["large.js:2 skipped"], ""]);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
});

Deno.test("a search that reaches its file limit says so", async () => {
  const templates = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`t${index}.html`, "{{ start }}"]));
  const result = assertCallers(await buildGraph({ "a.py": "def start(): pass", ...templates }), "start", []);
  assert.deepEqual([result.occurrence_sites.length, result.occurrences_truncated], [8, true]);
});

Deno.test("a file's users are listed even if they do not import it", async () => {
  const graph = await buildGraph({
    "PriceTag.vue": "<template><p /></template>",
    "Cart.vue": "<template><price-tag /></template>",
    "pool.go": "package a\nfunc Open() {}",
    "main.go": "package a\nfunc main() { Open() }\nfunc other(pool int) {}",
  });
  assert.deepEqual(formatSites(findImpact(graph, "PriceTag.vue", UNLIMITED_PAGE)), ["Cart.vue:1 unresolved"]);
  assert.deepEqual(formatSites(findNeighbors(graph, "pool.go", UNLIMITED_PAGE)), ["main.go:2 reference"]);
  assert.deepEqual(formatSites(findImpact(graph, "pool.go", UNLIMITED_PAGE)), []);
});
