import assert from "node:assert/strict";
import plugin from "./plugin.ts";

function lintSource(source, path = "a.ts") {
  return Deno.lint.runPlugin(plugin, path, source).map(({ message }) => message);
}

Deno.test("a retired word is reported once in each kind of identifier, with its standard term", () => {
  const sources = [
    "const outputFolder = 1;",
    "const OUTPUT_FOLDERS = 1;",
    "function read(folder) {}",
    "const { folder } = options;",
    "const options = { output_folder: 1 };",
    "interface HTTPFolder {}",
    "interface Options { folder: string }",
    "class Reader { #folder = 1; }",
    'import { folder } from "./b.ts";',
  ];
  for (const source of sources) assert.match(lintSource(source).join("\n"), /^.*"folders?": use directory$/, source);
});

Deno.test("a constant that starts with a superlative is reported", () => {
  assert.deepEqual(lintSource("const MOST_ROWS = 1, LONGEST_TITLE = 2, longestPrefix = 3;"), [
    "MOST_ROWS starts with MOST: use MAX_*",
    "LONGEST_TITLE starts with LONGEST: use MAX_*_LENGTH",
  ]);
});

Deno.test("a retired word is allowed in strings, in comments and inside a longer word", () => {
  assert.deepEqual(lintSource('// folder\nconst defaultIndices = "folder", trailing = 1, outstanding = 2;'), []);
});

Deno.test("a name that a package exports is allowed", () => {
  assert.deepEqual(lintSource('import { FolderInput } from "lucide-preact"; const icon = FolderInput;'), []);
});

Deno.test("a released key is allowed as a property and reported as a variable", () => {
  assert.deepEqual(lintSource("const { patience: timeout } = { patience: input.patience };"), []);
  assert.equal(lintSource("const patience = 1;").length, 1);
  assert.equal(lintSource("const { patience } = input;").length, 1);
});

Deno.test("an exported function without both a verb and a noun is reported", () => {
  const sources = [
    "export function status() {}",
    "export function get() {}",
    "export async function checksOf() {}",
    "export function settingsFile() {}",
    "export const rowCount = () => 1;",
    "export default function status() {}",
    "export function StatusBadge() {}",
  ];
  for (const source of sources) assert.match(lintSource(source).join("\n"), /^.*a verb and a noun.*$/, source);
});

Deno.test("verb-noun names, predicates, hooks, conversions and components are allowed", () => {
  for (
    const name of ["getStatus", "waitUntil", "isStale", "useQuery", "toJson", "dirname", "textField", "StatusBadge"]
  ) {
    assert.deepEqual(lintSource(`export function ${name}() {}`, "a.tsx"), []);
  }
  assert.deepEqual(lintSource("function status() {} export const rowCount = 1;"), []);
});
