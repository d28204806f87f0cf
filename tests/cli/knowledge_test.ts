import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a knowledge item transitions from draft to current to superseded, and is marked stale when its sources change", async () => {
  await using sandbox = await Sandbox.createProject({ "src/refund.ts": "export const refund = 1;\n" });
  await sandbox.runJson(`task create --title "Refund twice"`);
  const previewKnowledge = async () => (await sandbox.runJson("context preview 1")).snapshot.knowledge;
  const { item } = await sandbox.runJson(
    `knowledge add "How refunds settle" --summary Nightly --source refund.ts:1 --source task:1`,
    {
      cwd: `${sandbox.repo}/src`,
    },
  );
  assert.deepEqual([item.status, item.sources.map(({ label }) => label)], ["draft", ["src/refund.ts", "task:1"]]);
  assert.deepEqual(await previewKnowledge(), []);
  await sandbox.runJson(`knowledge promote ${item.id} --expected-revision 1`);
  assert.deepEqual((await previewKnowledge()).map(({ summary, stale }) => [summary, stale]), [["Nightly", false]]);

  sandbox.write({ "src/refund.ts": "export const refund = 2;\n" });
  await sandbox.runJson(`knowledge update ${item.id} --tag money --source src/refund.ts`);
  assert.deepEqual((await previewKnowledge())[0].changed_sources, ["src/refund.ts"]);
  assert.match(await sandbox.runText(`knowledge read ${item.id}`), /may be stale: src\/refund\.ts changed/);
  assert.equal((await sandbox.runJson("context doctor")).findings[0].kind, "stale_knowledge");
  assert.equal((await sandbox.runJson(`knowledge review ${item.id}`)).item.stale, false);
  Deno.removeSync(`${sandbox.repo}/src/refund.ts`);
  assert.equal((await sandbox.runJson(`knowledge review ${item.id}`)).item.stale, true);

  const next = (await sandbox.runJson(`knowledge add "How refunds settle now"`)).item;
  const replaced = await sandbox.runJson(`knowledge supersede ${item.id} ${next.id}`);
  assert.deepEqual([replaced.item.status, replaced.successor.status], ["superseded", "current"]);
  assert.deepEqual((await previewKnowledge()).map(({ id }) => id), [next.id]);
  assert.equal((await sandbox.runJson("knowledge search refunds")).total, 1);
  await sandbox.expectError(`knowledge promote ${item.id}`, "invalid_transition");
  await sandbox.expectError(`knowledge supersede ${next.id} ${item.id}`, "invalid_transition");

  sandbox.write({ "src/again.ts": "export const refundTwice = 1;\n" });
  const sourcedItem = (await sandbox.runJson("knowledge add Ledger --source src/again.ts")).item;
  await sandbox.runJson(`knowledge promote ${sourcedItem.id}`);
  assert.equal((await previewKnowledge()).find(({ id }) => id === sourcedItem.id).why, "drawn from src/again.ts");

  sandbox.write({ "outside.txt": "x" }, sandbox.root);
  for (const source of ["../outside.txt", "src", "task:9", "run:0123abcd"]) {
    await sandbox.expectError(`knowledge add Lost --source ${source}`, "not_found");
  }
});

Deno.test("knowledge export omits private items and overwrites only its own files", async () => {
  await using sandbox = await Sandbox.createProject();
  const { item } = await sandbox.runJson(`knowledge add "../Deploys" --body "Push the tag."`);
  await sandbox.runJson(`knowledge add "Vault layout" --private`);
  const output = await sandbox.runText("knowledge export");
  assert.ok(output.includes("Push the tag.") && !output.includes("Vault"));
  assert.equal(await sandbox.runText(`knowledge export ${item.id}`), output);
  assert.equal(sandbox.git(["status", "--porcelain"]), "");

  await sandbox.expectError("knowledge export README.md", "invalid_argument");
  assert.equal(Deno.readTextFileSync(`${sandbox.repo}/README.md`), "# Shop\n");
  await sandbox.runJson("knowledge export --output all.md");
  await sandbox.runJson("knowledge export all.md");
  assert.match(Deno.readTextFileSync(`${sandbox.repo}/all.md`), /Push the tag\./);

  const listExportedFiles = () => [...Deno.readDirSync(`${sandbox.repo}/docs`)].map(({ name }) => name).sort();
  sandbox.write({ "docs/mine-0123abcd.md": "Mine" });
  await sandbox.runJson("knowledge export docs");
  assert.deepEqual(listExportedFiles(), [`deploys-${item.id.slice(-8)}.md`, "index.md", "mine-0123abcd.md"]);
  await sandbox.runJson(`knowledge update ${item.id} --private`);
  await sandbox.runJson("knowledge export docs");
  assert.deepEqual(listExportedFiles(), ["index.md", "mine-0123abcd.md"]);
  assert.doesNotMatch(Deno.readTextFileSync(`${sandbox.repo}/docs/index.md`), /Deploys/);
});
