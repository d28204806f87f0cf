import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index}\n`).join("");
const FINISH = "task done 1 --note Done --allow-unvalidated --override-reason None";

async function startTask(sandbox) {
  await sandbox.runJson("task create --title Change");
  return (await sandbox.runJson("task start 1")).run;
}

function listFiles(directory) {
  const script =
    "find . -name .git -prune -o -type l -printf '%p %l\\n' -o -type f -printf '%p %m ' -exec cksum {} ';'";
  const { stdout } = new Deno.Command("sh", { args: ["-c", `${script} | sort`], cwd: directory }).outputSync();
  return new TextDecoder().decode(stdout);
}

function copyRepository(sandbox) {
  new Deno.Command("cp", { args: ["-a", sandbox.repo, `${sandbox.root}/copy`] }).outputSync();
  return `${sandbox.root}/copy`;
}

Deno.test("the piped patch of every kind of change applies, also after the checkout is gone", async () => {
  await using sandbox = await Sandbox.createProject({
    "old.txt": LINES,
    "dirty.txt": "committed\n",
    "crlf.txt": "a\r\nb\r\n",
    "run.sh": "true\n",
    "becomes-link": "file\n",
    "gone.txt": "gone",
    "latin [1].txt": new Uint8Array([0xe9, 10]),
    "image.bin": new Uint8Array([0, 1, 2]),
  });
  sandbox.write({ "dirty.txt": "before the claim\n", "untracked.txt": "before the claim\n" });
  await startTask(sandbox);
  const copy = copyRepository(sandbox);
  for (const path of ["old.txt", "gone.txt", "becomes-link"]) Deno.removeSync(`${sandbox.repo}/${path}`);
  sandbox.write({
    'new "dir"/né w.txt': `${LINES}more\n`,
    "dirty.txt": "after\n",
    "untracked.txt": "after\x1b\n",
    "crlf.txt": "a\r\nc\r\n",
    "empty": "",
    "latin [1].txt": new Uint8Array([0xe8, 10]),
    "image.bin": new Uint8Array([0, 3]),
  });
  Deno.chmodSync(`${sandbox.repo}/run.sh`, 0o755);
  Deno.symlinkSync("run.sh", `${sandbox.repo}/becomes-link`);
  const gitFiles = listFiles(`${sandbox.repo}/.git`);
  const live = await sandbox.runJson("task diff 1");
  const { run } = await sandbox.runJson(FINISH);
  assert.equal(listFiles(`${sandbox.repo}/.git`), gitFiles);
  const expectedFiles = listFiles(sandbox.repo);
  Deno.removeSync(sandbox.repo, { recursive: true });

  const patch = await sandbox.runText(`run diff ${run.id}`, { cwd: sandbox.root });
  assert.equal(patch, live.patch);
  assert.match(patch, /-before the claim\n\+after\n/);
  assert.deepEqual(live.files.map(({ path, change, added, deleted }) => [path, change, added, deleted]), [
    ["becomes-link", "modified", 1, 1],
    ["crlf.txt", "modified", 1, 1],
    ["dirty.txt", "modified", 1, 1],
    ["empty", "added", 0, 0],
    ["gone.txt", "deleted", 0, 1],
    ["image.bin", "modified", 0, 0],
    ["latin [1].txt", "modified", 0, 0],
    ['new "dir"/né w.txt', "renamed", 1, 0],
    ["run.sh", "modified", 0, 0],
    ["untracked.txt", "modified", 1, 1],
  ]);
  Deno.writeTextFileSync(`${sandbox.root}/change.patch`, patch);
  sandbox.git(["apply", `${sandbox.root}/change.patch`], copy);
  assert.equal(listFiles(copy), expectedFiles);
});

Deno.test("the diff has the working tree's bytes under line ending conversion, filters and assume-unchanged", async () => {
  await using sandbox = await Sandbox.createProject();
  sandbox.git(["config", "filter.upper.clean", "tr a-z A-Z"]);
  const files = { "crlf.txt": "a\r\nb\r\n", "mixed.txt": "a\r\nb\n", "clean.up": "a\n", "hidden.txt": "a\n" };
  sandbox.write({ ...files, ".gitattributes": "*.txt text\n*.up filter=upper\n" });
  sandbox.commit("Add");
  sandbox.git(["update-index", "--assume-unchanged", "hidden.txt"]);
  sandbox.write({ "hidden.txt": "local\n" });
  await startTask(sandbox);
  for (const path in files) Deno.writeTextFileSync(`${sandbox.repo}/${path}`, "added\n", { append: true });
  const { files: changed, patch } = await sandbox.runJson("task diff 1");
  assert.deepEqual(changed.map(({ added, deleted }) => [added, deleted]), Array(4).fill([1, 0]));
  assert.match(patch, / a\r\n b\r\n\+added/);
});

Deno.test("a task's diff covers its earlier attempts in a directory without git, and gc keeps its content", async () => {
  await using sandbox = await Sandbox.createProject({ "a.txt": "a\n", "src/b.txt": "b\n", "c.txt": "c\n" });
  Deno.removeSync(`${sandbox.repo}/.git`, { recursive: true });
  const clock = sandbox.installClock();
  const firstRun = await startTask(sandbox);
  sandbox.write({ "a.txt": "a1\n" });
  await sandbox.runJson("task handoff 1 --note Half --release");
  await sandbox.runJson("task start 1");
  clock.advance(120_000);
  assert.equal((await sandbox.runJson("gc")).content.count, 0);
  sandbox.write({ "a.txt": "a2\n", "src/b.txt": "b2\n" });
  await sandbox.runJson(FINISH);
  assert.equal((await sandbox.runJson("gc")).content.count, 1);
  assert.match((await sandbox.runJson("task diff 1")).patch, /-a\n\+a2\n.*-b\n\+b2\n/s);
  assert.match((await sandbox.runJson(`run diff ${firstRun.id}`)).patch, /-a\n\+a1\n$/);
  assert.equal(await sandbox.runText("task diff 1 --stat --path src"), "modified\t+1\t-1\tsrc/b.txt\n");
});

Deno.test("a task that is done without a claim is compared with the last commit", async () => {
  await using sandbox = await Sandbox.createProject({ "a.txt": "a\n" });
  await sandbox.runJson("task create --title Change");
  sandbox.write({ "a.txt": "b\n" });
  await sandbox.runJson(FINISH);
  assert.match((await sandbox.runJson("task diff 1")).patch, /-a\n\+b\n$/);
});

Deno.test("a hunk in the middle of a private key is masked", async () => {
  const keyLines = Array.from({ length: 20 }, (_, index) => `MIIEvQ${index}`.padEnd(64, "Zk9x"));
  const formatKey = () => `-----BEGIN PRIVATE KEY-----\n${keyLines.join("\n")}\n-----END PRIVATE KEY-----\n`;
  await using sandbox = await Sandbox.createProject({ "key.pem": formatKey() });
  await startTask(sandbox);
  keyLines[10] = "MIIEvQ".padEnd(64, "Ab3d");
  sandbox.write({ "key.pem": formatKey() });
  const { patch } = await sandbox.runJson("task diff 1");
  assert.match(patch, /\n-\[REDACTED\]\n\+\[REDACTED\]\n/);
  assert.doesNotMatch(patch, /MIIEvQ/);
});
