import { IstokError } from "../../src/base/errors.ts";
import { loadOperation } from "../../src/ops/catalog.ts";
import { parseInput } from "../../src/ops/framework/input.ts";
import { createOperationContext } from "../../src/ops/framework/operation_context.ts";
import { StoreConnection } from "../../src/services/runtime/store_connection.ts";
import { getOwnProcessIdentity } from "../../src/system/process/identity.ts";
import { Sandbox } from "../support/sandbox.ts";

export const TASKS = [1, 2];
export const AGENTS = [
  { id: "ana", name: "ana", kind: "person" },
  { id: "bo", name: "bo", kind: "person" },
  { id: "server", name: "server", kind: "agent", process: getOwnProcessIdentity() },
];

/** Builds a script that tests `condition` and appends its name, file contents and exit code to the journal. */
function buildCheckScript(name, condition) {
  return `read price < price.txt; read note < note.txt; ${condition}; code=$?
echo "${name} $price:$note $code" >> ../journal; exit $code\n`;
}

/** A real repository and store, driven in-process, with the expected state tracked independently of Istok. */
export class ModelState {
  sandbox = Sandbox.createRepository({
    "test.sh": buildCheckScript("test", '[ "$price" = 10 ]'),
    "lint.sh": buildCheckScript("lint", '[ "$note" != bad ]'),
  });
  connection = new StoreConnection(this.sandbox.database);
  /** The names of the required checks. */
  required = new Set();
  /** Run ID → script name → its latest result. */
  results = new Map();
  /** Agent ID and task number → the latest lease ID returned. */
  leases = new Map();
  files = { price: "10", note: "plain" };

  static async create() {
    const model = new ModelState();
    model.edit({});
    model.sandbox.write({ journal: "" }, model.sandbox.root);
    await model.call(AGENTS[2], "init");
    for (const number of TASKS) await model.call(AGENTS[0], "task create", { title: `Task ${number}` });
    return model;
  }

  edit(change) {
    const { price, note } = Object.assign(this.files, change);
    this.sandbox.write({ "price.txt": `${price}\n`, "note.txt": `${note}\n` });
  }

  /** Returns the result of operation `name`, or `{ errorCode }` for an IstokError. Rethrows any other error. */
  async call(actor, name, values = {}) {
    const operation = await loadOperation(name);
    const frontEnd = actor.process ? "mcp" : "cli";
    const input = parseInput(operation.input, values, { frontEnd, formatFieldName: (key) => key, hint: "" });
    const context = createOperationContext({
      connection: this.connection,
      frontEnd,
      actor,
      role: "admin",
      cwd: this.sandbox.repo,
    });
    try {
      return await operation.run(input, context);
    } catch (error) {
      if (error instanceof IstokError) return { errorCode: error.code };
      throw error;
    }
  }

  async queryRows(sql, ...parameters) {
    const store = await this.connection.open();
    return store.database.all(sql, ...parameters).map((row) => ({ ...row }));
  }

  async findLatestRun(task) {
    const sql = "SELECT r.* FROM runs r JOIN tasks t ON t.id = task_id WHERE number = ? ORDER BY r.rowid DESC";
    return (await this.queryRows(sql, task))[0];
  }

  getResults(run) {
    return this.results.get(run.id) ?? this.results.set(run.id, new Map()).get(run.id);
  }

  /** Records the journal's script results for the latest run of `task`, and truncates the journal. */
  async readJournal(task) {
    const path = `${this.sandbox.root}/journal`;
    for (const line of Deno.readTextFileSync(path).split("\n").filter(Boolean)) {
      const [name, files, code] = line.split(" ");
      this.getResults(await this.findLatestRun(task)).set(name, { files, passed: code === "0" });
    }
    Deno.truncateSync(path);
  }

  /** Reimplements the evidence rules using only the journal's results. */
  hasValidEvidence(run) {
    const results = this.getResults(run);
    const isFresh = (name) =>
      results.get(name)?.passed && results.get(name).files === `${this.files.price}:${this.files.note}`;
    const isBlocking = (name) => !results.get(name).passed && !results.get(name).dismissed;
    return !results.keys().some(isBlocking) && this.required.values().every(isFresh) && results.keys().some(isFresh);
  }

  async [Symbol.asyncDispose]() {
    await this.connection.close();
    await this.sandbox[Symbol.asyncDispose]();
  }
}
