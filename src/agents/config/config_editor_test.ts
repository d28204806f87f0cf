import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applySplice } from "./config_editor.ts";
import { JsonEditor } from "./json_editor.ts";
import { TomlEditor } from "./toml_editor.ts";

const PATH = ["servers", "istok"];
const ENTRY = { command: '/opt/o\'dd "path"\\\x7f\n/istok', args: ["mcp", "é"] };

/** Adds, updates and removes the entry, asserting that each step preserves other values. Returns the final text. */
function assertRoundTrip(EditorClass, original) {
  const editor = new EditorClass("file", original);
  const before = editor.get([]) ?? {};
  const addEntry = (istok) => ({ ...before, servers: { ...before.servers, istok } });
  editor.set(PATH, { command: "old" });
  editor.set([...PATH, "command"], ENTRY.command);
  editor.set([...PATH, "args"], ENTRY.args);
  assert.deepEqual(editor.get([]), addEntry(ENTRY));
  assert.equal(editor.reversePatch.reduce(applySplice, editor.text), original);
  if (original.includes("\r\n")) assert.doesNotMatch(editor.text, /(?<!\r)\n/);
  editor.remove(PATH);
  assert.deepEqual({ servers: {}, ...editor.get([]) }, { ...before, servers: before.servers ?? {} });
  return editor.text;
}

Deno.test("JSON edits preserve all other values and comments in any formatting", async () => {
  const trivia = fc.constantFrom("", " ", "\n", "\n\t", " /* a, } */ ", " // b, }\n", "\n\n  // c\n  ");
  const objectArbitrary = (members) =>
    fc.tuple(fc.tuple(...members.map((member) => fc.tuple(trivia, member, trivia))), fc.boolean(), trivia).map((
      [parts, comma, last],
    ) => `{${parts.map((part) => part.join("")).join(",")}${comma && parts.length > 0 ? "," : ""}${last}}`);
  const otherMembers = fc.subarray(['"a": {"env": [1, 2]}', '"b":"}"']).map((texts) =>
    texts.map((text) => fc.constant(text))
  );
  const servers = otherMembers.chain(objectArbitrary).map((text) => `"servers": ${text}`);
  const root = fc.tuple(otherMembers, fc.boolean(), fc.nat(2)).chain(([members, hasServers, index]) =>
    objectArbitrary(hasServers ? members.toSpliced(index, 0, servers) : members)
  );
  const file = fc.tuple(fc.constantFrom("", "\uFEFF"), trivia, root, trivia, fc.constantFrom("\n", "\r\n"));
  await fc.assert(
    fc.property(file, ([bom, head, body, tail, lineEnding]) => {
      const text = (bom + head + body + tail).replaceAll("\n", lineEnding);
      const extractComments = (source) => source.match(/\/[/*] \w/g);
      assert.deepEqual(extractComments(assertRoundTrip(JsonEditor, text)), extractComments(text));
    }),
    { seed: 5, numRuns: 400 },
  );
});

Deno.test("adding and then removing an entry restores the original text", () => {
  const json = [
    '{\n\t"servers": {\n\t\t"a": 1 // mine\n\t}\n}\n',
    '{"servers":{"a":1},"b":2}',
    '{\n  "a": 1,\n}',
    "{}",
  ];
  for (const text of json) assert.equal(assertRoundTrip(JsonEditor, text), text);
  const toml = [
    '\uFEFF# mine\r\nmodel = "x"\r\n\r\n[servers.a]\r\ncommand = "a" # why\r\n',
    'servers.a.command = "a"\n[b]\ntext = """\n[servers.istok]\n"""\n',
    'servers = { a = { command = "a" } }\n',
    "servers = {}",
  ];
  for (const text of toml) assert.equal(assertRoundTrip(TomlEditor, text), text);
  for (const text of ["", "\uFEFF", "// only a comment", '{"servers": null}']) assertRoundTrip(JsonEditor, text);
  for (const text of ["", "\uFEFF", "# only a comment"]) assertRoundTrip(TomlEditor, text);
});

Deno.test("a TOML entry can be edited and removed in table, dotted-key and inline syntax", () => {
  for (
    const text of [
      '[servers."istok"]\ncommand = "old"\n\n[b]\nc = 1\n\n[servers.istok.env]\nA = "1"\n',
      '[servers]\nistok.command = "old"\nistok.env.A = "1"\n[b]\nc = 1\n',
      '[servers]\nistok = { command = "old", env = { A = "1" } }\n[b]\nc = 1\n',
    ]
  ) {
    const editor = new TomlEditor("file", text);
    editor.set([...PATH, "args"], ["mcp"]);
    assert.deepEqual(editor.get(PATH), { command: "old", args: ["mcp"], env: { A: "1" } });
    editor.remove(PATH);
    assert.deepEqual({ servers: {}, ...editor.get([]) }, { servers: {}, b: { c: 1 } });
  }
});
