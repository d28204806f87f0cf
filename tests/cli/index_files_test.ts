import assert from "node:assert/strict";
import { listFiles } from "../../tasks/support/files.ts";
import { buildFunctionSource, listSkippedPaths, searchPaths } from "../support/index.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("index: ignored files are absent, bundles are skipped with a reason, and src/build is found", async () => {
  await using sandbox = Sandbox.createRepository({
    "src/build/plan.ts": buildFunctionSource("wombat"),
    "src/.gitignore": "generated/\n",
    "src/generated/plan.ts": buildFunctionSource("wombat"),
    "public/app.js": "var wombat=1;".repeat(500),
    "notes.md": "A wombat digs. ".repeat(500),
    "data.txt": "wombat\n".repeat(200_000),
    "logo.dat": "wombat\0",
    "yarn.lock": "wombat",
  });
  sandbox.write({ ".gitignore": "build/\n" });
  await sandbox.runJson("init");
  assert.deepEqual(await searchPaths(sandbox, "wombat"), ["notes.md", "src/build/plan.ts"]);
  assert.deepEqual(await listSkippedPaths(sandbox), {
    "data.txt": "too_large",
    "logo.dat": "binary",
    "public/app.js": "minified",
    "yarn.lock": "lock_file",
  });
});

Deno.test("index: .istokignore excludes tracked files, in any directory and with a BOM or CRLF", async () => {
  const paths = ["a.snap", "keep.snap", "lib/old.ts", "old.ts", "vendor/a.ts"];
  await using sandbox = await Sandbox.createProject(Object.fromEntries(paths.map((path) => [path, "// wombat\n"])));
  sandbox.write({ ".istokignore": "\ufeffvendor/\r\n\r\n*.snap\r\n!keep.snap\r\n", "lib/.istokignore": "/old.ts\n" });
  assert.deepEqual(await searchPaths(sandbox, "wombat"), ["keep.snap", "old.ts"]);
  assert.equal((await listSkippedPaths(sandbox))["vendor/a.ts"], "istokignore");
  sandbox.write({ ".istokignore": "", "lib/.istokignore": "" });
  assert.deepEqual(await searchPaths(sandbox, "wombat"), paths);
});

Deno.test("index: unusual paths and encodings are indexed with correct line numbers", async () => {
  const source = "// first\n// café\n\nexport function wombat() {}\n";
  const files = {
    "文档/模块.ts": source,
    "with space.ts": source,
    "line\nbreak.ts": source,
    "-dash [*].ts": source,
    "bom.ts": `\ufeff${source}`,
    "crlf.ts": source.replaceAll("\n", "\r\n"),
    "latin1.ts": Uint8Array.from(source, (character) => character.charCodeAt(0)),
  };
  await using sandbox = await Sandbox.createProject(files);
  const { results } = await sandbox.runJson("search wombat");
  assert.deepEqual(results.map(({ path }) => path).sort(), Object.keys(files).sort());
  for (const { snippet, line_start } of results) {
    assert.equal(snippet.split("\n")[4 - line_start], "export function wombat() {}");
  }
  assert.deepEqual((await sandbox.runJson("graph symbol wombat")).symbols.map(({ line }) => line), Array(7).fill(4));
});

Deno.test("index: symlinks are not followed, key and env files are skipped, and tokens are masked", async () => {
  const tokenBody = "q7zk".repeat(9);
  const key = ["-----BEGIN RSA", "PRIVATE KEY-----\nwombat\n-----END RSA", "PRIVATE KEY-----\n"].join(" ");
  await using sandbox = Sandbox.createRepository({
    "client.ts": `export const wombat = "ghp_${tokenBody}";\n`,
    ".env": "wombat=hunter2\n",
    "config/.env.production": "wombat=hunter2\n",
    "deploy/server": key,
    "id_ed25519": key,
  });
  sandbox.write({ "outside/a.ts": "// wombat numbat\n" }, sandbox.root);
  const links = { "file.ts": "../outside/a.ts", "folder": "../outside", "loop": "loop", "up": "." };
  for (const [path, target] of Object.entries(links)) Deno.symlinkSync(target, `${sandbox.repo}/${path}`);
  sandbox.commit("Add links");
  await sandbox.runJson("init");

  const { results } = await sandbox.runJson("search wombat");
  assert.deepEqual(results.map(({ snippet }) => snippet.trim()), ['export const wombat = "[REDACTED]";']);
  assert.deepEqual(await listSkippedPaths(sandbox), {
    ".env": "env_file",
    "config/.env.production": "env_file",
    "deploy/server": "private_key",
    "id_ed25519": "private_key",
    ...Object.fromEntries(Object.keys(links).map((path) => [path, "symlink"])),
  });
  const dataDirectory = `${sandbox.home}/data`;
  const stored = listFiles(dataDirectory).map((file) =>
    new TextDecoder().decode(Deno.readFileSync(`${dataDirectory}/${file}`))
  ).join();
  assert.match(stored, /wombat/);
  assert.doesNotMatch(stored, /q7zk|hunter|numbat/);
});

Deno.test("index: among 50,000 files only the pathological one times out, and it is reported", async () => {
  await using sandbox = Sandbox.createRepository({ "cart.go": "package cart\nfunc Wombat() {}\n" });
  for (let directory = 0; directory < 100; directory++) {
    Deno.mkdirSync(`${sandbox.repo}/${directory}`);
    for (let file = 0; file < 500; file++) {
      Deno.writeTextFileSync(`${sandbox.repo}/${directory}/${file}.go`, `package p\nfunc F${file}() {}\n`);
    }
  }
  // The lexer scans to the end of the file from each unterminated comment.
  sandbox.write({ "slow.go": "// numbat\n" + `${"/* ".repeat(20)}\n`.repeat(3000) });
  const { index } = await sandbox.runJson("init");
  assert.deepEqual([index.state, index.files, index.symbols], ["degraded", 50_002, 50_001]);
  assert.match(await sandbox.runText("index status"), /^slow\.go\tparsing timed out$/m);
  assert.deepEqual(await searchPaths(sandbox, "wombat numbat"), ["cart.go", "slow.go"]);
});
