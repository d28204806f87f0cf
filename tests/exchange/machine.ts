import assert from "node:assert/strict";
import { dirname } from "node:path";
import { SYSTEM_CLOCK } from "../../src/base/clock.ts";
import { registerProject } from "../../src/domain/project/registry.ts";
import { loadOperation, OPERATIONS } from "../../src/ops/catalog.ts";
import { parseCommandLine } from "../../src/ops/framework/command_line.ts";
import { parseInput } from "../../src/ops/framework/input.ts";
import { createOperationContext } from "../../src/ops/framework/operation_context.ts";
import { StoreConnection } from "../../src/services/runtime/store_connection.ts";
import { parseArgs } from "../support/sandbox.ts";

/** A separate store and directory. Operations run in this process, since merge tests take hundreds of steps. */
export class Machine {
  root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-test-" }));
  repo = `${this.root}/shop`;
  /** The value of --dir for the next operations. */
  dir = undefined;
  /** Added to the system time. */
  clockOffsetMs = 0;
  connection = new StoreConnection(`${this.root}/data/istok.db`, {
    clock: { ...SYSTEM_CLOCK, now: () => Date.now() + this.clockOffsetMs },
  });

  constructor(name) {
    this.actor = { id: name, name, kind: "person" };
    Deno.mkdirSync(this.repo);
  }

  static async createEmpty(name = "ann") {
    const machine = new Machine(name);
    machine.db = (await machine.connection.open()).database;
    machine.db.exec("PRAGMA synchronous = OFF");
    return machine;
  }

  static async createWithProject(name = undefined) {
    const machine = await Machine.createEmpty(name);
    await machine.createContext().write((tx) =>
      registerProject(tx, { root: machine.repo, known_commit: null }, "shop")
    );
    return machine;
  }

  /** Creates another machine that has imported this machine's bundle. */
  async createReplica(name = "bob") {
    const createReplica = await Machine.createEmpty(name);
    await createReplica.importFrom(this);
    createReplica.db.run("UPDATE projects SET root = ?", createReplica.repo);
    return createReplica;
  }

  createContext() {
    return createOperationContext({
      connection: this.connection,
      frontEnd: "cli",
      actor: this.actor,
      role: "admin",
      cwd: this.repo,
      dir: this.dir,
    });
  }

  async runJson(command) {
    const args = parseArgs(command);
    const length = [3, 2, 1].find((length) => args.slice(0, length).join(" ") in OPERATIONS);
    const operation = await loadOperation(args.splice(0, length).join(" "));
    const { values } = parseCommandLine(operation.input, args, "");
    const input = parseInput(operation.input, values, { frontEnd: "cli", formatFieldName: (key) => key, hint: "" });
    return JSON.parse(JSON.stringify(await operation.run(input, this.createContext())));
  }

  async expectError(command, code) {
    const error = await this.runJson(command).then(
      () => assert.fail(`${command} should have been rejected`),
      (error) => error,
    );
    assert.equal(error.code, code, error.stack);
    return error;
  }

  write(files) {
    for (const [path, content] of Object.entries(files)) {
      Deno.mkdirSync(dirname(`${this.repo}/${path}`), { recursive: true });
      Deno.writeFileSync(
        `${this.repo}/${path}`,
        typeof content === "string" ? new TextEncoder().encode(content) : content,
      );
    }
  }

  async exportBundle() {
    return Deno.readTextFileSync((await this.runJson(`export --all --output ${this.root}/bundle.json`)).path);
  }

  async importFrom(other, flags = "") {
    await other.exportBundle();
    return this.runJson(`import ${other.root}/bundle.json ${flags}`);
  }

  /** Enables sync with the bare repository at `remote`. */
  joinRemote(remote, flags = "") {
    return this.runJson(`sync enable ${remote} --yes ${flags}`);
  }

  async updateTask(number, flags) {
    const { revision } = await this.getTask(number);
    return this.runJson(`task update ${number} ${flags} --expected-revision ${revision}`);
  }

  async listConflicts() {
    return (await this.runJson("sync status")).status.conflicts;
  }

  async getTask(number) {
    const { task, blockers, ...rest } = await this.runJson(`task show ${number}`);
    return { ...rest, ...task, blockers: blockers.map(({ number }) => number) };
  }

  async [Symbol.asyncDispose]() {
    await this.connection.close();
    await Deno.remove(this.root, { recursive: true });
  }
}
