import assert from "node:assert/strict";
import { join } from "node:path";
import { listSourceFiles } from "../../tasks/support/files.ts";
import { ROOT } from "../../tasks/support/project.ts";
import { findViolations } from "./rules.ts";

Deno.test("the source follows the architecture rules", () => {
  const paths = ["main.ts", ...["src", "ui", "tasks"].flatMap(listSourceFiles)];
  assert.ok(paths.includes("src/system/runtime.ts"));
  const sources = Object.fromEntries(paths.map((path) => [path, Deno.readTextFileSync(join(ROOT, path))]));
  assert.deepEqual(findViolations(sources), []);
});

Deno.test("each kind of violation within one file is reported once", () => {
  const invalidSources = [
    ["src/base/a.ts", 'import { b } from "../store/b.ts";', /base may not import/],
    ["src/domain/a.ts", 'import type { B } from "../code/b.ts";', /domain may not import/],
    ["src/services/task/a.ts", 'export * from "../../ops/b.ts";', /services may not import/],
    ["src/ops/fields/a.ts", 'export { b } from "../../cli/b.ts";', /ops may not import/],
    ["src/mcp/a.ts", 'await import("../http/b.ts");', /mcp may not import/],
    ["src/store/a.ts", 'type A = import("../domain/b.ts").B;', /store may not import/],
    ["src/cli/a.ts", 'import "../../tasks/b.ts";', /cli may not import/],
    ["src/checks/a.ts", 'import type { Tx } from "../store/b.ts";', /checks may not import/],
    ["src/checks/a.ts", 'import "../domain/b.ts";', /checks may not import/],
    ["src/domain/a.ts", "async function a() {}", /synchronous/],
    ["src/domain/a.ts", "const a = async () => {};", /synchronous/],
    ["src/domain/a.ts", "class A { async a() {} }", /synchronous/],
    ["src/ops/task/a.ts", "export {};", /no catalog/],
    ["src/elsewhere/a.ts", "export {};", /not listed in TIERS/],
    ["ui/a.tsx", 'import { b } from "../src/base/b.ts";', /more than types/],
    ["src/cli/a.ts", "Deno.exit(1);", /only main.ts exits/],
    ["ui/a.tsx", "let a: Map<string, any>;", /uses any/],
  ];
  for (const [path, source, expectedMessage] of invalidSources) {
    const violations = findViolations({ [path]: source });
    assert.equal(violations.length, 1, `${path}: ${source}`);
    assert.match(violations[0], expectedMessage);
  }
});

Deno.test("lower tiers, type imports in the UI, and matches in comments and strings are allowed", () => {
  const validSources = [
    [
      "src/services/a/a.ts",
      'import "../b.ts"; import "../../domain/b.ts"; import "../../code/b.ts"; import "valibot";',
    ],
    ["ui/pages/a.tsx", 'import type { B } from "../../src/ops/b.ts"; import "../b.css";'],
    ["ui/domain/a.ts", "async function a() {}"],
    ["main.ts", 'await import("./src/cli/b.ts"); Deno.exit(0);'],
    ["tasks/a.ts", "Deno.exit(2);"],
    ["src/base/a.ts", "// import '../cli/b.ts'\nconst a = 'Deno.exit(1) as any';"],
  ];
  for (const [path, source] of validSources) assert.deepEqual(findViolations({ [path]: source }), []);
});

Deno.test("a file in ops is allowed only if it is a catalog, is loaded by one, or is in framework or fields", () => {
  const violations = findViolations({
    "src/ops/catalog.ts": 'const loaders = [() => import("./task/list.ts")];',
    "src/ops/web_catalog.ts": 'const loaders = [() => import("./web/home.ts")];',
    "src/ops/task/list.ts": 'await import("./helper.ts");',
    "src/ops/task/helper.ts": "",
    "src/ops/web/home.ts": "",
    "src/ops/framework/a.ts": "",
    "src/ops/fields/a.ts": "",
  });
  assert.deepEqual(violations, ["src/ops/task/helper.ts: no catalog lists this file as an operation"]);
});

Deno.test("every import on a directory cycle is reported, at any depth and for any kind of import", () => {
  const cycles = [
    { "ui/a/a.ts": 'import "../b/b.ts";', "ui/b/other.ts": 'import type { A } from "../a/other.ts";' },
    { "tasks/a.ts": 'await import("./b/b.ts");', "tasks/b/b.ts": 'import "../other.ts";' },
    { "src/code/x/a/deep/a.ts": 'import "../../b/b.ts";', "src/code/x/b/b.ts": 'type A = import("../a/a.ts").A;' },
    {
      "ui/a/a.ts": 'import "../b/b.ts";',
      "ui/b/b.ts": 'export * from "../c/c.ts";',
      "ui/c/c.ts": 'import "../a/a.ts";',
    },
  ];
  for (const sources of cycles) {
    const violations = findViolations({ ...sources, "ui/entry/a.ts": 'import "../a/a.ts";' });
    assert.deepEqual(violations.map((message) => /^(.*?):.* on a cycle$/.exec(message)?.[1]), Object.keys(sources));
  }
});

Deno.test("a shared dependency and a cycle within one directory are not directory cycles", () => {
  const violations = findViolations({
    "ui/main.ts": 'import "./a/a.ts"; import "./b/b.ts";',
    "ui/a/a.ts": 'import "../b/b.ts"; import "./other.ts";',
    "ui/a/other.ts": 'import "./a.ts";',
  });
  assert.deepEqual(violations, []);
});
