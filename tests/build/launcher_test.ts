import assert from "node:assert/strict";
import { join } from "node:path";
import { listDirectory } from "../../src/system/fs/files.ts";
import { VERSION } from "../../src/system/runtime.ts";
import { removePath } from "../../tasks/support/files.ts";
import { ISTOK } from "../support/sandbox.ts";
import { createTempDirectory, runWithEnv } from "./support.ts";

function isLauncher() {
  using file = Deno.openSync(ISTOK);
  const start = new Uint8Array(2);
  file.readSync(start);
  return new TextDecoder().decode(start) === "#!";
}

// The compiled binary has no launcher.
const launcherOnly = { ignore: !isLauncher() };

function assertVersionPrinted({ code, stdout, stderr }) {
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  assert.ok(stdout.includes(VERSION), stdout);
}

const listCacheEntryKinds = (cache) => listDirectory(cache).sort().map((name) => name.split("-")[0]);

Deno.test("a copy of the executable extracts itself and maintains its cache", launcherOnly, async (t) => {
  using tempDirectory = createTempDirectory();
  const env = { HOME: tempDirectory.createSubdirectory("home"), PATH: tempDirectory.createSubdirectory("bin") };
  const cache = join(env.HOME, Deno.build.os === "darwin" ? "Library/Caches" : ".cache", "istok");
  const link = join(env.PATH, "istok");
  Deno.copyFileSync(ISTOK, join(tempDirectory.path, "a copy"));
  Deno.symlinkSync("../a copy", link);
  const runVersion = (cwd) => runWithEnv(env, [link, "version"], cwd);
  const getBuildDirectory = () => join(cache, listDirectory(cache).sort()[0]);

  await t.step("concurrent first runs succeed through a symlink, with nothing else on PATH", async () => {
    (await Promise.all(Array.from({ length: 8 }, () => runVersion(tempDirectory.path)))).forEach(assertVersionPrinted);
    assert.deepEqual(listCacheEntryKinds(cache), ["build", "runtime"]);
    assert.equal(Deno.statSync(cache).mode & 0o777, 0o700);
  });

  await t.step("the configuration of an enclosing JavaScript project is ignored and unmodified", async () => {
    const project = tempDirectory.createSubdirectory("project");
    tempDirectory.createSubdirectory("project/node_modules");
    for (const name of ["deno.json", "deno.lock", "package.json", ".npmrc"]) {
      Deno.writeTextFileSync(join(project, name), "{ [broken");
    }
    Deno.writeTextFileSync(join(env.HOME, "package.json"), '{"type": "commonjs"}');
    Deno.writeTextFileSync(join(env.HOME, ".npmrc"), "registry=${UNSET}");
    const before = listDirectory(project).sort();
    assertVersionPrinted(await runVersion(project));
    assert.deepEqual(listDirectory(project).sort(), before);
  });

  await t.step("a corrupt build is extracted again despite a stale lock", async () => {
    removePath(join(getBuildDirectory(), "app/main.js"));
    Deno.symlinkSync("99999999", join(cache, "lock"));
    assertVersionPrinted(await runVersion(tempDirectory.path));
    assert.deepEqual(listCacheEntryKinds(cache), ["build", "runtime"]);
  });

  await t.step("extraction deletes old builds, but not recent or running ones", async () => {
    removePath(getBuildDirectory());
    const [old, running, recent] = ["old", "running", "recent"].map((name) => `build-${name}-${crypto.randomUUID()}`);
    for (const name of [old, running, recent]) Deno.mkdirSync(join(cache, name));
    for (const name of listDirectory(cache)) if (name !== recent) Deno.utimeSync(join(cache, name), 1, 1);
    const server = new Deno.Command("/bin/sh", { args: ["-c", "read line", join(cache, running)], stdin: "piped" })
      .spawn();
    const result = await runVersion(tempDirectory.path);
    await server.stdin.close();
    await server.status;
    assertVersionPrinted(result);
    assert.deepEqual([old, running, recent].map((name) => listDirectory(cache).includes(name)), [false, true, true]);
  });
});

Deno.test(
  "without a usable home directory the launcher extracts into a private temporary directory",
  launcherOnly,
  async () => {
    using tempDirectory = createTempDirectory();
    const TMPDIR = tempDirectory.createSubdirectory("tmp");
    const blocked = tempDirectory.createSubdirectory("blocked");
    for (const name of [".cache", "Library"]) Deno.writeTextFileSync(join(blocked, name), "");
    for (const home of [{}, { HOME: join(tempDirectory.path, "missing") }, { HOME: blocked }]) {
      assertVersionPrinted(await runWithEnv({ TMPDIR, ...home }, [ISTOK, "version"]));
    }
    assert.deepEqual(listDirectory(tempDirectory.path).sort(), ["blocked", "tmp"]);
    assert.equal(Deno.statSync(join(TMPDIR, `istok-${Deno.uid()}`)).mode & 0o777, 0o700);
  },
);

Deno.test("a symlink at the temporary cache path is rejected with a hint", launcherOnly, async () => {
  using tempDirectory = createTempDirectory();
  const linkTarget = tempDirectory.createSubdirectory("elsewhere");
  Deno.symlinkSync(linkTarget, join(tempDirectory.path, `istok-${Deno.uid()}`));
  const { code, stderr } = await runWithEnv({ TMPDIR: tempDirectory.path }, [ISTOK, "version"]);
  assert.equal(code, 1);
  assert.match(stderr, /XDG_CACHE_HOME/);
  assert.deepEqual(listDirectory(linkTarget), []);
});
