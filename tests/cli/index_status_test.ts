import assert from "node:assert/strict";
import { DataPaths } from "../../src/base/data_paths.ts";
import { isBeingCompleted, tryAcquireBackgroundLock } from "../../src/code/index/deferred_parsing.ts";
import { ProjectIndex } from "../../src/code/index/project_index.ts";
import { buildIndex } from "../../src/code/index/status.ts";
import { listFiles } from "../../tasks/support/files.ts";
import { buildFunctionSource, searchPaths } from "../support/index.ts";
import { Sandbox, waitUntil } from "../support/sandbox.ts";

const FILES = {
  "src/cart.ts": buildFunctionSource("wombat"),
  "README.md": "# Shop\n",
  ".env": "A=1\n",
  ".gitignore": "*.log\n",
};

const getIndexState = async (sandbox, options = {}) => (await sandbox.runJson("index status", options)).status.state;

Deno.test("index status: ready after init, and missing in a new worktree until it is needed", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const { status } = await sandbox.runJson("index status");
  assert.deepEqual([status.state, status.files, status.symbols, status.languages], ["ready", 3, 1, {
    text: 2,
    typescript: 1,
  }]);
  assert.equal(sandbox.git(["status", "--porcelain", "--ignored"]), "");
  const cwd = sandbox.addWorktree("feature");
  assert.equal(await getIndexState(sandbox, { cwd }), "missing");
  await searchPaths(sandbox, "wombat", { cwd });
  assert.equal(await getIndexState(sandbox, { cwd }), "ready");
});

Deno.test("index status --explain reports whether a path is indexed and why", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  sandbox.write({ "debug.log": "" });
  const explainPath = async (path, options = {}) =>
    (await sandbox.runJson(["index", "status", "--explain", path], options)).explanation;
  assert.deepEqual((await sandbox.runJson("index rebuild --explain .")).explanation, await explainPath("."));
  assert.deepEqual(await explainPath("./cart.ts", { cwd: `${sandbox.repo}/src` }), {
    path: "src/cart.ts",
    indexed: true,
    reason: null,
    detail: "indexed as typescript, 1 symbol, 1 line",
  });
  const others = await Promise.all(
    [`${sandbox.repo}/.env`, "debug.log", "nothing.ts", "src/"].map((path) => explainPath(path)),
  );
  assert.deepEqual(others.map(({ reason }) => reason), ["env_file", "ignored", "not_found", null]);
  await sandbox.expectError("index status --explain ../home", "invalid_argument");
});

Deno.test("index: corruption at the start or in the middle of its files is repaired by the next search", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const dataDirectory = `${sandbox.home}/data/istok`;
  for (const offset of [0, 4096]) {
    for (const file of listFiles(dataDirectory).filter((file) => !file.startsWith("istok.db"))) {
      Deno.writeFileSync(`${dataDirectory}/${file}`, Deno.readFileSync(`${dataDirectory}/${file}`).fill(0x5a, offset));
    }
    assert.deepEqual(await searchPaths(sandbox, "wombat"), ["src/cart.ts"]);
  }
  assert.equal(await getIndexState(sandbox), "ready");
});

Deno.test("index: if it cannot be written, status reports the cause and search fails", async () => {
  await using sandbox = Sandbox.createRepository(FILES);
  sandbox.write({ "data/istok/indexes": "not a directory" }, sandbox.home);
  const { index, created } = await sandbox.runJson("init");
  assert.deepEqual([created, index.state], [true, "failed"]);
  const { status } = await sandbox.runJson("index status");
  assert.equal(status.state, "failed");
  assert.match(status.error.message, /indexes/);
  await sandbox.expectError("search wombat", "index_failed");

  Deno.removeSync(`${sandbox.home}/data/istok/indexes`);
  assert.equal((await sandbox.runJson("index rebuild")).status.state, "ready");
});

Deno.test("index: concurrent searches and rebuilds all return correct results", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  sandbox.write(
    Object.fromEntries(Array.from({ length: 60 }, (_, number) => [`${number}.ts`, buildFunctionSource(`f${number}`)])),
  );
  await Promise.all(Array.from({ length: 8 }, async (_, number) => {
    if (number % 4 === 1) assert.equal((await sandbox.runJson("index rebuild")).status.symbols, 61);
    else assert.deepEqual(await searchPaths(sandbox, "wombat"), ["src/cart.ts"]);
  }));
  assert.equal((await sandbox.runJson("index status")).status.symbols, 61);
});

Deno.test("index: a build that is large enough to use workers indexes every file", async () => {
  const padding = `// ${"some words ".repeat(8)}\n`.repeat(500);
  const files = Array.from(
    { length: 40 },
    (_, number) => [`${number}.ts`, padding + buildFunctionSource(`wombat${number}`)],
  );
  await using sandbox = Sandbox.createRepository(Object.fromEntries(files));
  const { index } = await sandbox.runJson("init");
  assert.deepEqual([index.state, index.files, index.symbols], ["ready", 40, 40]);
});

Deno.test("a graph answer says that it is partial, and a background process completes the graph", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  sandbox.write({ "src/a.ts": buildFunctionSource("aardvark"), "src/b.ts": buildFunctionSource("bandicoot") });
  const paths = new DataPaths(sandbox.database);
  const directory = paths.getIndexPath((await sandbox.runJson("project show")).project.id);
  await buildIndex({ directory, checkout: sandbox.repo, scanCache: paths.scanCache, maxEagerBytes: 0 });
  ProjectIndex.getInstance(directory).close();
  {
    using _lock = tryAcquireBackgroundLock(directory);
    assert.match(await sandbox.runText("graph callers aardvark"), /may be incomplete: the graph still lacks 1 file/);
    assert.match((await sandbox.expectError("graph callers bilby", "not_found")).message, /which is partial/);
    assert.equal(await getIndexState(sandbox), "partial");
  }
  await waitUntil(async () => await getIndexState(sandbox) === "ready");
  await waitUntil(() => !isBeingCompleted(directory));
  assert.equal((await sandbox.runJson("graph symbol bandicoot")).pending_files, 0);
});
