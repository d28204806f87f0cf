import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Database } from "../../store/database.ts";
import { applyMigrations } from "../../store/migrations.ts";
import { addEntry } from "../entries/editing.ts";
import { sumBytes } from "./budget.ts";
import { DELIVERY_MODES, RECORD_TABLE } from "./records.ts";
import { selectRecords } from "./selection.ts";

const BUDGET = 8192;
const REQUEST = { topic: { title: "Refund an invoice", body: "" }, files: [], references: [] };

function createEmptyProject() {
  const db = new Database(":memory:");
  applyMigrations(db);
  const tx = { db, now: "2030-01-01T00:00:00.000Z", actor: { id: "a", name: "a", kind: "person" } };
  db.insert("projects", { id: "p", name: "p", created_at: tx.now, updated_at: tx.now });
  const addRecord = (fields) =>
    addEntry(tx, RECORD_TABLE, "p", { kind: "note", delivery: "ranked", priority: 2, ...fields });
  return { tx, addRecord, [Symbol.dispose]: () => db.close() };
}

Deno.test("selection within the budget lists every required or relevant record as delivered or omitted", async () => {
  const recordArbitrary = fc.record({
    size: fc.nat(1200),
    delivery: fc.constantFrom(...DELIVERY_MODES),
    enabled: fc.boolean(),
    private: fc.constantFrom(false, false, false, true),
    requested: fc.constantFrom(false, false, false, true),
  });
  const property = fc.property(fc.array(recordArbitrary, { maxLength: 30, size: "max" }), (recordInputs) => {
    using project = createEmptyProject();
    const records = recordInputs.map(({ size, requested, ...fields }) => ({
      ...project.addRecord({ title: "Refunds", body: "я ".repeat(size), ...fields }),
      requested: requested && fields.enabled,
    }));
    const createDeliveryFilter = (delivery) => (record) =>
      record.delivery === delivery && record.enabled && !record.private;
    const required = records.filter((record) => record.requested || createDeliveryFilter("always")(record));
    const ranked = records.filter((record) => !record.requested && createDeliveryFilter("ranked")(record));
    const references = records.filter(({ requested }) => requested).map(({ id }) => id);
    const runSelection = () => selectRecords(project.tx, "p", { ...REQUEST, references });
    const getSortedIds = (entries) => entries.map(({ id }) => id).sort();

    if (sumBytes(required) > BUDGET) {
      return assert.throws(runSelection, ({ code, details }) => {
        assert.deepEqual([code, getSortedIds(details.records)], ["context_budget", getSortedIds(required)]);
        return true;
      });
    }
    const { delivered, usage, omitted } = runSelection();
    assert.ok(usage.used === sumBytes(delivered) && usage.used <= BUDGET);
    assert.deepEqual(getSortedIds(delivered.slice(0, required.length)), getSortedIds(required));
    assert.deepEqual(getSortedIds([...delivered, ...omitted]), getSortedIds([...required, ...ranked]));
    assert.ok(omitted.every(({ bytes }) => usage.used + bytes > BUDGET));
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});

Deno.test("records rank by term IDF and priority", () => {
  using project = createEmptyProject();
  project.addRecord({ title: "Refund of an invoice" });
  project.addRecord({ title: "Invoice colours", priority: 1 });
  project.addRecord({ title: "Invoice fonts" });
  const { delivered } = selectRecords(project.tx, "p", REQUEST);
  assert.deepEqual(delivered.map(({ title }) => title), ["Refund of an invoice", "Invoice colours", "Invoice fonts"]);
});
