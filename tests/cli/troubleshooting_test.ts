import assert from "node:assert/strict";
import { SHOP_FILES } from "../support/fixtures.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("the troubleshooting commands for a project, a task and a run print the expected text", async () => {
  await using sandbox = Sandbox.createRepository(SHOP_FILES);
  await sandbox.runJson("init --name acme-api");
  for (let number = 1; number <= 12; number++) await sandbox.runJson(`task create --title "Change ${number}"`);
  const assertOutput = async (command, expected) => assert.match(await sandbox.runText(command), expected, command);

  await assertOutput("version", /^istok \d+\.\d+\.\d+/);
  await assertOutput("project show", /^acme-api\n/);
  await assertOutput("project list", /^acme-api\t.*12 ready/);
  await assertOutput("project rebind acme-api", /Rebound acme-api/);
  await assertOutput("task list", /^1\tready/);
  await assertOutput("task ready", /^12\tready\tP2\tChange 12/m);
  await assertOutput("task claim 12", /^Started #12/);
  await assertOutput("task show 12", /in_progress · tester's lease ends 20/);
  const [id] = (await sandbox.runText("run list --task 12")).split("\t");
  await assertOutput(`run show ${id}`, /revision 1\n[^]*Lease: +[\da-f-]{36}\n/);
  await assertOutput(`run recover ${id} --reason "Lost local lease token" --force`, /revision 2/);
  await assertOutput(
    `run abandon ${id} --expected-revision 2 --reason "Restarting with a different approach"`,
    /^Abandoned/,
  );
  await assertOutput("task show 12", /^#12 Change 12\nready[^]*Restarting with a different approach/);
});
