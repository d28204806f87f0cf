import assert from "node:assert/strict";
import { buildDoneCommand, createRepository, ISOLATE_GIT } from "./repository.ts";

const DONE = buildDoneCommand();
const VALIDATE = "run validate --task 1";

/** Returns shell text that runs `script` in the first run of a check only, as another process might. */
function runOnce(script, name = "once") {
  return `[ -e ../${name} ] || { : > ../${name}; ${ISOLATE_GIT}; ${script}; }`;
}

/** Each case has a check that passes if `path` holds "good", and the files and commands that set it up. */
const UNLISTED_INPUTS = {
  "an ignored .env file": { path: ".env", files: { ".gitignore": ".env\n" } },
  "a source under an ignored lib": { path: "lib/new.js", files: { ".gitignore": "lib/\n" } },
  "a source under an ignored src/build": { path: "src/build/new.js", files: { ".gitignore": "build/\n" } },
  "an ignored clone": {
    path: "services/cart/total.js",
    files: { ".gitignore": "/services/\n" },
    setup: "git init -q services/cart",
  },
  "the repository around a nested project": { path: "../lib/total.js", directory: "app" },
  "an ignored file around a nested project": { path: "../.env", files: { ".gitignore": ".env\n" }, directory: "app" },
  "the repository around a nested clone": { path: "../lib/total.js", directory: "app", setup: "git init -q" },
  "the target of a symlink": { path: "../outside/a.js", setup: "ln -s ../outside/a.js link.js" },
  "a directory behind two symlinks": {
    path: "../outside/a.js",
    setup: "mkdir ../first; ln -s ../outside ../first/next; ln -s ../first link",
  },
  "a linked package": {
    path: "../outside/a.js",
    files: { ".gitignore": "node_modules/\n" },
    setup: "mkdir -p node_modules/@shop; ln -s ../../../outside node_modules/@shop/outside",
  },
};

for (const [name, { path, files = {}, directory = "", setup = ":" }] of Object.entries(UNLISTED_INPUTS)) {
  Deno.test(`a pass is not reused after an edit to ${name}`, async () => {
    const check = { [`${directory || "."}/check.sh`]: `grep -q good ${path}\n` };
    await using machine = await createRepository({ ...files, ...check }, { directory });
    machine.write({ [path]: "good\n" });
    machine.runShell(setup);
    await machine.startTask();
    await machine.runJson(VALIDATE);
    machine.write({ [path]: "bad\n" });
    await machine.expectError(DONE, "evidence_failed");
  });
}

Deno.test("a pass is reused after changes in build and cache directories, but not after a package is removed", async () => {
  await using machine = await createRepository({
    ".gitignore": "node_modules/\ndist/\n*.pyc\n.env\n",
    "check.sh": "test -d node_modules/a\n",
  });
  machine.write({ "node_modules/a/index.js": "", "node_modules/b/index.js": "", ".env": "A=1\n" });
  for (const task of [1, 2]) {
    await machine.startTask();
    await machine.runJson(`run validate --task ${task}`);
  }
  machine.write({ "dist/a.js": "", "a.pyc": "", "node_modules/.cache/a": "", ".env": "A=1\n" });
  assert.deepEqual((await machine.runJson(DONE)).executions, []);
  machine.runShell("rm -r node_modules/a");
  await machine.expectError(buildDoneCommand(2), "evidence_failed");
});

Deno.test("a failing test that is added while the check runs is run, and is a changed file", async () => {
  const check = `for test in *_test.sh; do sh $test || exit; done\n${runOnce("echo false > b_test.sh")}\n`;
  await using machine = await createRepository({ "a_test.sh": ":\n", "check.sh": check });
  await machine.startTask();
  await machine.expectError(DONE, "evidence_failed");
  machine.write({ "b_test.sh": "test -f check.sh\n" });
  assert.deepEqual((await machine.runJson(DONE)).evidence.changed_files, [{ path: "b_test.sh", change: "added" }]);
});

Deno.test("a source that changes during every run is rejected after four runs", async () => {
  await using machine = await createRepository({ "check.sh": "echo $$ > new.js\n" });
  await machine.startTask();
  assert.match((await machine.expectError(DONE, "evidence_stale")).message, /files changed while it ran: new\.js/);
  assert.deepEqual(machine.listStatuses(), ["void", "void", "void", "void"]);
});

for (const [kind, content] of Object.entries({ "constant": "bad", "time-stamped": "bad $$" })) {
  Deno.test(`${kind} test data that a later check generates makes an earlier pass stale`, async () => {
    await using machine = await createRepository(
      { "check.sh": "! grep -qs bad cases.txt\n", "generate.sh": `echo ${content} > cases.txt\n` },
      { checks: { test: "sh check.sh", generate: "sh generate.sh" } },
    );
    await machine.startTask();
    await machine.runJson(`${VALIDATE} -- sh check.sh`);
    await machine.expectError(DONE, "evidence_failed");
  });
}

const UNDONE_EDITS = {
  "a stash": { edit: "echo bad > a.js", before: "git stash -q", after: "git stash pop -q" },
  "a stash of a deletion": { edit: "rm a.js", before: "git stash -q", after: "git stash pop -q" },
  "an overwrite": { edit: "echo bad > a.js", before: "echo good > a.js", after: "echo bad > a.js" },
  "a move": { edit: "echo bad > a.js", before: "mv a.js ../a; echo good > a.js", after: "mv ../a a.js" },
  "a temporary file": { edit: "rm a.js", before: "echo good > a.js", after: "rm a.js" },
};

for (const [name, { edit, before, after }] of Object.entries(UNDONE_EDITS)) {
  Deno.test(`${name} that is undone while the check runs makes it run again`, async () => {
    const check = `${runOnce(before)}\ngrep -q good a.js; code=$?\n${runOnce(after, "undone")}\nexit $code\n`;
    await using machine = await createRepository({ "a.js": "good\n", "check.sh": check });
    await machine.startTask();
    machine.runShell(edit);
    await machine.expectError(DONE, "evidence_failed");
    assert.deepEqual(machine.listStatuses(), ["void", "failed"]);
  });
}

Deno.test("a log among the fixtures that another process writes during every run is not the check's output", async () => {
  await using machine = await createRepository({ "tests/kept": "" });
  const fixture = `"$(cat ${machine.root}/checkout)/tests/sample.log"`;
  const check = `echo good > ${fixture}; grep -q good tests/sample.log; code=$?; echo bad $$ > ${fixture}; exit $code`;
  machine.write({ "../checkout": machine.repo, "check.sh": check });
  await machine.startTask();
  await machine.expectError(DONE, "evidence_stale");
});

Deno.test("a malformed git configuration is an error, and no pass is reused", async () => {
  await using machine = await createRepository({ "check.sh": "grep -q good a.js\n", "a.js": "good\n" });
  machine.write({ ".gitignore": "a.js\n" });
  await machine.startTask();
  await machine.runJson(VALIDATE);
  machine.write({ ".git/config": "[core\n", "a.js": "bad\n" });
  await machine.expectError(DONE, "git_failed");
});

Deno.test("an unfinished merge is rejected until it is committed", async () => {
  await using machine = await createRepository({ "check.sh": "test -f notes.yml\n", "notes.yml": "a\n" });
  await machine.startTask();
  machine.runShell(`git checkout -qb other; echo b > notes.yml; git commit -qam B; git checkout -q main
    echo c > notes.yml; git commit -qam C; ! git merge -q other`);
  assert.deepEqual((await machine.expectError(DONE, "merge_in_progress")).details.files, ["notes.yml"]);
  machine.runShell("echo d > notes.yml; git add notes.yml");
  await machine.expectError(DONE, "merge_in_progress");
  machine.runShell("git commit -qm Merge");
  assert.equal((await machine.runJson(DONE)).task.state, "done");
});

Deno.test("conflicts from git stash pop are rejected, and an override lists them", async () => {
  await using machine = await createRepository({ "check.sh": "test -f notes.yml\n", "notes.yml": "a\n" });
  await machine.startTask();
  machine.runShell("echo b > notes.yml; git stash -q; echo c > notes.yml; git commit -qam C; ! git stash pop -q");
  await machine.expectError(DONE, "merge_in_progress");
  const { evidence } = await machine.runJson("task done 1 --note Done --allow-unvalidated --override-reason Needed");
  assert.match(evidence.waived.at(-1), /conflicts in notes\.yml/);
});
