import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const getTitles = ({ records }) => records.map(({ title }) => title);

Deno.test("context: replacing text requires the current revision and keeps the old text in the history", async () => {
  await using sandbox = await Sandbox.createProject();
  const { record } = await sandbox.runJson(
    `context add "Use pnpm" --kind instruction --body "Never npm." --tag tools --path ./src/`,
  );
  assert.deepEqual([record.revision, record.delivery, record.paths], [1, "always", ["src"]]);
  const id = record.id.slice(-8);

  await sandbox.expectError(`context update ${id} --body "Never yarn."`, "invalid_argument");
  await sandbox.expectError(`context update ${id} --clear body`, "invalid_argument");
  await sandbox.runJson(`context update ${id} --body "Never yarn." --expected-revision 1`);
  await sandbox.expectError(`context update ${id} --body Late --expected-revision 1`, "revision_conflict");
  await sandbox.expectError(`context disable ${id} --expected-revision 1`, "revision_conflict");
  const blank = await sandbox.runJson(["context", "update", id, "--body", "", "--tag", ""]);
  assert.deepEqual([blank.record.revision, blank.record.body, blank.record.tags], [2, "Never yarn.", ["tools"]]);
  const cleared = await sandbox.runJson(`context update ${id} --clear tag --clear path`);
  assert.deepEqual([cleared.record.tags, cleared.record.paths], [[], []]);

  const { history } = await sandbox.runJson(`context show ${record.id}`);
  assert.deepEqual(history[1].changes, { body: { from: "Never npm.", to: "Never yarn." } });
  assert.deepEqual(getTitles(await sandbox.runJson("context search yarn")), ["Use pnpm"]);
  assert.equal((await sandbox.runJson(["context", "search", "never npm"])).partial, true);

  await sandbox.runJson(`context delete ${id}`);
  await sandbox.expectError(`context show ${id}`, "not_found");
  assert.equal((await sandbox.runJson("context list")).total, 0);
  await sandbox.runJson(`context restore ${id}`);
  assert.match(await sandbox.runText(`context show ${id}`), /Never yarn\./);
});

Deno.test("context: invalid input is rejected, and a record is scoped to its project", async () => {
  await using sandbox = await Sandbox.createProject({ "a.txt": "a", "nested/b.txt": "b" });
  for (
    const flags of [
      "--expires-at 2030-02-31",
      "--expires-at soon",
      "--expires-at 9999999d",
      "--path ../x",
      "--kind law",
    ]
  ) {
    assert.equal((await sandbox.expectError(`context add Rule ${flags}`, "invalid_argument")).exitCode, 2);
  }
  const { record } = await sandbox.runJson("context add Rule --expires-at 2090-01-31T18:00+02:00");
  assert.equal(record.expires_at, "2090-01-31T16:00:00.000Z");
  await sandbox.expectError(`context update ${record.id} --superseded-by ${record.id}`, "invalid_argument");
  const next = (await sandbox.runJson(`context add Next --supersedes ${record.id} --expires-at 30d`)).record;
  await sandbox.expectError(`context update ${next.id} --superseded-by ${record.id}`, "invalid_transition");

  const nested = { cwd: `${sandbox.repo}/nested` };
  await sandbox.runJson("init", nested);
  await sandbox.expectError(`context show ${next.id}`, "not_found", nested);
  assert.equal((await sandbox.runJson(`context search ${next.id}`, nested)).total, 0);
  assert.equal((await sandbox.runJson("context search Next", nested)).total, 0);
});

Deno.test("context and knowledge: search supports any writing system and accepts any query", async () => {
  await using sandbox = await Sandbox.createProject();
  for (const [noun, key] of [["context", "records"], ["knowledge", "items"]]) {
    await sandbox.runJson([noun, "add", "请不要直接修改数据库结构", "--body", "МИГРАЦИИ go through x::y in src/a.ts"]);
    await sandbox.runJson([noun, "add", "Other\x1b[2J", "--tag", "Misc"]);
    for (const query of ["数据", "миграции", "x::y", "src/a.ts", "::", "HROUG", "миграции unheard"]) {
      const result = await sandbox.runJson([noun, "search", query]);
      assert.deepEqual([result[key].length, result.partial], [1, query.includes("unheard")], query);
    }
    for (const query of ['"', "NOT", "C++", "it's", "title:*"]) await sandbox.runJson([noun, "search", query]);
    const tagged = await sandbox.runText(`${noun} list --tag misc`);
    assert.ok(tagged.includes("Other\\x1b[2J") && !tagged.includes("数据"));
  }
});

Deno.test("context doctor finds oversized, expired and duplicate records, and missing paths", async () => {
  await using sandbox = await Sandbox.createProject({
    "src/a.ts": "export {};\n",
    "app/(shop)/[id]/page.ts": "export {};\n",
  });
  const addRecord = async (...args) => (await sandbox.runJson(["context", "add", ...args])).record.id;
  await addRecord("Fine", "--path", "src/**", "--path", "*.ts", "--path", "app/(shop)/**", "--path", "app/(shop)/[id]");
  assert.deepEqual((await sandbox.runJson("context doctor")).findings, []);

  const expected = {
    oversized: [await addRecord("Long", "--body", "word ".repeat(2000))],
    expired: [await addRecord("Old", "--expires-at", "2020-01-01")],
    duplicate: [await addRecord("One", "--body", "Use tabs."), await addRecord("Two", "--body", "use TABS")],
    missing_path: [await addRecord("Moved", "--path", "lib/**")],
  };
  const { findings } = await sandbox.runJson("context doctor");
  assert.deepEqual(Object.fromEntries(findings.map(({ kind, ids }) => [kind, ids])), expected);
});
