import assert from "node:assert/strict";
import { assertSearchAndClaimFind, buildFunctionSource, listSkippedPaths, searchPaths } from "../support/index.ts";
import { ISTOK, Sandbox } from "../support/sandbox.ts";

const FILES = { "cart.ts": buildFunctionSource("wombat"), "tax.ts": buildFunctionSource("quokka") };

Deno.test("index: a tracked file that is deleted without staging is removed from search results", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  Deno.removeSync(`${sandbox.repo}/tax.ts`);
  assert.deepEqual(await searchPaths(sandbox, "quokka"), []);
  await assertSearchAndClaimFind(sandbox, "wombat", "cart.ts");
});

Deno.test("index: an unreadable file or directory is reported, and indexed once it is readable", async () => {
  await using sandbox = await Sandbox.createProject({ ...FILES, "locked/a.ts": buildFunctionSource("numbat") });
  // Root bypasses file permissions unless it drops these capabilities.
  const unprivilegedCommand = Deno.uid() === 0
    ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search", ISTOK]
    : [ISTOK];
  const runUnprivileged = async (...args) => {
    const options = {
      args: [...unprivilegedCommand.slice(1), "--json", ...args],
      cwd: sandbox.repo,
      env: sandbox.env,
      clearEnv: true,
    };
    return JSON.parse(
      new TextDecoder().decode((await new Deno.Command(unprivilegedCommand[0], options).output()).stdout),
    ).result;
  };
  const setModes = (mode) => ["tax.ts", "locked"].forEach((path) => Deno.chmodSync(`${sandbox.repo}/${path}`, mode));

  setModes(0);
  const { status } = await runUnprivileged("index", "status");
  await runUnprivileged("task", "create", "--title", "Fix wombat");
  const { snapshot } = await runUnprivileged("task", "claim", "1");
  const { results } = await runUnprivileged("search", "wombat quokka");
  setModes(0o700);
  assert.deepEqual(status.skipped.map(({ path, reason }) => `${path} ${reason}`), [
    "locked/ unreadable",
    "tax.ts unreadable",
  ]);
  assert.deepEqual([status.state, snapshot.files, results.map(({ path }) => path)], ["ready", ["cart.ts"], [
    "cart.ts",
  ]]);
  assert.equal((await runUnprivileged("index", "status")).status.files, 3);
});

Deno.test("index: search succeeds with no commit, without git, and after a corrupt git index is repaired", async (t) => {
  for (const kind of ["no commit", "no repository", "broken git"]) {
    await t.step(kind, async () => {
      await using sandbox = Sandbox.createRepository({ ...FILES, ".gitignore": "out/\n" });
      sandbox.write({ "out/cart.js": buildFunctionSource("wombat") });
      if (kind !== "broken git") Deno.removeSync(`${sandbox.repo}/.git`, { recursive: true });
      if (kind === "no commit") sandbox.git(["init", "-q"]);
      if (kind === "broken git") Deno.writeTextFileSync(`${sandbox.repo}/.git/index`, "garbage");
      await sandbox.runJson("init");
      if (kind === "broken git") {
        for (const command of ["search wombat", "task start --title wombat"]) {
          const { message, hint } = await sandbox.expectError(command, "git_failed");
          assert.match(message, /\.git\/index/);
          assert.match(hint, /git -C .* status/);
        }
        Deno.removeSync(`${sandbox.repo}/.git/index`);
        sandbox.git(["reset", "-q"]);
      }
      await assertSearchAndClaimFind(sandbox, "wombat", "cart.ts");
    });
  }
});

Deno.test("index: a submodule's files are found, and a deinitialized submodule causes no error", async () => {
  await using library = Sandbox.createRepository({ "lib.ts": buildFunctionSource("numbat") });
  await using sandbox = await Sandbox.createProject(FILES);
  sandbox.git(["-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "library"]);
  sandbox.commit("Add the library");
  await assertSearchAndClaimFind(sandbox, "numbat", "library/lib.ts");
  sandbox.git(["submodule", "deinit", "-q", "library"]);
  assert.deepEqual(await searchPaths(sandbox, "numbat"), []);
});

Deno.test("index: both sides of a merge conflict are found, in one file", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  for (const name of ["numbat", "bilby"]) {
    sandbox.git(["checkout", "-q", "-b", name, "main"]);
    sandbox.write({ "cart.ts": buildFunctionSource(name) });
    sandbox.commit(name);
  }
  assert.throws(() => sandbox.git(["merge", "numbat"]));
  assert.deepEqual(await searchPaths(sandbox, "bilby"), ["cart.ts"]);
  await assertSearchAndClaimFind(sandbox, "numbat", "cart.ts");
  assert.equal((await sandbox.runJson("index status")).status.files, 2);
});

Deno.test("index: a rewrite with the same size and mtime is detected by the next search", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const { mtime } = Deno.statSync(`${sandbox.repo}/cart.ts`);
  for (const name of ["numbat", "possum", "wombat"]) {
    sandbox.write({ "cart.ts": buildFunctionSource(name) });
    Deno.utimeSync(`${sandbox.repo}/cart.ts`, mtime, mtime);
    const { results } = await sandbox.runJson("search 'numbat possum wombat'");
    assert.deepEqual(results.map(({ symbol }) => symbol), [name]);
    assert.deepEqual(await searchPaths(sandbox, name), ["cart.ts"]);
  }
});

Deno.test("index: a symbol added in a nested or sibling worktree is found only there", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const checkouts = {
    bilby: sandbox.repo,
    numbat: sandbox.addWorktree("nested", `${sandbox.repo}/trees/nested`),
    possum: sandbox.addWorktree("beside"),
  };
  for (const [name, checkout] of Object.entries(checkouts)) {
    sandbox.write({ [`${name}.ts`]: buildFunctionSource(name) }, checkout);
  }
  for (const [name, cwd] of Object.entries(checkouts)) {
    assert.deepEqual(await searchPaths(sandbox, "bilby numbat possum", { cwd }), [`${name}.ts`]);
  }
  assert.deepEqual(await searchPaths(sandbox, "wombat"), ["cart.ts"]);
  assert.deepEqual(await listSkippedPaths(sandbox), { "trees/nested/": "worktree" });
});

Deno.test("index: a database inside the checkout is not indexed", async () => {
  await using sandbox = Sandbox.createRepository({ ...FILES, "artifacts/notes.md": "Kept\n" });
  sandbox.env.ISTOK_DATABASE = `${sandbox.repo}/istok.db`;
  await sandbox.runJson("init");
  const { status } = await sandbox.runJson("index status");
  assert.deepEqual([status.files, status.skipped], [3, []]);
});
