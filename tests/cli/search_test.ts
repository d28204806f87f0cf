import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const FILES = {
  "src/a.ts": "// it's about a-b, x::y and C++\nexport const NOT = 1;\n",
  "src/config.ts": "import x from 'x';\n\n/** Reads it. */\nexport function parseConfig(text) {\n  return text;\n}\n",
  "src/parse/config_parser.ts": "// parse the config, parse every config\nexport function parse_config_file() {}\n",
  "src/main.ts": "export function main() {\n  parseConfig(a);\n  parseConfig(b);\n}\n",
  "src/net.go": 'package net\n\nfunc Dial() error {\n\treturn errors.New("Connection was refused")\n}\n',
  "src/refused/connection.go":
    "package refused\n\n// A refused connection was a connection once.\nfunc Connection() {}\n",
  "src/cache.py": "# 请修复缓存失效的问题\n\ndef greet():\n    return 'Привет, мир'\n",
  "src/pool.go": "package net\n\ntype Pool struct {\n\tIdleLimit int\n}\n\nfunc (p *Pool) Close() {}\n",
  "src/user.go": "package net\n\n// Pool.Close ends it.\nfunc Close(p *Pool) {\n\tp.IdleLimit = p.IdleLimit - 1\n}\n",
  "docs/deploy.md": "# Deploying\n\nRoll back a release with the rollback script.\n",
  "data.txt": `${"padding ".repeat(150)}needle ${"padding ".repeat(150)}\n${"short\n".repeat(50)}`,
};

Deno.test("search", async (t) => {
  await using sandbox = await Sandbox.createProject(FILES);
  const searchResults = async (...args) => (await sandbox.runJson(["search", ...args])).results;
  const searchPaths = async (...args) => [...new Set((await searchResults(...args)).map(({ path }) => path))];

  await t.step("an identifier ranks its definition first, then its uses, then similar names", async () => {
    const [first, second, third] = await searchResults("parseConfig");
    const { score, reasons, ...location } = first;
    assert.deepEqual(location, {
      path: "src/config.ts",
      line_start: 3,
      line_end: 6,
      symbol: "parseConfig",
      snippet: "/** Reads it. */\nexport function parseConfig(text) {\n  return text;\n}",
    });
    assert.equal(reasons[0], "defines parseConfig");
    assert.deepEqual([second.path, third.path], ["src/main.ts", "src/parse/config_parser.ts"]);
    assert.ok(score > second.score && second.score > third.score);
    assert.deepEqual(await searchPaths("parseZebra"), []);
  });

  await t.step("a member is found by its qualified name, and a field by its own", async () => {
    assert.equal((await searchResults("Pool.Close"))[0].symbol, "Pool.Close");
    assert.equal((await searchResults("IdleLimit"))[0].symbol, "Pool.IdleLimit");
  });

  await t.step(
    "exact matches of quoted text or a pasted message rank above files that only contain the terms",
    async () => {
      assert.equal((await searchPaths('"connection was refused"'))[0], "src/net.go");
      assert.equal((await searchPaths("Connection was refused"))[0], "src/net.go");
      assert.equal((await searchPaths("refused connection"))[0], "src/refused/connection.go");
    },
  );

  await t.step("docs are found, and a very long line is truncated around the match", async () => {
    assert.equal((await searchPaths("rolling back releases"))[0], "docs/deploy.md");
    assert.match((await searchResults("needle"))[0].snippet, /^….{50,150}needle.{200,400}…$/m);
  });

  await t.step("punctuation and operators are never an error", async () => {
    for (const query of ["a-b", "x::y", "it's", "src/a.ts", "C++", "NOT"]) {
      assert.equal((await searchPaths(query))[0], "src/a.ts", query);
    }
    for (const query of ["%", "\\", "[", '""']) assert.deepEqual(await searchPaths(query), []);
  });

  await t.step("punctuation, or a part of a word, finds the lines that contain it", async () => {
    assert.deepEqual([await searchPaths("++"), await searchPaths('"'), await searchPaths("llbac")], [["src/a.ts"], [
      "src/net.go",
    ], [
      "docs/deploy.md",
    ]]);
    const [{ path, line_start, symbol }] = await searchResults("rseConf", "--path", "src/main.ts");
    assert.deepEqual([path, line_start, symbol], ["src/main.ts", 2, "main"]);
  });

  await t.step("Chinese inside a sentence and Cyrillic in another case are found", async () => {
    assert.deepEqual(await searchPaths("缓存"), ["src/cache.py"]);
    assert.equal((await searchResults("ПРИВЕТ"))[0].symbol, "greet");
  });

  await t.step("filters and the limit narrow the results", async () => {
    assert.deepEqual(await searchPaths("config", "--path", "./src/parse/"), ["src/parse/config_parser.ts"]);
    assert.deepEqual(await searchPaths("config", "--path", "main.*", "--path", "docs"), ["src/main.ts"]);
    assert.deepEqual(await searchPaths("return", "--language", "Python", "--language", "md"), ["src/cache.py"]);
    const { results: subdirectoryResults } = await sandbox.runJson("search config --path .", {
      cwd: `${sandbox.repo}/src/parse`,
    });
    assert.deepEqual([...new Set(subdirectoryResults.map(({ path }) => path))], ["src/parse/config_parser.ts"]);
    assert.deepEqual(await searchPaths("parseConfig", "--limit", "1", "--offset", "1"), ["src/main.ts"]);
    const limited = await sandbox.runJson("search parseConfig --limit 1");
    assert.deepEqual([limited.results.length, limited.other_files[0]], [1, "src/main.ts"]);
    await sandbox.expectError("search config --language pyhton", "invalid_argument");
    await sandbox.expectError("search config --path ../elsewhere", "invalid_argument");
  });

  await t.step("text output is numbered source lines under the location and reasons", async () => {
    const text = await sandbox.runText("search Dial");
    assert.match(text, /^src\/net\.go:3-5 Dial \(defines Dial\)\n3\tfunc Dial\(\) error \{\n4\t\treturn /);
  });

  await t.step("the next search returns the edited contents of a file", async () => {
    sandbox.write({ "src/net.go": "package net\n\nfunc Listen() {}\n" });
    assert.deepEqual([await searchPaths("Dial"), await searchPaths("Listen")], [[], ["src/net.go"]]);
    sandbox.git(["mv", "src/net.go", "src/socket.go"]);
    assert.deepEqual(await searchPaths("socket"), ["src/socket.go"]);
  });
});
