import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Sandbox } from "../../../tests/support/sandbox.ts";
import { DataPaths } from "../../base/data_paths.ts";
import { FILE_MODE, scanCheckout } from "../../system/scan/scan.ts";
import { runCommand } from "../run_command.ts";
import { removeScratchCheckouts } from "./pool.ts";
import { acquireScratchCheckout } from "./scratch_checkout.ts";

const IGNORE = { ".gitignore": "node_modules\ndist\n.venv\n.env\n__pycache__\n" };

/** The data directory has a space in its path, as it does on macOS. */
function createFixture(files, subdirectory = "") {
  const sandbox = Sandbox.createRepository({ ...IGNORE, ...files });
  const paths = new DataPaths(`${sandbox.root}/Application Support/istok.db`);
  const checkout = sandbox.repo + subdirectory;
  const scan = (root = checkout) => scanCheckout(root, paths.scanCache, paths.internalPaths);
  return Object.assign(sandbox, {
    paths,
    scan,
    acquire: (signal) => acquireScratchCheckout(paths, checkout, signal),
    async sync(scratch, contents = {}, options = {}) {
      const replacements = new Map(
        Object.entries(contents).map((
          [path, text],
        ) => [path, text === null ? null : { mode: FILE_MODE.plain, content: new TextEncoder().encode(text) }]),
      );
      await scratch.syncToScan(await scan(), { replacements, ...options });
    },
    async runIn(scratch, script, env = {}) {
      const spec = scratch.redirectCommand({ argv: [script], shell: true, cwd: ".", env, timeout_ms: 60_000 });
      const logPath = `${sandbox.root}/${crypto.randomUUID()}.log`;
      const { exitCode, excerpt } = await runCommand(spec, { checkout: scratch.root, logPath });
      assert.equal(exitCode, 0, excerpt);
      return excerpt.trim();
    },
    runInCheckout(script) {
      const { success, stdout, stderr } = new Deno.Command("sh", { args: ["-c", script], cwd: sandbox.repo })
        .outputSync();
      assert.ok(success, new TextDecoder().decode(stderr));
      return new TextDecoder().decode(stdout);
    },
  });
}

const LIST_FILES = "find . -type f -exec cksum {} + | sort; find . | sort";

Deno.test("a scratch checkout equals each tree of a random sequence, whatever commands leave in it", async () => {
  await using fixture = createFixture({ "a/b": "1", "c": "1" });
  const edit = fc.tuple(fc.constantFrom("a/b", "a/d/e", "c", "f/g"), fc.constantFrom("1", "2", null));
  const damage = fc.constantFrom("true", "rm -rf a", "printf 3 > c", "mkdir -p c2/d", "rm -rf a; ln -s $REPO/a a");
  const listing = fixture.runInCheckout(LIST_FILES);
  await fc.assert(
    fc.asyncProperty(fc.array(edit), damage, async (edits, script) => {
      await using scratch = await fixture.acquire();
      const contents = Object.fromEntries(edits);
      await fixture.sync(scratch, contents);
      const expected = Object.entries({ ...IGNORE, "a/b": "1", "c": "1", ...contents }).filter(([, text]) => text);
      const actual = [...(await fixture.scan(scratch.root)).files.keys()];
      assert.deepEqual(actual.map((path) => [path, Deno.readTextFileSync(`${scratch.root}/${path}`)]), expected.sort());
      fixture.runInCheckout(`cd '${scratch.root}'; REPO=${fixture.repo}; ${script}`);
    }),
    { seed: 13, numRuns: 20 },
  );
  assert.equal(fixture.runInCheckout(LIST_FILES), listing);
});

Deno.test("workspace links lead to the scratch copies, and no write reaches the checkout", async () => {
  await using fixture = createFixture({ "packages/lib/index.js": "module.exports = 'new';" });
  fixture.write({
    "node_modules/plugin/index.js": "module.exports = require('lib') + require('absolute');",
    "node_modules/plugin/state.json": "{}",
    "node_modules/.cache/entry": "cached",
    "node_modules/.bin/tool": `#!/bin/sh\nexec node -p "require('plugin')" > ${fixture.repo}/dist/out.txt\n`,
    "node_modules/.package-lock.json": "{}",
    "dist/out.txt": "built",
    ".env": "A=1",
  });
  fixture.runInCheckout(`chmod +x node_modules/.bin/tool; ln -s ../packages/lib node_modules/lib
    ln -s $PWD/packages/lib node_modules/absolute; touch -t 203501010000 node_modules/plugin/state.json`);
  const listing = fixture.runInCheckout(LIST_FILES);
  await using scratch = await fixture.acquire();
  await fixture.sync(scratch, { "packages/lib/index.js": "module.exports = 'old';" }, { changedPaths: [] });
  const getInode = (root) => Deno.statSync(`${root}/node_modules/plugin/index.js`).ino;
  assert.equal(getInode(scratch.root), getInode(fixture.repo));
  const script = `tool && cat ${fixture.repo}/dist/out.txt .env && cd node_modules && mkdir .cache &&
    echo | tee .cache/entry plugin/state.json plugin/new .package-lock.json ../.env && rm -r plugin`;
  const env = { PATH: `${fixture.repo}/node_modules/.bin:${Deno.env.get("PATH")}` };
  assert.equal(await fixture.runIn(scratch, script, env), "oldold\nA=1");
  assert.deepEqual(scratch.findLeaks(), []);
  assert.equal(fixture.runInCheckout(LIST_FILES), listing);
});

for (const virtualenv of [".venv", "../outside"]) {
  Deno.test(`an editable install in ${virtualenv} loads the scratch copy, and stale bytecode is not used`, async () => {
    await using fixture = createFixture({ "src/shop.py": "VALUE = 2\n" });
    const environment = fixture.runInCheckout(`python3 -m venv --without-pip ${virtualenv}; cd ${virtualenv}
      echo ${fixture.repo}/src > $(echo lib/*/site-packages)/__editable__.shop.pth
      printf '#!%s/bin/python\\nimport shop; print(shop.VALUE)' $PWD > bin/tool; chmod +x bin/tool; pwd`).trim();
    const listing = fixture.runInCheckout(LIST_FILES);
    await using scratch = await fixture.acquire();
    for (const value of [1, 2, 1]) {
      await fixture.sync(scratch, { "src/shop.py": `VALUE = ${value}\n` });
      const script = `tool; ${environment}/bin/python -I -c 'import shop; print(shop.VALUE)'`;
      const output = await fixture.runIn(scratch, script, { PATH: `${environment}/bin:/usr/bin:/bin` });
      assert.equal(output, `${value}\n${value}`);
    }
    assert.deepEqual(scratch.findLeaks(), []);
    assert.equal(fixture.runInCheckout(LIST_FILES), listing);
  });
}

Deno.test("outputs that may be built from the change are left out, and those of other packages are kept", async () => {
  await using fixture = createFixture({
    "a/package.json": '{ "name": "a" }',
    "a/index.ts": "new",
    "b/package.json": '{ "dependencies": { "a": "*" } }',
    "c/package.json": "{}",
  });
  fixture.write({ "a/dist/index.js": "new", "a/.env": "A=1", "b/dist/index.js": "bundle", "c/dist/index.js": "" });
  await using scratch = await fixture.acquire();
  await fixture.sync(scratch, { "a/index.ts": "old" });
  assert.deepEqual(scratch.omittedOutputs, ["a/dist/index.js"]);
  assert.equal(await fixture.runIn(scratch, "test ! -e a/dist && cat a/.env b/dist/index.js"), "A=1bundle");
  assert.match(scratch.findLeaks()[0], /does not rebuild .*b\/dist\/index\.js/);
  await fixture.runIn(scratch, "mkdir a/dist && echo rebuilt | tee a/dist/index.js b/dist/index.js");
  assert.deepEqual(scratch.findLeaks(), []);
  await fixture.sync(scratch, {}, { changedPaths: ["a/index.ts"] });
  assert.equal(await fixture.runIn(scratch, "test ! -e a/dist && cat b/dist/index.js"), "bundle");
});

Deno.test("code that is loaded from the checkout or installed as a copy is reported as a leak", async () => {
  await using fixture = createFixture({ "index.mjs": "export default 2;" });
  fixture.write({ "node_modules/shop/index.mjs": "export default 2;" });
  await using scratch = await fixture.acquire();
  await fixture.sync(scratch, { "index.mjs": "export default 1;" });
  await fixture.runIn(scratch, `node -e "import('${fixture.root}/' + 'repo/index.mjs')"`);
  const [loaded, installed] = scratch.findLeaks();
  assert.match(loaded, /loaded the changed code .*repo\/index\.mjs/);
  assert.match(installed, /installed as a dependency .*shop\/index\.mjs/);
});

Deno.test("a nested project gets its repository's files and history, and git's writes stay in the copy", async () => {
  await using fixture = createFixture({ "shared.txt": "shared\n", "app/main.txt": "main\n" }, "/app");
  fixture.git(["tag", "v1"]);
  const listing = fixture.runInCheckout(LIST_FILES);
  await using scratch = await fixture.acquire();
  await fixture.sync(scratch, { "main.txt": "old\n" });
  const script =
    "cat ../shared.txt; git describe --tags; git branch --show-current; git status -s; git add -A; git tag v2";
  assert.equal(await fixture.runIn(scratch, script), "shared\nv1\nmain\n M main.txt");
  assert.equal(fixture.runInCheckout(LIST_FILES), listing);
});

Deno.test("a commit is checked out with its line endings, without untracked files, and rewrites only what differs", async () => {
  await using fixture = createFixture({ "a.txt": "1\n", "same.md": "same", ".gitattributes": "*.txt eol=crlf\n" });
  const commit = fixture.git(["rev-parse", "HEAD"]);
  fixture.write({ "a.txt": "2\n" });
  fixture.commit("Second");
  fixture.write({ "untracked": "", ".env": "A=1\n" });
  const listing = fixture.runInCheckout(LIST_FILES);
  await using scratch = await fixture.acquire();
  await fixture.sync(scratch);
  const getMtime = (path) => Deno.statSync(`${scratch.root}/${path}`).mtime.getTime();
  const firstMtime = getMtime("same.md");
  await scratch.syncToCommit(commit);
  assert.equal(Deno.readTextFileSync(`${scratch.root}/a.txt`), "1\r\n");
  assert.equal(await fixture.runIn(scratch, "git status -s; cat .env; git rev-parse HEAD"), `A=1\n${commit}`);
  assert.equal(getMtime("same.md"), firstMtime);
  assert.ok(getMtime("a.txt") > firstMtime);
  assert.equal(fixture.runInCheckout(LIST_FILES), listing);
});

Deno.test("a file counts as modified by a command only if its content or mode differs", async () => {
  await using fixture = createFixture({ "edited": "1", "touched": "1", "removed": "1", "executable": "1" });
  await using scratch = await fixture.acquire();
  await scratch.syncToCommit("HEAD");
  await fixture.runIn(scratch, "printf 2 >edited; printf 1 >touched; rm removed; chmod +x executable; touch new");
  assert.deepEqual(await scratch.listModifiedPaths(), ["edited", "executable", "removed"]);
});

Deno.test("a file that changes after its scan is rejected", async () => {
  await using fixture = createFixture({ "a.txt": "1" });
  const scan = await fixture.scan();
  fixture.write({ "a.txt": "2" });
  await using scratch = await fixture.acquire();
  await assert.rejects(scratch.syncToScan(scan), { code: "evidence_stale" });
});

Deno.test("concurrent users get different scratch checkouts, and gc removes only the unused ones", async () => {
  await using fixture = createFixture({});
  await using first = await fixture.acquire();
  {
    await using second = await fixture.acquire();
    await using third = await fixture.acquire();
    assert.equal(new Set([first.root, second.root, third.root]).size, 3);
    await assert.rejects(fixture.acquire(AbortSignal.timeout(0)), { name: "TimeoutError" });
  }
  await fixture.sync(first);
  assert.equal(removeScratchCheckouts(fixture.paths.scratch, false).count, 2);
  assert.ok(Deno.statSync(`${first.root}/.gitignore`).isFile);
});
