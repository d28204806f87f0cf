import assert from "node:assert/strict";
import { waitUntil } from "../../tests/support/sandbox.ts";
import { StoreConnection } from "../services/runtime/store_connection.ts";
import { Job } from "./job.ts";

/** Creates a job that blocks until `unblock()` and then writes. With `writesFirst`, it also writes before blocking. */
function createBlockedJob(connection, { writesFirst = false } = {}) {
  const barrier = Promise.withResolvers();
  const writes = [];
  const actor = { id: "a", name: "a", kind: "agent" };
  const job = new Job({ connection, frontEnd: "mcp", actor, role: "worker", cwd: "/" }, false, async (context) => {
    if (writesFirst) await context.write(() => writes.push("first"));
    context.progress("Indexing", 1, 4);
    await barrier.promise;
    await context.write(() => writes.push("claim"));
    return "claimed";
  });
  return { job, writes, unblock: barrier.resolve };
}

const createRequest = (signal = new AbortController().signal) => ({ signal });

Deno.test("a job whose request timed out writes only while another request is pending", async () => {
  const directory = Deno.makeTempDirSync();
  const connection = new StoreConnection(`${directory}/istok.db`);
  await connection.open();
  const [abandoned, resumed, partiallyWritten, cancelled] = [{}, {}, { writesFirst: true }, {}].map((options) =>
    createBlockedJob(connection, options)
  );
  const cancelController = new AbortController();
  const rejection = assert.rejects(cancelled.job.waitForResult(createRequest(cancelController.signal), 60_000));
  const first = await Promise.all(
    [abandoned, resumed, partiallyWritten].map(({ job }) => job.waitForResult(createRequest(), 1)),
  );
  assert.deepEqual(first, [undefined, undefined, undefined]);
  assert.equal(abandoned.job.progressMessage, "Indexing (1 of 4)");

  const second = resumed.job.waitForResult(createRequest(), 60_000);
  cancelController.abort();
  for (const { unblock } of [abandoned, partiallyWritten, cancelled, resumed]) unblock();
  // `resumed` is unblocked last, so every other job has attempted its write when `second` resolves.
  await Promise.all([rejection, second, waitUntil(() => !abandoned.job.isResumable)]);
  assert.deepEqual([await second, resumed.writes], ["claimed", ["claim"]]);
  assert.deepEqual([abandoned.job.isResumable, abandoned.writes, cancelled.writes], [false, [], []]);
  assert.deepEqual([partiallyWritten.job.isResumable, partiallyWritten.writes], [true, ["first"]]);
  assert.deepEqual([await partiallyWritten.job.waitForResult(createRequest(), 60_000), partiallyWritten.writes], [
    "claimed",
    ["first", "claim"],
  ]);
  await connection.close();
  Deno.removeSync(directory, { recursive: true });
});
