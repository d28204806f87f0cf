import assert from "node:assert/strict";
import { SYSTEM_CLOCK } from "../../src/base/clock.ts";
import { HOUR } from "../../src/base/time.ts";
import { createServiceContext } from "../../src/services/runtime/service_context.ts";
import { StoreConnection } from "../../src/services/runtime/store_connection.ts";
import { asActor, Sandbox } from "../support/sandbox.ts";

Deno.test("a transaction takes its time from the connection's clock", async () => {
  await using sandbox = new Sandbox();
  let time = 0;
  const connection = new StoreConnection(sandbox.database, { clock: { ...SYSTEM_CLOCK, now: () => time } });
  const context = createServiceContext(connection, { actor: { id: "a", name: "a", kind: "agent" } });
  assert.equal(await context.read((tx) => tx.now), "1970-01-01T00:00:00.000Z");
  time = HOUR;
  assert.deepEqual([await context.write((tx) => tx.now), context.clock.now()], ["1970-01-01T01:00:00.000Z", HOUR]);
  await connection.close();
});

Deno.test("the executable expires a lease by the clock offset file, and rejects an invalid offset", async () => {
  await using sandbox = await Sandbox.createProject();
  const clock = sandbox.installClock();
  await sandbox.runJson("task start --title Reprice");
  clock.advance(6 * HOUR);
  assert.match((await sandbox.expectError("task claim 1", "active_run_exists", asActor("other"))).message, /in 2h/);
  clock.advance(2 * HOUR);
  assert.equal((await sandbox.runJson("run list --status stale")).total, 1);
  Deno.writeTextFileSync(sandbox.env.ISTOK_CLOCK_OFFSET_FILE, "tomorrow");
  await sandbox.expectError("task list", "invalid_argument");
});
