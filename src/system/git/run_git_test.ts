import assert from "node:assert/strict";
import { waitUntil } from "../../../tests/support/sandbox.ts";
import { TempTree } from "../../../tests/support/tree.ts";
import { statIfPresent } from "../fs/files.ts";
import { scanCheckout } from "../scan/scan.ts";
import { containsChange, hasCommit, readCommitsSince, readHeadCommit, readWorktreeHeads } from "./commits.ts";
import { runGit, runGitBinary } from "./run_git.ts";

const UNKNOWN_HASH = "1234567890".repeat(4);
const IDENTITY = ["-c", "user.name=tester", "-c", "user.email=tester@example.com", "-c", "commit.gpgSign=false"];
const COMMIT_ARGS = [...IDENTITY, "-c", "core.hooksPath=.git/hooks", "commit", "--allow-empty", "-m", "empty"];

function writeHook(tree: TempTree, name: string, script: string) {
  tree.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  Deno.chmodSync(tree.getPath(`.git/hooks/${name}`), 0o755);
}

Deno.test("a git error has the kind of its cause", async () => {
  using plain = TempTree.createDirectory({ a: "" });
  using tree = TempTree.createRepository({});
  await assert.rejects(runGit(plain.root, ["status"]), { code: "git_failed", kind: "not_a_repository" });
  await assert.rejects(runGit(plain.getPath("missing"), ["status"]), { kind: "directory_missing" });
  await assert.rejects(runGit(tree.root, ["status"], { env: { PATH: plain.root } }), { kind: "not_installed" });
  await assert.rejects(runGit(tree.root, ["rev-parse", "--verify", "HEAD"]), { kind: "unknown_revision" });
  await assert.rejects(runGit(tree.root, ["status", "--bad"]), { kind: "failed", message: /code 129.*unknown option/ });
  await assert.rejects(runGit(tree.root, ["status"], { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } }), {
    kind: "failed",
    message: /dubious ownership/,
  });
});

Deno.test("a plain directory, an unborn HEAD and an unknown commit give empty history", async () => {
  using plain = TempTree.createDirectory({ a: "" });
  using unborn = TempTree.createRepository({});
  using committed = TempTree.createCommittedRepository({ a: "" });
  for (const { root } of [plain, unborn]) {
    assert.deepEqual([await readHeadCommit(root), await readCommitsSince(root, null)], [null, []]);
  }
  for (const { root } of [plain, unborn, committed]) {
    assert.deepEqual([await hasCommit(root, UNKNOWN_HASH), await containsChange(root, UNKNOWN_HASH)], [false, false]);
    assert.deepEqual(await readCommitsSince(root, UNKNOWN_HASH), []);
  }
  assert.deepEqual(await readWorktreeHeads(plain.root), {});
});

Deno.test("a corrupt repository fails to scan with git_failed, also after a cached scan", async () => {
  for (const file of ["config", "index", "HEAD"]) {
    using tree = TempTree.createCommittedRepository({ a: "" });
    await scanCheckout(tree.root, tree.getSiblingPath("cache"));
    tree.write({ [`.git/${file}`]: "[garbage" });
    const expectedError = { code: "git_failed", kind: "failed", message: /fatal: / };
    await assert.rejects(scanCheckout(tree.root, tree.getSiblingPath("cache")), expectedError, file);
    if (file !== "index") await assert.rejects(readHeadCommit(tree.root), expectedError, file);
  }
});

Deno.test("binary input and output are passed unchanged", async () => {
  using tree = TempTree.createRepository({});
  const input = Uint8Array.from({ length: 300_000 }, (_, index) => index);
  const hash = await runGit(tree.root, ["hash-object", "-w", "--stdin"], { input, readOnly: false });
  assert.deepEqual(await runGitBinary(tree.root, ["cat-file", "blob", hash.trim()]), input);
  await assert.rejects(runGit(tree.root, ["hash-object", "--bad"], { input }), { message: /unknown option/ });
});

Deno.test("hooks run only if readOnly is false, and receive env", async () => {
  using tree = TempTree.createRepository({});
  writeHook(tree, "pre-commit", 'echo "rejected $REASON"; exit 1');
  await runGit(tree.root, [...IDENTITY, "commit", "--allow-empty", "-m", "empty"]);
  await assert.rejects(runGit(tree.root, COMMIT_ARGS, { readOnly: false, env: { REASON: "by policy" } }), {
    message: /^git commit exited with code 1 .*rejected by policy/,
  });
});

Deno.test("an abort ends the call while a child of git holds its pipes", async () => {
  using tree = TempTree.createRepository({});
  writeHook(tree, "pre-commit", "touch started; while [ -e started ]; do sleep 0.02; done");
  const controller = new AbortController();
  const options = { readOnly: false, signal: controller.signal };
  const rejection = assert.rejects(runGit(tree.root, COMMIT_ARGS, options), { kind: "aborted" });
  await waitUntil(() => statIfPresent(tree.getPath("started")));
  controller.abort();
  await rejection;
  await assert.rejects(runGit(tree.root, ["status"], options), { kind: "aborted" });
});

Deno.test("commit subjects are read as UTF-8 whatever i18n.logOutputEncoding says", async () => {
  using tree = TempTree.createRepository({});
  await runGit(tree.root, [...COMMIT_ARGS.slice(0, -1), "Café menu"], { readOnly: false });
  await runGit(tree.root, ["config", "i18n.logOutputEncoding", "ISO-8859-1"], { readOnly: false });
  assert.deepEqual((await readCommitsSince(tree.root, null)).map(({ subject }) => subject), ["Café menu"]);
});
