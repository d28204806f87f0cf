import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readSharedState } from "../../tasks/stress/machines/shared_state.ts";
import { Machine } from "../exchange/machine.ts";

export const CLAIM_FLAGS = "--without-retrieval --override-reason none";
export const DONE_FLAGS = "--note Done --allow-unvalidated --override-reason none --justification none";

/** A bare repository, and machines that each have their own store. */
export class Team {
  remote = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-test-" }));
  machines = [];

  /** Creates machines that share the tasks `titles`, through the remote or else through bundles. */
  static async create({ names = ["ann", "bob"], titles = ["Cart"], isSynced = true } = {}) {
    const team = new Team();
    team.git("init", "--quiet", "--bare", "--template=");
    for (const name of names) {
      const machine = await team.addMachine(name);
      const [first] = team.machines;
      if (machine === first) { for (const title of titles) await machine.runJson(`task create --title ${title}`); }
      if (isSynced) await machine.joinRemote(team.remote);
      else if (machine !== first) await machine.importFrom(first);
    }
    return team;
  }

  async addMachine(name) {
    const machine = await Machine.createWithProject(name);
    this.machines.push(machine);
    return machine;
  }

  git(...args) {
    return this.gitWithInput("", ...args);
  }

  gitWithInput(input, ...args) {
    const env = { ...process.env, GIT_DIR: this.remote };
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { input, env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Appends a commit whose batch file is `content` to the sync ref. */
  appendBatch(content, fileName = "changes.jsonl") {
    const blob = this.gitWithInput(content, "hash-object", "-w", "--stdin");
    const tree = this.gitWithInput(`100644 blob ${blob}\t${fileName}\n`, "mktree");
    this.git("update-ref", "refs/istok/sync", this.git("commit-tree", tree, "-p", "refs/istok/sync", "-m", "Test"));
  }

  /** Returns the text of every commit of the sync ref. */
  readPublishedText() {
    return this.git("log", "--patch", "refs/istok/sync");
  }

  setHook(name, script) {
    Deno.mkdirSync(`${this.remote}/hooks`, { recursive: true });
    Deno.writeTextFileSync(`${this.remote}/hooks/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  /** Runs `callback` while the remote does not exist. */
  async withOutage(callback) {
    Deno.renameSync(this.remote, `${this.remote}.down`);
    try {
      return await callback();
    } finally {
      Deno.renameSync(`${this.remote}.down`, this.remote);
    }
  }

  /** Syncs the machines in order, then again all but the last, which has seen everything. */
  async syncAll() {
    for (const machine of [...this.machines, ...this.machines.slice(0, -1)]) await machine.runJson("sync");
  }

  /** Every machine exports, and only then does each import the others' bundles. Returns the reports. */
  async crossBundles() {
    for (const machine of this.machines) await machine.exportBundle();
    const reports = [];
    for (const machine of this.machines) {
      for (const other of this.machines.filter((other) => other !== machine)) {
        reports.push(await machine.runJson(`import ${other.root}/bundle.json`));
      }
    }
    return reports;
  }

  async assertConverged() {
    const [first, ...others] = await Promise.all(this.machines.map(readState));
    for (const state of others) assert.deepEqual(state, first);
  }

  async [Symbol.asyncDispose]() {
    for (const machine of this.machines) await machine[Symbol.asyncDispose]();
    await Deno.remove(this.remote, { recursive: true });
  }
}

async function readState(machine) {
  const rows = await machine.createContext().read((tx) => readSharedState(tx));
  return { rows, conflicts: await machine.listConflicts() };
}

export function listRunStatuses(machine) {
  return machine.db.values("SELECT actor_name || ' ' || status FROM runs ORDER BY 1");
}
