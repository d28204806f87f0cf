import assert from "node:assert/strict";
import { Agent } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";
import { assertSizeBelow } from "./support.ts";

const TASK = { title: "refundInvoice returns the wrong amount", description: "A refund must negate the invoice." };
const LOCALE_RULE = /Keep the keys sorted/;

async function createSandboxWithRules() {
  const sandbox = await Sandbox.createProject({
    "src/refund.ts": "export function refundInvoice(amount: number) {\n  return amount;\n}\n",
    "locales/de.ts": 'export default { amount: "Betrag" };\n',
    "locales/fr.ts": 'export default { amount: "Montant" };\n',
    "test.sh": "grep -q -- -amount src/refund.ts\n",
  });
  await sandbox.runJson("check add test -- sh test.sh");
  await sandbox.runJson('context add "Use pnpm" --kind instruction');
  await sandbox.runJson('context add Translations --kind constraint --path locales/** --body "Keep the keys sorted."');
  return sandbox;
}

Deno.test("a repeated task_start returns only what is new to the caller", async () => {
  await using sandbox = await createSandboxWithRules();
  const worktree = sandbox.addWorktree("refunds");
  const completeClaim = /must negate[^]*Use pnpm[^]*return amount/;
  {
    await using agent = await Agent.connect(sandbox);
    assert.match(await agent.callText("task_start", TASK), completeClaim);
    const repeated = assertSizeBelow(await agent.callText("task_start", { task_id: 1, dir: worktree }), 700);
    assert.ok(repeated.includes(worktree), repeated);
    assert.doesNotMatch(repeated, /must negate|Use pnpm|return amount/);

    await sandbox.runJson('task comment 1 --body "Zero stays zero"');
    const afterComment = await agent.callText("task_start", { task_id: 1 });
    assert.equal(afterComment.match(/Zero stays zero/g).length, 1);
    assert.doesNotMatch(afterComment, /Use pnpm/);
    assert.match(await agent.callText("task_start", { task_id: 1, full: true }), completeClaim);
  }
  await using nextSession = await Agent.connect(sandbox);
  assert.match(await nextSession.callText("task_start", { task_id: 1 }), completeClaim);
});

Deno.test("a repeated task start omits the snapshot from text, and keeps it in the CLI's JSON", async () => {
  await using sandbox = await createSandboxWithRules();
  const { snapshot } = await sandbox.runJson(["task", "start", "--title", TASK.title]);
  assert.doesNotMatch(await sandbox.runText("task start 1"), /Use pnpm|return amount/);
  assert.deepEqual((await sandbox.runJson("task start 1")).snapshot, snapshot);
});

Deno.test("a path rule for an unlikely file is delivered once, after the run changes a matching file", async () => {
  await using sandbox = await createSandboxWithRules();
  await using agent = await Agent.connect(sandbox);
  assert.doesNotMatch(await agent.callText("task_start", TASK), LOCALE_RULE);
  assert.ok((await sandbox.runJson("context preview 1")).snapshot.files.includes("locales/de.ts"));
  const recordProgress = () => agent.callText("task_progress", { task_id: 1, body: "Working" });
  sandbox.write({ "src/refund.ts": "export const refundInvoice = (amount: number) => -amount;\n" });
  assert.doesNotMatch(await recordProgress(), LOCALE_RULE);

  sandbox.write({ "locales/de.ts": 'export default { amount: "Summe" };\n' });
  assert.match(await agent.callText("run_validate", { task_id: 1 }), LOCALE_RULE);
  assert.doesNotMatch(await recordProgress(), LOCALE_RULE);
});

Deno.test("task done delivers an unsent path rule and comment in one rejection, and completes when it is repeated", async () => {
  await using sandbox = await createSandboxWithRules();
  await sandbox.runJson(["task", "start", "--title", TASK.title]);
  sandbox.write({
    "src/refund.ts": "export const refundInvoice = (amount: number) => -amount;\n",
    "locales/fr.ts": 'export default { amount: "Somme" };\n',
  });
  await sandbox.runJson('task comment 1 --body "Round the refund" --actor-id reviewer');
  const { message } = await sandbox.expectError("task done 1 --note Negated", "task_changed");
  assert.match(message, /Round the refund[^]*locales\/fr\.ts[^]*Keep the keys sorted/);
  assert.equal((await sandbox.runJson("task done 1 --note Negated")).task.state, "done");
});

Deno.test("a claim names the nearest test, with a command that runs only its file", async () => {
  const buildTestFile = (name) =>
    `import test from "node:test";\n\ntest("${name} adds up", () => {\n  console.log("ran ${name}");\n});\n`;
  await using sandbox = await Sandbox.createProject({
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
    "cart.js": "export function total() {}\n",
    "test/cart.test.js": buildTestFile("total"),
    "test/mail.test.js": buildTestFile("mail"),
  });
  await using agent = await Agent.connect(sandbox);
  const claim = await agent.callText("task_start", { title: "The cart's total is wrong" });
  const [, command] = /Nearest test[^]*test\/cart\.test\.js:3-5 total adds up[^]*\nRun: (.*)/.exec(claim) ??
    assert.fail(claim);
  const { stdout } = new Deno.Command("sh", { args: ["-c", command], cwd: sandbox.repo }).outputSync();
  assert.deepEqual(new TextDecoder().decode(stdout).match(/ran \w+/g), ["ran total"]);
});

Deno.test("the files that a finished task changed rank first for a similar task, before any commit", async () => {
  await using sandbox = await Sandbox.createProject({ "a.md": "Sending\n", "b.md": "Sending\n" });
  await sandbox.runJson('task start --title "Sending stalls under throttling"');
  sandbox.write({ "b.md": "Sending\n\n" });
  await sandbox.runJson("task done 1 --note Done --allow-unvalidated --override-reason Prose");
  sandbox.write({ "b.md": "Sending\n" });
  const { snapshot } = await sandbox.runJson('task start --title "Sending ignores throttling"');
  assert.deepEqual(snapshot.files, ["b.md", "a.md"]);
});
