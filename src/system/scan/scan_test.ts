import assert from "node:assert/strict";
import * as fc from "fast-check";
import { waitUntil } from "../../../tests/support/sandbox.ts";
import { TempTree } from "../../../tests/support/tree.ts";
import { listDirectory, removeIfPresent } from "../fs/files.ts";
import { computeHash } from "../fs/hashing.ts";
import { runGit, splitNulRecords } from "../git/run_git.ts";
import { findStaleScanFiles, getScanCachePath } from "./cache.ts";
import { listCheckout } from "./listing.ts";
import { FILE_MODE, scanCheckout } from "./scan.ts";
import { readFileStat } from "./stat_reader.ts";

const scanTree = (tree: TempTree) => scanCheckout(tree.root, tree.getSiblingPath("cache"));
const scanPaths = async (tree: TempTree) => [...(await scanTree(tree)).files.keys()];
const scanFingerprint = async (tree: TempTree) => (await scanTree(tree)).fingerprint;

Deno.test("a scan has tracked and unignored files, and writes nothing in the checkout", async () => {
  using tree = TempTree.createCommittedRepository({ ".gitignore": "*.log\nbuild/\n", "a.ts": "a", "gone.ts": "gone" });
  tree.write({ "build/kept.ts": "k", "build/out.js": "o", "new.ts": "n", "debug.log": "d" });
  tree.git("add", "-f", "build/kept.ts");
  tree.remove("gone.ts");
  tree.run("mkfifo", "pipe");
  const listAllEntries = () => tree.run("ls", "-lRAi");
  const before = listAllEntries();
  const { files } = await scanTree(tree);
  assert.deepEqual([...files].map(([path, file]) => [path, file.tracked]), [
    [".gitignore", true],
    ["a.ts", true],
    ["build/kept.ts", true],
    ["new.ts", false],
  ]);
  assert.equal(listAllEntries(), before);
});

Deno.test("the fingerprint depends only on paths, modes and contents", async () => {
  using tree = TempTree.createRepository({ "a.ts": "one" });
  using plain = TempTree.createDirectory({ "a.ts": "one" });
  const first = await scanFingerprint(tree);
  assert.equal(await scanFingerprint(plain), first);
  tree.commit();
  assert.equal(await scanFingerprint(tree), first);
  Deno.chmodSync(tree.getPath("a.ts"), 0o755);
  assert.notEqual(await scanFingerprint(tree), first);
  Deno.chmodSync(tree.getPath("a.ts"), 0o600);
  assert.equal(await scanFingerprint(tree), first);
  Deno.renameSync(tree.getPath("a.ts"), tree.getPath("b.ts"));
  assert.notEqual(await scanFingerprint(tree), first);
});

Deno.test("a rewrite of the same size and modification time is detected inside and outside the racy window", async () => {
  using tree = TempTree.createCommittedRepository({ "a.ts": "v0", "empty/.keep": "" });
  const assertRewriteDetected = async (text: string) => {
    tree.write({ "a.ts": text });
    Deno.utimeSync(tree.getPath("a.ts"), 1001, 1001);
    assert.equal((await scanTree(tree)).files.get("a.ts")?.hash, await computeHash(text));
  };
  for (let version = 1; version < 10; version++) await assertRewriteDetected(`v${version}`);
  await waitUntil(() => !readFileStat(tree.getPath("a.ts")).isRacy);
  const stableScan = await scanTree(tree);
  assert.equal(await scanTree(tree), stableScan);
  await assertRewriteDetected("vA");

  const { mtime } = Deno.statSync(tree.getPath("empty"));
  tree.write({ "empty/new.ts": "" });
  Deno.utimeSync(tree.getPath("empty"), mtime!, mtime!);
  assert.ok((await scanPaths(tree)).includes("empty/new.ts"));
});

Deno.test("a symlink is hashed by its target path and never followed", async () => {
  using tree = TempTree.createCommittedRepository({ "folder/a.ts": "a" });
  tree.write({ "../outside/a.ts": "secret" });
  tree.remove("folder");
  Deno.symlinkSync("../outside", tree.getPath("folder"));
  Deno.symlinkSync("loop", tree.getPath("loop"));
  const { files } = await scanTree(tree);
  assert.deepEqual([...files.keys()], ["folder", "loop"]);
  assert.equal(files.get("folder")?.mode, FILE_MODE.link);
  assert.equal(files.get("folder")?.hash, await computeHash("../outside"));
});

Deno.test("a change to any ignore file is detected by the next scan", async () => {
  using tree = TempTree.createCommittedRepository({ "sub/kept": "" });
  tree.write({ "sub/a": "", "sub/b": "", "sub/c": "", "sub/.gitignore": ".gitignore\n", "../global": "" });
  tree.git("config", "core.excludesFile", tree.getSiblingPath("global"));
  assert.deepEqual(await scanPaths(tree), ["sub/a", "sub/b", "sub/c", "sub/kept"]);
  tree.write({ "sub/.gitignore": ".gitignore\na\n" });
  assert.deepEqual(await scanPaths(tree), ["sub/b", "sub/c", "sub/kept"]);
  tree.write({ ".git/info/exclude": "b\n" });
  assert.deepEqual(await scanPaths(tree), ["sub/c", "sub/kept"]);
  tree.write({ "../global": "c\n" });
  assert.deepEqual(await scanPaths(tree), ["sub/kept"]);
  tree.git("add", "-f", "sub/a");
  assert.deepEqual(await scanPaths(tree), ["sub/a", "sub/kept"]);
});

Deno.test("a subdirectory inherits its ancestors' ignore files, unless they ignore all of it", async () => {
  using tree = TempTree.createCommittedRepository({ ".gitignore": "scratch/\n", "app/a.ts": "" });
  tree.write({ "app/b.log": "", "scratch/c.ts": "" });
  const scanSubdirectory = async (
    directory: string,
  ) => [...(await scanCheckout(tree.getPath(directory), tree.getSiblingPath("cache"))).files.keys()];
  assert.deepEqual(await scanSubdirectory("app"), ["a.ts", "b.log"]);
  tree.write({ ".gitignore": "scratch/\n*.log\n" });
  assert.deepEqual(await scanSubdirectory("app"), ["a.ts"]);
  assert.deepEqual(await scanSubdirectory("scratch"), ["c.ts"]);
});

Deno.test("submodules and nested clones are scanned, and nested worktrees are omitted", async () => {
  using library = TempTree.createCommittedRepository({ "lib.ts": "l", ".gitignore": "*.o\n" });
  using tree = TempTree.createCommittedRepository({ "a.ts": "a" });
  tree.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "module");
  tree.git("clone", library.root, "clone");
  tree.git("worktree", "add", "trees/one");
  tree.write({ "module/lib.o": "", "clone/lib.o": "" });
  const { files, omitted } = await scanTree(tree);
  assert.deepEqual([...files.keys()].filter((path) => !path.includes(".git")), [
    "a.ts",
    "clone/lib.ts",
    "module/lib.ts",
  ]);
  assert.deepEqual([files.get("module/lib.ts")?.tracked, files.get("clone/lib.ts")?.tracked], [true, false]);
  assert.deepEqual(omitted, [["trees/one/", "worktree"]]);
  assert.deepEqual([...(await scanCheckout(tree.getPath("trees/one"), tree.getSiblingPath("cache"))).files.keys()], [
    "a.ts",
  ]);
});

Deno.test("a directory is scanned with git's rules after git init", async () => {
  using tree = TempTree.createDirectory({ "a.ts": "", "node_modules/x/index.js": "" });
  assert.deepEqual(await scanPaths(tree), ["a.ts"]);
  tree.git("init");
  assert.deepEqual(await scanPaths(tree), ["a.ts", "node_modules/x/index.js"]);
});

// macOS allows no such names.
Deno.test("an edit under a non-UTF-8 name is detected", { ignore: Deno.build.os !== "linux" }, async () => {
  using tree = TempTree.createRepository({});
  const runShell = (script: string) => tree.run("sh", "-c", `e=$(printf '\\351'); ${script}`);
  runShell('mkdir "d$e"; echo 1 > "d$e/inner"; echo 1 > "[a] caf$e.txt"; echo 1 > "other$e"');
  tree.commit();
  const first = await scanTree(tree);
  assert.equal(await scanTree(tree), first);
  for (const [name, path] of [["[a] caf$e.txt", "[a] caf\ufffd.txt"], ["d$e/inner", "d\ufffd/"]]) {
    runShell(`echo 2 > "${name}"`);
    const { files } = await scanTree(tree);
    assert.deepEqual([...files.keys()].filter((path) => files.get(path).hash !== first.files.get(path).hash), [path]);
    runShell(`echo 1 > "${name}"`);
    assert.equal(await scanFingerprint(tree), first.fingerprint);
  }
});

Deno.test("a streamed file hash equals the in-memory hash", async () => {
  const content = "0123456789abcdef".repeat(600_000);
  using tree = TempTree.createDirectory({ big: content });
  assert.equal((await scanTree(tree)).files.get("big")?.hash, await computeHash(content));
});

Deno.test("Istok's own files are excluded from a checkout that contains them", async () => {
  using tree = TempTree.createCommittedRepository({
    "indexes/a.ts": "",
    "istok.db": "",
    [`indexes/${crypto.randomUUID()}/x.db`]: "",
  });
  const scanWithOwnPaths = () =>
    scanCheckout(tree.root, tree.getPath("scans"), [tree.getPath("istok.db"), tree.getPath("indexes")]);
  await scanWithOwnPaths();
  assert.deepEqual([...(await scanWithOwnPaths()).files.keys()], ["indexes/a.ts"]);
});

Deno.test("a corrupt or unwritable cache changes no result", async () => {
  using tree = TempTree.createCommittedRepository({ "a.ts": "a" });
  const expected = await scanFingerprint(tree);
  const saved = String.fromCharCode(
    ...Deno.readFileSync(await getScanCachePath(tree.root, tree.getSiblingPath("cache"))),
  );
  for (const [attempt, text] of [saved, saved.replace(expected, "0".repeat(32)), saved.slice(0, -9), "\0"].entries()) {
    const cache = tree.getSiblingPath(`cache-${attempt}`);
    Deno.mkdirSync(cache);
    Deno.writeFileSync(await getScanCachePath(tree.root, cache), Uint8Array.from(text, (byte) => byte.charCodeAt(0)));
    assert.equal((await scanCheckout(tree.root, cache)).fingerprint, expected);
  }
  tree.write({ "../file": "" });
  assert.equal((await scanCheckout(tree.root, tree.getSiblingPath("file/cache"))).fingerprint, expected);
});

Deno.test("a deleted checkout has a stale cache and fails to scan with checkout_missing", async () => {
  using tree = TempTree.createDirectory({ "a.ts": "" });
  await scanTree(tree);
  assert.deepEqual(findStaleScanFiles(tree.getSiblingPath("cache")), []);
  removeIfPresent(tree.root);
  assert.equal(
    findStaleScanFiles(tree.getSiblingPath("cache")).length,
    listDirectory(tree.getSiblingPath("cache")).length,
  );
  await assert.rejects(scanTree(tree), { code: "checkout_missing" });
});

Deno.test("a file count above fileLimit is rejected", async () => {
  using tree = TempTree.createDirectory({ a: "", b: "", c: "" });
  assert.equal((await listCheckout(tree.root, new Set(), { fileLimit: 3 })).files.length, 3);
  await assert.rejects(listCheckout(tree.root, new Set(), { fileLimit: 2 }), { code: "limit_exceeded" });
});

Deno.test("after any changes, an incremental scan equals a full scan", async () => {
  const directory = fc.constantFrom("a", "b", "a/b", "a/b/c", "a.b", "out");
  const command = fc.constantFrom(
    'mkdir -p "$1" && echo x > "$1/file"',
    'mkdir -p "$1" && echo x > "$1/new.log"',
    'echo x > "top-${1##*/}"',
    'rm -rf "$1"',
    'rm -f "$1/file"',
    'mv "$1" "$2"',
    'mv "$1" moved && ln -s "$PWD/moved" "$1"',
    'echo file > "$1/.gitignore"',
    'git init -q "$1"',
    'git add -f "$1"',
    'git add "$1"',
    'git rm -rq --cached "$1"',
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(command, directory, directory), { minLength: 6, maxLength: 8 }),
      async (steps) => {
        using tree = TempTree.createCommittedRepository({
          ".gitignore": "*.log\nout/\n",
          "a/b/kept": "",
          "b/kept": "",
        });
        tree.write({ "a/b/c/file": "", "a.b/file": "" });
        await scanTree(tree);
        for (const [step, [script, ...directories]] of steps.entries()) {
          tree.run("sh", "-c", `${script}; true`, "sh", ...directories);
          const [next, fresh] = [
            await scanTree(tree),
            await scanCheckout(tree.root, tree.getSiblingPath(`fresh-${step}`)),
          ];
          const getTrackedFlags = ({ files }) => [...files].map(([path, { tracked }]) => [path, tracked]);
          assert.deepEqual([getTrackedFlags(next), next.fingerprint], [getTrackedFlags(fresh), fresh.fingerprint]);
        }
      },
    ),
    { seed: 4, numRuns: 12 },
  );
});

Deno.test("with or without git, the files are those that git lists", async () => {
  const directory = fc.array(fc.constantFrom("d/", "e/", "[d]/", "#/", ":(top)/"), { maxLength: 3 }).map((parts) =>
    parts.join("")
  );
  const name = fc.constantFrom("a", "b.log", "A", "中 文", "line\nbreak", ":x", "-v", "*", "...", "back\\slash");
  const pattern = fc.constantFrom(
    "a",
    "/a",
    "*.log",
    "!*.log",
    "d/",
    "!d/",
    "d/*",
    "/e",
    "**/e/a",
    "*",
    "!*/",
    "!a",
    "# a",
  );
  const patterns = fc.tuple(fc.constantFrom("", "\ufeff"), fc.array(pattern), fc.constantFrom("\n", "\r\n"))
    .map(([mark, lines, end]) => mark + lines.join(end) + end);
  const entry = fc.oneof(
    { weight: 3, arbitrary: fc.tuple(directory, name).map(([directory, name]) => [directory + name, ""]) },
    fc.tuple(directory, patterns).map(([directory, text]) => [`${directory}.gitignore`, text]),
  );
  const step = fc.array(entry, { minLength: 4, maxLength: 12 }).map(Object.fromEntries);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 3 }), async (steps) => {
      using tree = TempTree.createRepository({});
      using plain = TempTree.createDirectory({});
      for (const files of steps) {
        tree.write(files);
        plain.write(files);
        const expected = splitNulRecords((await runGit(tree.root, ["ls-files", "-z", "-o", "--exclude-standard"]))!)
          .sort();
        assert.deepEqual(await scanPaths(tree), expected);
        assert.deepEqual(await scanPaths(plain), expected);
      }
    }),
    { seed: 4, numRuns: 20 },
  );
});
