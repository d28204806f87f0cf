import assert from "node:assert/strict";
import { findProgram } from "../../src/agents/directories.ts";
import { findFreePort, writeScript } from "../agents/support.ts";
import { ISTOK, Sandbox } from "../support/sandbox.ts";

/** A sandbox that runs documented command lines in bash. Its PATH hides the machine's agents and build tools. */
export class DocsSandbox extends Sandbox {
  repo = `${this.home}/code/shop`;
  database = `${this.home}/.local/share/istok/istok.db`;
  bin = `${this.root}/bin`;
  /** The working directory of the next documented command. */
  cwd;
  /** Maps a sample in the docs, such as an ID, a port or an absolute path, to its value in this sandbox. */
  samples;
  #initialEnv = { ...this.env, ISTOK_DATABASE: this.database, PATH: this.bin, BROWSER: "browser" };

  /** Leaves only an empty home directory and the programs in `bin`. */
  reset() {
    Deno.removeSync(this.root, { recursive: true });
    for (const directory of [this.home, this.bin]) Deno.mkdirSync(directory, { recursive: true });
    this.cwd = this.home;
    this.samples = { 7700: String(findFreePort()), 7800: String(findFreePort()) };
    this.env = { ...this.#initialEnv, ISTOK_UI_PORT: this.samples[7700] };
    Deno.symlinkSync(ISTOK, `${this.bin}/istok`);
    this.linkPrograms("bash", "cat", "env", "git", "mkdir", "ps", "sh");
    this.stubProgram("browser", ":");
  }

  linkPrograms(...names) {
    for (const name of names) {
      const path = findProgram(name);
      assert.ok(path, `${name} is not on PATH`);
      Deno.symlinkSync(path, `${this.bin}/${name}`);
    }
  }

  stubProgram(name, script) {
    writeScript(`${this.bin}/${name}`, script);
  }

  /** Returns `command` with each sample replaced. Rejects an absolute path that has no replacement. */
  replaceSamples(command) {
    const replaced = command.replace(/(?<![\w~.:/}])\/[\w./-]+|\w+/g, (token) => {
      assert.ok(!token.startsWith("/") || this.samples[token], `Add "${token}" to sandbox.samples for: ${command}`);
      return Object.hasOwn(this.samples, token) ? this.samples[token] : token;
    });
    return replaced.replace(/(?<=127\.0\.0\.1:)\d+/g, (port) => {
      assert.ok(Object.values(this.samples).includes(port), `Add "${port}" to sandbox.samples for: ${command}`);
      return port;
    });
  }

  /** Spawns `script` in bash, with piped output. */
  spawnShell(script, stdin = "null") {
    const options = { cwd: this.cwd, env: this.env, clearEnv: true, stdin, stdout: "piped", stderr: "piped" };
    return new Deno.Command(`${this.bin}/bash`, { args: ["--norc", "-c", script], ...options }).spawn();
  }

  /** Runs `command` and returns its output. It must succeed, unless it ends in `# error: CODE`. */
  async runCommand(command) {
    const expectedCode = command.match(/# error: (\w+)/)?.[1];
    const { code, stdout, stderr } = await this.#runShell(command);
    const output = stdout + stderr;
    if (!expectedCode) {
      assert.equal(code, 0, `${command}\nexited with ${code}. Fix it or its state, or add "# error: CODE".\n${output}`);
      return output;
    }
    assert.notEqual(code, 0, `${command}\nsucceeded.\n${output}`);
    assert.equal(stderr.match(/^error \((\w+)\)/m)?.[1], expectedCode, `${command}\n${output}`);
    return output;
  }

  /** Runs `script`, and keeps its variables and working directory for the next one, as an interactive shell does. */
  async #runShell(script) {
    const envPath = `${this.root}/shell.env`;
    const child = this.spawnShell(`set -ae -o pipefail; trap 'env -0 > "${envPath}"' EXIT\n${script}`);
    const { code, stdout, stderr } = await child.output();
    const variables = Deno.readTextFileSync(envPath).matchAll(/(\w+)=([^\0]*)\0/g);
    this.env = Object.fromEntries(variables.map(([, name, value]) => [name, value]));
    this.cwd = this.env.PWD;
    return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
  }
}
