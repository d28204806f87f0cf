/** `MODEL_SEED=7 MODEL_RUNS=500 deno task test tests/model/freshness_test.ts` runs the seeds from 7 to 506. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { IstokError } from "../../src/base/errors.ts";
import { buildDoneCommand, createRepository, ISOLATE_GIT } from "../evidence/repository.ts";

/** Tracked, untracked, ignored, outside the project, behind a symlink, and the source of a generated file. */
const PATHS = "a.txt src/b.js new.js cases/c.txt .env lib/d.js local.dat ../shared/e.js link.js spec.txt".split(" ");
const REQUIRED_PATH = "src/b.js";
const TEST_CONDITION = `for path in ${PATHS.slice(0, -1).join(" ")} generated.js; do
  text=; [ ! -f $path ] || read text < $path; [ "\${text% *}" != bad ] || code=1
done; [ -f ${REQUIRED_PATH} ] || code=1`;

const GIT_COMMANDS = [
  "git stash -q",
  "git stash -qu",
  "git stash -qa",
  "git stash pop -q",
  "git add -A",
  "git commit -qam Work",
];
const path = fc.constantFrom(...PATHS);
const FILE_EDIT = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(path, fc.constantFrom("bad", "bad", "good", "better")) },
  fc.tuple(path, fc.constant(undefined)),
).map(([path, text]) => ({ script: text ? `mkdir -p cases lib; echo ${text} > ${path}` : `rm -f ${path}` }));
const EDIT = fc.oneof(
  { weight: 4, arbitrary: FILE_EDIT },
  fc.constantFrom(...GIT_COMMANDS).map((script) => ({ script })),
);

const MAX_INTERFERED_RUNS = 8;
const REPEAT_COUNT = fc.constantFrom(1, 1, 2, 2, 3, MAX_INTERFERED_RUNS);

/** What another process does during one run of the check: `before` it reads the files, and `after`. */
const INTERFERENCE = fc.oneof(
  { weight: 3, arbitrary: EDIT.map(({ script }) => ({ after: script })) },
  EDIT.map(({ script }) => ({ before: script })),
  fc.constantFrom("-q", "-qu", "-qa").map((flags) => ({ before: `git stash ${flags}`, after: "git stash pop -q" })),
  { weight: 2, arbitrary: fc.record({ undo: fc.constantFrom("copy", "move"), repeatCount: REPEAT_COUNT }) },
  fc.tuple(fc.constantFrom("cases/c.txt", "local.dat"), REPEAT_COUNT).map(([path, repeatCount]) => (
    { ...buildChurningEdit(path), repeatCount }
  )),
);
const SCENARIO = fc.record({
  writesReport: fc.boolean(),
  steps: fc.array(
    fc.record({
      edits: fc.array(EDIT, { maxLength: 2 }),
      interferences: fc.array(INTERFERENCE, { maxLength: 3 }),
      command: fc.constantFrom("validate", "done"),
    }),
    { minLength: 2, maxLength: 3 },
  ),
});

async function createFixture() {
  const files = { "app/.gitignore": ".env\nlib/\n*.dat\n", "app/work.txt": "" };
  for (const name of ["app/a.txt", "app/src/b.js", "app/spec.txt", "shared/e.js"]) files[name] = "good\n";
  const machine = await createRepository(files, { checks: {}, directory: "app" });
  const { root, repo } = machine;
  // A scratch checkout redirects a path that a script contains, and the other process must write to the checkout.
  Deno.writeTextFileSync(`${root}/checkout`, repo);
  machine.write({
    "check.sh":
      `code=0; count=none; [ -n "$IS_ORACLE" ] || { read count < ${root}/count; echo $((count + 1)) > ${root}/count; }
interfere() { [ ! -s ${root}/$1-$count ] || (${ISOLATE_GIT}; cd "$(cat ${root}/checkout)"; . ${root}/$1-$count) > /dev/null 2>&1; }
interfere before; ${TEST_CONDITION}; interfere after
[ ! -s ${root}/writes-report ] || echo $$ > junit.xml; exit $code\n`,
    "generate.sh":
      'text=; [ ! -f spec.txt ] || read text < spec.txt; echo "$text" > generated.js; [ -f generated.js ]\n',
  });
  machine.runShell(`ln -s ${root}/linked.js link.js; git add -A; git commit -qm Checks; git tag start`);
  await machine.runJson("check add test -- sh check.sh");
  await machine.runJson("check add generate -- sh generate.sh");
  return machine;
}

/** Builds a write of data that is good while the check reads, and then bad with a content that differs each time. */
function buildChurningEdit(path) {
  return { before: `mkdir -p cases; echo good > ${path}`, after: `echo bad $$ > ${path}` };
}

/** Builds an edit that hides every cause of a failure while the check reads, and is then undone with its mtime. */
function buildUndoneEdit({ repo, root }, undo) {
  const readText = (path) => Deno.readTextFile(`${repo}/${path}`).catch(() => undefined);
  return Promise.all(PATHS.map(readText)).then((texts) => {
    if (!texts[PATHS.indexOf(REQUIRED_PATH)]) {
      return { before: `echo good > ${REQUIRED_PATH}`, after: `rm -f ${REQUIRED_PATH}` };
    }
    const path = PATHS[texts.findIndex((text) => text?.startsWith("bad"))] ?? PATHS[0];
    return undo === "move" && path !== "link.js"
      ? { before: `mv ${path} ${root}/saved; echo good > ${path}`, after: `mv ${root}/saved ${path}` }
      : { before: `cat ${path} > ${root}/saved; echo good > ${path}`, after: `cat ${root}/saved > ${path}` };
  });
}

/** Each interference takes place in `repeatCount` consecutive runs of the check, in a scratch checkout too. */
async function scheduleInterferences(machine, interferences) {
  const resolved = await Promise.all(
    interferences.map(async (item) =>
      Array(item.repeatCount ?? 1).fill(item.undo ? await buildUndoneEdit(machine, item.undo) : item)
    ),
  );
  Deno.writeTextFileSync(`${machine.root}/count`, "0\n");
  for (let index = 0; index < MAX_INTERFERED_RUNS; index++) {
    for (const phase of ["before", "after"]) {
      Deno.writeTextFileSync(`${machine.root}/${phase}-${index}`, resolved.flat()[index]?.[phase] ?? "");
    }
  }
}

/** Returns the outcome of the last `task done`: "done" or an error code. */
async function runScenario(machine, seed) {
  const [{ writesReport, steps }] = await fc.sample(SCENARIO, { seed, numRuns: 1, unbiased: true });
  Deno.writeTextFileSync(`${machine.root}/writes-report`, writesReport ? "yes" : "");
  machine.runShell(`git reset -q --hard start; git clean -qfdx ..; rm -f ../.git/refs/stash ../.git/logs/refs/stash
    echo good > ${machine.root}/linked.js`);
  // The baseline run executes the check too, and the interferences then edit the checkout during it.
  await machine.runJson(`project config verification ${seed % 10 === 0 ? "default" : "off"}`);
  const task = await machine.startTask();
  machine.write({ "work.txt": `${seed}\n` });
  let outcome;
  for (const [index, { edits, interferences, command }] of steps.entries()) {
    if (edits.length > 0) machine.runShell(edits.map(({ script }) => `{ ${script}; } || :`).join("\n"));
    await scheduleInterferences(machine, interferences);
    const isDone = command === "done" || index === steps.length - 1;
    outcome = await machine.runJson(isDone ? buildDoneCommand(task) : `run validate --task ${task}`).then(
      ({ evidence }) => evidence ? "done" : "validated",
      (error) => error instanceof IstokError ? error.code : Promise.reject(error),
    );
    if (outcome !== "done") continue;
    const verdict = machine.runShell("export IS_ORACLE=1; sh check.sh; sh generate.sh; sh check.sh", { mayFail: true });
    assert.notEqual(
      verdict,
      undefined,
      `Seed ${seed}: task done was accepted, and the check fails\n${JSON.stringify(steps)}`,
    );
    return outcome;
  }
  await machine.runJson(`task cancel ${task}`);
  return outcome;
}

Deno.test("task done is accepted only if the checks pass, whatever is edited before and while they run", async () => {
  const firstSeed = Number(Deno.env.get("MODEL_SEED") ?? 1);
  const runCount = Number(Deno.env.get("MODEL_RUNS") ?? 12);
  await using machine = await createFixture();
  const outcomeCounts = {};
  for (let seed = firstSeed; seed < firstSeed + runCount; seed++) {
    const outcome = await runScenario(machine, seed);
    outcomeCounts[outcome] = (outcomeCounts[outcome] ?? 0) + 1;
    if ((seed - firstSeed + 1) % 25 === 0) {
      console.log(`Seeds ${firstSeed} to ${seed}: ${JSON.stringify(outcomeCounts)}`);
    }
  }
  assert.ok(outcomeCounts.done > 0 && outcomeCounts.evidence_failed > 0, JSON.stringify(outcomeCounts));
});

Deno.test("a file that is moved away and back beside a rewritten report makes the check run again", async () => {
  await using machine = await createFixture();
  Deno.writeTextFileSync(`${machine.root}/writes-report`, "yes");
  Deno.writeTextFileSync(`${machine.root}/linked.js`, "good\n");
  const task = await machine.startTask();
  await scheduleInterferences(machine, []);
  await machine.runJson(`run validate --task ${task}`);
  machine.write({ "a.txt": "bad\n" });
  await scheduleInterferences(machine, [{ undo: "move" }]);
  await assert.rejects(machine.runJson(buildDoneCommand(task)), { code: "evidence_failed" });
});

const REPEATED_INTERFERENCES = {
  "an overwrite that is undone": { edit: "echo bad > a.txt", interference: { undo: "copy" } },
  "an overwrite of a symlink's target that is undone": { edit: "echo bad > link.js", interference: { undo: "copy" } },
  "a temporary file": { edit: `rm ${REQUIRED_PATH}; touch src/kept`, interference: { undo: "copy" } },
  "a write of ignored data": { edit: "echo bad > local.dat", interference: buildChurningEdit("local.dat") },
};

Deno.test("a write that another process makes in every run is not taken for the check's own", async () => {
  await using machine = await createFixture();
  for (const [name, { edit, interference }] of Object.entries(REPEATED_INTERFERENCES)) {
    machine.runShell(`git reset -q --hard start; git clean -qfdx; echo good > link.js; sh generate.sh`);
    const task = await machine.startTask();
    machine.runShell(edit);
    await scheduleInterferences(machine, [{ ...interference, repeatCount: MAX_INTERFERED_RUNS }]);
    await assert.rejects(machine.runJson(buildDoneCommand(task)), { code: "evidence_stale" }, name);
    await machine.runJson(`task cancel ${task}`);
  }
});
