import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DataPaths } from "../../src/base/data_paths.ts";
import { readManifestEntries } from "../../src/domain/run/manifest_storage.ts";
import { Database } from "../../src/store/database.ts";
import { listDirectory } from "../../src/system/fs/files.ts";
import { pruneManifests } from "../../src/domain/run/manifest_gc.ts";
import { loadManifest, saveManifest } from "../../src/domain/run/manifests.ts";
import { Manifest } from "../../src/system/scan/manifest.ts";
import { Machine } from "../exchange/machine.ts";
import { buildDoneCommand, createRepository } from "./repository.ts";

const toManifest = (entries) => Manifest.fromEntries([...entries].sort(([a], [b]) => a < b ? -1 : 1));

Deno.test("a manifest reads, compares and updates like a map", () => {
  const path = fc.oneof(
    fc.nat(400).map((number) => `src/${number}.ts`),
    fc.constantFrom("a b", "a\nb", "中", "😀", "\uffff"),
  );
  const entry = fc.constantFrom("100644 aa", "100755 aa", "120000 bb", "0 ");
  const entries = fc.array(fc.tuple(path, entry), { maxLength: 300, size: "max" });
  fc.assert(
    fc.property(entries, fc.array(fc.tuple(path, fc.option(entry))), (initial, changes) => {
      const before = new Map(initial);
      const after = new Map(new Map([...before, ...changes]).entries().filter(([, entry]) => entry));
      const updated = toManifest(before).apply(new Map(changes));
      assert.equal(updated.text, toManifest(after).text);
      const paths = [...new Set([...before.keys(), ...after.keys()])].sort();
      for (const path of paths) assert.equal(updated.get(path), after.get(path));
      const expected = paths.map((path) => ({ path, before: before.get(path), after: after.get(path) }));
      assert.deepEqual(toManifest(before).diff(updated), expected.filter(({ before, after }) => before !== after));
    }),
    { seed: 1, numRuns: 100 },
  );
});

Deno.test("manifests of alternating branches are stored as their few differences, and survive pruning", async () => {
  await using machine = await Machine.createWithProject();
  const branches = [0, 1].map((branch) =>
    new Map(
      Array.from(
        { length: 2000 },
        (_, index) => [`src/${index}.ts`, `100644 ${index % 5 ? index : `branch-${branch}`}`],
      ),
    )
  );
  const saved = new Map();
  await machine.createContext().write((tx) => {
    for (let task = 0; task < 20; task++) {
      const manifest = toManifest(branches[task % 2].set(`src/${task}.ts`, "100644 edited"));
      saved.set(saveManifest(tx, { root: machine.repo, fingerprint: `branch-${task}`, manifest }), manifest.text);
    }
    for (const [id, text] of saved) assert.equal(loadManifest(tx, id).text, text);
    assert.ok(tx.db.value("SELECT max(length(entries)) FROM manifests") < 100);
    assert.deepEqual(tx.db.values("SELECT file FROM manifests WHERE file NOTNULL"), ["branch-0", "branch-1-branch-0"]);
    assert.ok(pruneManifests(tx, () => true, false) > 0);
    assert.deepEqual(tx.db.values("SELECT id FROM manifests ORDER BY rowid"), ["branch-0", "branch-19"]);
    assert.equal(loadManifest(tx, "branch-19").text, saved.get("branch-19"));
  });
});

Deno.test("gc frees the manifests of completed tasks, and keeps the base and the pass of an open run", async () => {
  await using machine = await createRepository({
    ".gitignore": ".env\n",
    "check.sh": "test -f .env\n",
    "a": "",
    "b": "",
  });
  for (const task of [1, 2, 3]) {
    await machine.startTask();
    machine.write({ "work.js": `${task}\n`, ".env": `A=${task}\n` });
    await machine.runJson(task < 3 ? buildDoneCommand(task) : "run validate --task 3");
  }
  assert.ok((await machine.runJson("gc")).manifests.bytes > 0);
  assert.equal((await machine.runJson("gc")).manifests.bytes, 0);
  const { executions, evidence } = await machine.runJson(buildDoneCommand(3));
  assert.deepEqual([executions, evidence.changed_files], [[], [{ path: "work.js", change: "modified" }]]);
});

Deno.test("a large manifest is a file that a backup includes, that is stored again if lost, and that gc frees", async () => {
  const files = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`${"a".repeat(200)}${index}`, ""]));
  await using machine = await createRepository({ ...files, "check.sh": "test -f work.js\n" });
  const directory = new DataPaths(machine.db.path).manifests;
  await machine.startTask();
  const id = machine.db.value("SELECT base_manifest FROM runs");
  assert.deepEqual(listDirectory(directory), [id]);
  const text = Deno.readTextFileSync(`${directory}/${id}`);
  await machine.runJson(`backup ${machine.root}/backup.db`);
  const backup = new Database(`${machine.root}/backup.db`);
  const row = backup.get("SELECT id, base, file FROM manifests");
  assert.deepEqual([row.file, readManifestEntries(backup, row)], [null, text]);
  backup.close();

  Deno.removeSync(directory, { recursive: true });
  await machine.startTask();
  machine.write({ "work.js": "" });
  assert.deepEqual((await machine.runJson(buildDoneCommand(1))).evidence.changed_files.map(({ path }) => path), [
    "work.js",
  ]);
  await machine.runJson(buildDoneCommand(2));
  machine.runShell("rm aa*");
  await machine.runJson(buildDoneCommand(await machine.startTask()));
  assert.ok((await machine.runJson("gc")).manifests.bytes > text.length);
  assert.deepEqual(listDirectory(directory), []);
});
