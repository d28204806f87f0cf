import assert from "node:assert/strict";
import * as fc from "fast-check";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { getByteLength } from "../../text/format.ts";
import { loadListedTools, ToolRegistry } from "../tools/registry.ts";
import { ResponseFormatter } from "./formatter.ts";
import { renderHintForModel } from "./hints.ts";

const core = await ToolRegistry.load({ profile: "worker", tools: "core" });
const full = await ToolRegistry.load({ profile: "worker", tools: "full" });
const PAGE_PATTERN = /resume \{\\?"page\\?":\\?"([^"\\]+)/;
const PROPERTY_OPTIONS = { seed: 5, numRuns: 25 };

const longText = fc.array(fc.tuple(fc.constantFrom("a", "é", "語", "😀", '"', "\n", "x y\n"), fc.nat(9000)), {
  maxLength: 8,
})
  .map((parts) => parts.map(([text, repeatCount]) => text.repeat(repeatCount)).join(""));

Deno.test("the default server lists exactly the operations marked as core", async () => {
  const getSortedNames = (tools) => tools.map(({ name }) => name).sort();
  assert.deepEqual(
    getSortedNames(core.listedTools),
    getSortedNames(
      (await loadListedTools({ profile: "worker", tools: "full" })).filter(({ operation }) => operation.core),
    ),
  );
});

Deno.test("commands in hints are rendered as tool calls only for listed tools", () => {
  const cases = [
    [citeCommand("task done", { task_id: 3, note: "It's fixed" }), `task_done {"task_id":"3","note":"It's fixed"}`],
    [
      citeCommand("run validate", { task_id: 3, argv: ["npm", "test"] }),
      'run_validate {"task_id":"3","argv":["npm","test"]}',
    ],
    [
      createHint`${citeCommand("task start", { next: true })}, ${citeCommand("init")}`,
      'task_start {"next":true}, project_init',
    ],
    [citeCommand("task claim", { task_id: 3 }), 'task_start {"task_id":"3"}'],
    [citeCommand("task ready"), 'task_list {"state":["ready"]}'],
    [citeCommand("knowledge show", { id: "ab12" }), 'knowledge_read {"id":"ab12"}'],
    [
      createHint`Repeat with ${citeArgument("offset", 50)}, or ${citeArgument("dir")}; not ${citeArgument("colour")}.`,
      "Repeat with offset: 50, or `dir`; not --colour.",
    ],
    [citeCommand("run abandon", { run_id: "ab12", reason: "gone" }), "`istok run abandon ab12 --reason gone`"],
    [citeCommand("task create", { title: "X", notes: "Y" }), "`istok task create --title X --notes Y`"],
    [
      citeCommand("task create", { title: "X", description_file: "-" }),
      "`istok task create --title X --description-file=-`",
    ],
    [citeCommand("task list", { help: true }), "`istok task list --help`"],
    ["`istok mcp --profile admin`, `git log --limit 3`"],
    ["User text with `istok task list` and --offset 50 is unchanged."],
  ];
  for (const [hint, expected = hint] of cases) {
    assert.equal(renderHintForModel(hint, core.getListedTool("task_list"), core), expected);
  }
  assert.equal(
    renderHintForModel(citeCommand("task claim", { task_id: 3 }), undefined, full),
    'task_claim {"task_id":"3"}',
  );
});

Deno.test("text of any length is paginated losslessly into responses under 10 KB", async () => {
  await fc.assert(
    fc.property(longText, (body) => {
      const formatter = new ResponseFormatter(core, false);
      const original = `${body}\nNext step.`;
      let received = "";
      for (let response = { text: original, limit: 10_000 }; response;) {
        const [{ text }] = formatter.toToolResult(response).content;
        assert.ok(getByteLength(text) < 10_000 && text.isWellFormed());
        if (received === "") assert.ok(text.endsWith("\nNext step."));
        received += text.split("\n[Cut here.")[0];
        response = PAGE_PATTERN.test(text) && formatter.formatPage(text.match(PAGE_PATTERN)[1]);
      }
      assert.equal(received, original);
    }),
    PROPERTY_OPTIONS,
  );
});

Deno.test("truncating a JSON claim drops retrieval results before rules", async () => {
  const formatter = new ResponseFormatter(core, true);
  const records = [{ body: "A long rule. ".repeat(600) }];
  const retrieval = Array.from({ length: 20 }, (_, rank) => ({ rank, snippet: "code();\n".repeat(100) }));
  const response = formatter.formatResult(await core.loadTool("task_start"), { snapshot: { records, retrieval } }, {});
  const { content: [{ text }], structuredContent: { snapshot, truncated } } = formatter.toToolResult(response);
  assert.ok(getByteLength(text) < 20_000);
  assert.deepEqual([snapshot.records, truncated.fields], [records, ["snapshot.retrieval"]]);
  assert.deepEqual(snapshot.retrieval, retrieval.slice(0, 12));
});

Deno.test("truncated JSON keeps its structure and can be reassembled from its pages", async () => {
  await fc.assert(
    fc.property(longText, fc.nat(3000), (description, count) => {
      const formatter = new ResponseFormatter(core, true);
      const original = { task: { number: 7, description }, events: Array.from({ length: count }, (_, id) => ({ id })) };
      const { content: [{ text }], structuredContent } = formatter.toToolResult(formatter.formatNotice("", original));
      assert.ok(getByteLength(text) < 10_000);
      assert.deepEqual(JSON.parse(text), structuredContent);
      assert.equal(structuredContent.task.number, 7);
      let received = structuredContent.truncated ? "" : text;
      for (let next = structuredContent.truncated?.whole_json; next;) {
        const page = formatter.toToolResult(formatter.formatPage(next.match(PAGE_PATTERN)[1])).structuredContent;
        received += page.text;
        next = page.next;
      }
      assert.deepEqual(JSON.parse(received), original);
    }),
    PROPERTY_OPTIONS,
  );
});
