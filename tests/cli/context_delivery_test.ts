import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const FILES = {
  "src/billing/refund.ts": "export function refundInvoice(total: number) {\n  return -total;\n}\n",
  "src/mail/send.ts": "export function sendNewsletter() {}\n",
};

async function createSandboxWithTask() {
  const sandbox = await Sandbox.createProject(FILES);
  await sandbox.runJson(`task create --title "Refund an invoice twice"`);
  return sandbox;
}

Deno.test("context preview returns each applicable record with its reason", async () => {
  await using sandbox = await createSandboxWithTask();
  const addRecord = async (args) => (await sandbox.runJson(`context add ${args}`)).record.id;
  await addRecord(`"Use pnpm" --kind instruction`);
  await addRecord(`"Refunds are idempotent" --kind decision`);
  await addRecord(`"Money is whole cents" --path src/billing`);
  await addRecord(`"Plain text only" --path src/mail/**`);
  await addRecord(`"Logos are blue"`);
  await addRecord(`"Refund rule that expired" --kind instruction --expires-at 2020-01-01`);
  const disabled = await addRecord(`"Refund rule that is off" --kind instruction`);
  await sandbox.runJson(`context disable ${disabled}`);
  const manual = await addRecord(`"Refund runbook" --delivery manual`);
  const secret = await addRecord(`"Refund account" --kind instruction --private`);
  const previewReasons = async (flags = "") => {
    const { snapshot } = await sandbox.runJson(`context preview 1 ${flags}`);
    return Object.fromEntries(snapshot.records.map(({ title, why }) => [title, why]));
  };

  assert.deepEqual(await previewReasons(), {
    "Use pnpm": "always",
    "Refunds are idempotent": "matches refund",
    "Money is whole cents": "its path covers src/billing/refund.ts",
  });
  assert.deepEqual(await previewReasons(`--context-id ${manual} --context-id ${secret} --context-limit 1`), {
    "Use pnpm": "always",
    "Refund runbook": "requested",
    "Refund account": "requested",
  });
  await sandbox.expectError(`context preview 1 --context-id ${disabled}`, "invalid_argument");
  await sandbox.expectError("context preview 1 --without-retrieval", "invalid_argument");
  const { snapshot } = await sandbox.runJson(`context preview 1 --without-retrieval --override-reason "No index"`);
  assert.deepEqual([snapshot.files, snapshot.retrieval, snapshot.records.length], [[], [], 2]);
  assert.match(await sandbox.runText("context preview 1"), /Use pnpm[^]*Likely files[^]*refundInvoice/);
});

Deno.test("a rule over the budget warns when added and fails the preview until the documented fix is applied", async () => {
  await using sandbox = await createSandboxWithTask();
  const { record, warnings } = await sandbox.runJson([
    "context",
    "add",
    "Refund policy",
    "--kind",
    "instruction",
    "--body",
    "я".repeat(4200),
  ]);
  assert.match(warnings[0], /Every claim will fail.*Refund policy/);
  const error = await sandbox.expectError("context preview 1", "context_budget");
  assert.match(error.message, /Refund policy/);
  assert.equal(error.details.records[0].id, record.id);

  assert.match(await sandbox.runText("context doctor"), /over_budget/);
  await sandbox.runJson(`context update ${record.id} --expected-revision ${record.revision} --delivery ranked`);
  const { snapshot } = await sandbox.runJson("context preview 1");
  assert.deepEqual([snapshot.records, snapshot.left_out[0].id, snapshot.left_out_total], [[], record.id, 1]);
  await sandbox.expectError(`context preview 1 --context-id ${record.id}`, "context_budget");
  await sandbox.runJson("project config budget_records 9KiB");
  assert.equal((await sandbox.runJson("context preview 1")).snapshot.records.length, 1);
});
