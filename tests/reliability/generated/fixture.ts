import assert from "node:assert/strict";
import { backup, DatabaseSync } from "node:sqlite";
import { Database } from "../../../src/store/database.ts";
import { findInvariantViolations } from "../../../tasks/stress/invariants.ts";
import { createCliFrontEnd } from "./front_ends.ts";

export const FILES = {
  "README.md": "# Shop\n",
  "src/notes on how to add to a cart, and on its total.md": "addToCart\n",
  "src/cart.ts": "export function total() { return 1; }\nexport function addToCart() { return total(); }\n",
};
export const PASSING_ARGV = ["test", "-e", "README.md"];
export const FAILING_ARGV = ["test", "-e", "missing"];

/** Any call may renew a lease. */
const VOLATILE_COLUMNS = new Set(["expires_at"]);

/** A project with entities in every state, whose database is restored after each case. */
export class FuzzFixture {
  /** IDs and numbers, by kind. */
  idsByKind = { task: [], run: [], lease: [], execution: [], validation: [], artifact: [], record: [], item: [] };
  #database;
  #saved;
  #contents;
  #version;

  /** `owner` is the front end that will hold the leases of the open runs. */
  static async create(sandbox, owner = undefined) {
    const fixture = new FuzzFixture();
    await using cliFrontEnd = createCliFrontEnd(sandbox);
    fixture.#database = new Database(sandbox.database);
    await fixture.#populate(cliFrontEnd, owner ?? cliFrontEnd);
    fixture.#database.run("VACUUM INTO ?", `${sandbox.home}/saved.db`);
    fixture.#saved = new DatabaseSync(`${sandbox.home}/saved.db`);
    fixture.#contents = fixture.#readTables();
    new Deno.Command("mkfifo", { args: [`${sandbox.repo}/pipe`] }).outputSync();
    Deno.symlinkSync("loop", `${sandbox.repo}/loop`);
    return fixture;
  }

  /** Restores the database. Returns the tables that had changed and the invariants that were violated. */
  async reset() {
    const getDataVersion = () => this.#database.value("PRAGMA data_version");
    if (getDataVersion() === this.#version) return { changed: [], violatedInvariants: [] };
    const contents = this.#readTables();
    const changed = Object.keys(contents).filter((table) => contents[table] !== this.#contents[table]);
    const violatedInvariants = changed.length > 0 ? findInvariantViolations(this.#database) : [];
    if (changed.length > 0) await backup(this.#saved, this.#database.path, { rate: 1e6 });
    this.#version = getDataVersion();
    return { changed, violatedInvariants };
  }

  close() {
    this.#saved.close();
    this.#database.close();
  }

  #readTables() {
    const tables = this.#database.values("SELECT name FROM pragma_table_list WHERE type = 'table' AND strict");
    const listRows = (table) => this.#database.all(`SELECT * FROM ${table}`);
    return Object.fromEntries(
      tables.map((
        table,
      ) => [table, JSON.stringify(listRows(table), (key, value) => VOLATILE_COLUMNS.has(key) ? 0 : value)]),
    );
  }

  async #populate(cliFrontEnd, owner) {
    const createCaller = (frontEnd) => async (name, values) => {
      const { result, error } = await frontEnd.call(name, values);
      assert.equal(error, undefined, name);
      return result;
    };
    const [callAsCli, callAsOwner] = [createCaller(cliFrontEnd), createCaller(owner)];
    const createTask = async (title, extraFields) =>
      (await callAsCli("task create", { title, label: "api", ...extraFields })).task.number;
    const createClaimedTask = async (title) => {
      const task_id = await createTask(title);
      await callAsOwner("task claim", { task_id, without_retrieval: true, override_reason: "Quicker" });
      return task_id;
    };
    const updateRun = (task, change) =>
      this.#database.run(`UPDATE runs SET ${change} WHERE task_id = (SELECT id FROM tasks WHERE number = ?)`, task);

    await createTask("Round the total in addToCart");
    await createTask("Waiting", { blocked_by: 1, parent: 1 });
    for (const verb of ["block", "cancel", "delete"]) {
      await callAsCli(`task ${verb}`, { task_id: await createTask(verb), reason: "Not now" });
    }
    await callAsOwner("run validate", { task_id: await createClaimedTask("Passing"), argv: PASSING_ARGV });
    const failing = await createClaimedTask("Failing");
    await callAsOwner("run validate", { task_id: failing, argv: FAILING_ARGV });
    await callAsOwner("run artifact add", { task_id: failing, path: "README.md" });
    await callAsOwner("task done", {
      task_id: await createClaimedTask("Done"),
      note: "So",
      allow_unvalidated: true,
      override_reason: "So",
    });
    await callAsOwner("task handoff", {
      task_id: await createClaimedTask("Released"),
      note: "Half done",
      release: true,
    });
    await callAsCli("task block", { task_id: await createClaimedTask("Blocked midway"), reason: "Not now" });
    const otherActorAssignments = "actor_id = 'other', actor_name = 'other', holder = NULL";
    updateRun(await createClaimedTask("Held by another"), otherActorAssignments);
    updateRun(await createClaimedTask("Expired"), `${otherActorAssignments}, expires_at = '2020-01-01T00:00:00.000Z'`);
    updateRun(await createClaimedTask("Checkout gone"), "checkout = checkout || '-gone'");

    for (const verb of ["show", "disable", "delete"]) {
      const { record } = await callAsCli("context add", {
        title: `Cart rule ${verb}`,
        kind: "instruction",
        tag: "api",
      });
      await callAsCli(`context ${verb}`, { id: record.id });
    }
    for (const verb of ["show", "review", "delete"]) {
      const { item } = await callAsCli("knowledge add", {
        title: `Cart note ${verb}`,
        body: "Totals",
        source: "README.md",
      });
      await callAsCli(`knowledge ${verb}`, { id: item.id });
    }
    await callAsCli("export", { output: "../bundle.json" });
    await callAsCli("task list", {});

    const sources = {
      task: "number FROM tasks",
      run: "id FROM runs",
      lease: "lease_id FROM runs WHERE lease_id IS NOT NULL",
      execution: "id FROM executions",
      validation: "id FROM validations",
      artifact: "id FROM artifacts",
      record: "id FROM records",
      item: "id FROM knowledge",
    };
    for (const [kind, sql] of Object.entries(sources)) this.idsByKind[kind] = this.#database.values(`SELECT ${sql}`);
  }
}
