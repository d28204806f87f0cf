import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const formatLocations = (entries) => entries.map(({ name, path, line }) => `${path}:${line} ${name}`).sort();

Deno.test("graph callers resolves re-exports, directory imports and tsconfig paths, and counts unresolved references", async () => {
  await using sandbox = await Sandbox.createProject({
    "tsconfig.json": `\uFEFF{\r\n  // Options are shared.\r\n  "extends": "./config/base.json",\r\n}\r\n`,
    "config/base.json":
      `{ /* aliases */ "compilerOptions": { "baseUrl": "..", "paths": { "@lib/*": ["src/lib/*"] } } }`,
    "src/lib/price/total.ts": "export default function total() {}\n",
    "src/lib/price/index.ts": `export { default, default as sum } from "./total";\n`,
    "src/lib/ring_a.ts": `export * from "./ring_b";\nexport { sum as add } from "./price";\n`,
    "src/lib/ring_b.ts": `export * from "./ring_a";\n`,
    "src/folder.ts":
      `import anything from "./lib/price";\r\n\r\nexport function byFolder() {\r\n  anything();\r\n}\r\n`,
    "src/alias.ts": `import { sum as plus } from "@lib/price";\nexport const byAlias = () => plus();\n`,
    "src/cycle.ts": `import { add } from "@lib/ring_b";\nexport function byCycle() { add(); }\n`,
    "src/lost.ts": `import { total } from "./nowhere";\nexport function lost() { total(); }\n`,
  });
  const { callers, unresolved, unresolved_sites } = await sandbox.runJson("graph callers total");
  assert.deepEqual(formatLocations(callers), [
    "src/alias.ts:2 byAlias",
    "src/cycle.ts:2 byCycle",
    "src/folder.ts:4 byFolder",
  ]);
  assert.deepEqual([unresolved, formatLocations(unresolved_sites)], [1, ["src/lost.ts:2 lost"]]);
  assert.match(
    await sandbox.runText("graph callers total"),
    /src\/folder.ts\n {2}4 byFolder: anything\(\);[^]*1 unresolved reference/,
  );
});

Deno.test("two modules that define one name do not share callers", async () => {
  await using sandbox = await Sandbox.createProject({
    "a/text.py": "def tidy(): pass\n",
    "b/text.py": "def tidy(): pass\n",
    "use_a.py": "from a.text import tidy\ndef first(): tidy()\n",
    "use_b.py": "from b import text\ndef second(): text.tidy()\n",
  });
  assert.deepEqual(formatLocations((await sandbox.runJson("graph callers a/text.py:tidy")).callers), [
    "use_a.py:2 first",
  ]);
  const fromSubdirectory = await sandbox.runJson("graph callers text.py:tidy", { cwd: `${sandbox.repo}/b` });
  assert.deepEqual(formatLocations(fromSubdirectory.callers), ["use_b.py:2 second"]);

  const { ambiguous, candidates, callers } = await sandbox.runJson("graph callers tidy");
  assert.deepEqual([ambiguous, formatLocations(candidates)], [true, ["a/text.py:1 tidy", "b/text.py:1 tidy"]]);
  assert.deepEqual(callers.map(({ name, target }) => [name, target]), [["first", "a/text.py:tidy"], [
    "second",
    "b/text.py:tidy",
  ]]);
  assert.match(
    await sandbox.runText("graph callers tidy"),
    /2 definitions have this name[^]*Calls of b\/text.py:tidy:\nuse_b.py/,
  );
});

Deno.test("every graph command uses the current file contents", async () => {
  await using sandbox = await Sandbox.createProject({
    "go.mod": "module example.com/shop\n",
    "start": "#!/bin/sh\n",
    "db/db.go": "package db\n\nfunc Open() {}\n",
    "main.go": `package main\n\nimport "example.com/shop/db"\n\nfunc start() { db.Open() }\n`,
  });
  await sandbox.expectError("graph callers TestStart", "not_found");
  sandbox.write({ "main_test.go": "package main\n\nfunc TestStart() { start() }\n" });

  assert.deepEqual(formatLocations((await sandbox.runJson("graph symbol TestStart")).symbols), [
    "main_test.go:3 TestStart",
  ]);
  assert.deepEqual(formatLocations((await sandbox.runJson("graph neighbors start --direction out")).neighbors), [
    "db/db.go:3 Open",
  ]);
  const { paths } = await sandbox.runJson("graph path TestStart Open");
  assert.deepEqual(paths.map((path) => path.map(({ name }) => name)), [["TestStart", "start", "Open"]]);
  const { files, tests } = await sandbox.runJson(["graph", "impact", `${sandbox.repo}/db/db.go`]);
  assert.deepEqual([formatLocations(files), formatLocations(tests)], [["main.go:5 start"], [
    "main_test.go:3 TestStart",
  ]]);

  assert.match(
    await sandbox.runText("graph neighbors start"),
    /^function start main.go:5-5\n5 func start[^]*Called by:[^]*Calls:[^]*Nearest tests: main_test.go:3/,
  );
  assert.match(await sandbox.runText("graph path TestStart Open"), /at line 5 calls Open db\/db.go:3/);
  assert.match(await sandbox.runText("graph impact Open"), /1 test, by depth:\n2 main_test.go:3 calls start/);
  assert.deepEqual(
    await sandbox.runJson("graph neighbors start --kind call"),
    await sandbox.runJson("graph neighbors start --kind calls"),
  );
  assert.equal((await sandbox.expectError("graph neighbors start --kind cousins", "invalid_argument")).exitCode, 2);
});

Deno.test("an empty graph answer lists the unparsed and skipped files that contain the name", async () => {
  await using sandbox = await Sandbox.createProject({
    "app.js": "export function start() {}\nexport function stop() {}\n",
    "page.html": `<button onclick="start()">\n`,
    "plugin.min.js": "start();\n",
  });
  for (const command of ["callers start", "neighbors start", "impact start", "path stop start"]) {
    assert.match(
      await sandbox.runText(`graph ${command}`),
      /also appears on 2 lines:\npage.html\n {2}1 <button.*\(file not parsed\)\nplugin.min.js\n {2}1 \(file not indexed\)/,
    );
  }
});
