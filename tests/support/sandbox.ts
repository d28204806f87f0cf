import assert from "node:assert/strict";
import { dirname, resolve } from "node:path";
import { FileReplacement } from "../../src/system/fs/write.ts";

export const ISTOK = resolve(Deno.env.get("ISTOK_BIN") ?? "dist/istok");

const decoder = new TextDecoder();

/** A temporary home directory, database and git repository for the executable under test. Use with `await using`. */
export class Sandbox {
  root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-test-" }));
  home = `${this.root}/home`;
  repo = `${this.root}/repo`;
  database = `${this.home}/data/istok/istok.db`;
  env = {
    HOME: this.home,
    PATH: Deno.env.get("PATH"),
    USER: "tester",
    ISTOK_DATABASE: this.database,
    // Tests share one extracted copy of the executable.
    XDG_CACHE_HOME: Deno.env.get("XDG_CACHE_HOME") ?? `${this.home}/.cache`,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Tester",
    GIT_AUTHOR_EMAIL: "tester@example.com",
    GIT_COMMITTER_NAME: "Tester",
    GIT_COMMITTER_EMAIL: "tester@example.com",
  };

  /** Creates a sandbox whose repository has `files` committed and is not registered as a project. */
  static createRepository(files = { "README.md": "# Shop\n" }) {
    const sandbox = new Sandbox();
    Deno.mkdirSync(sandbox.home);
    sandbox.write(files);
    sandbox.git(["init", "-q", "-b", "main"]);
    sandbox.commit("Start");
    return sandbox;
  }

  /** Creates a sandbox whose repository has `files` committed and is registered with `istok init`. */
  static async createProject(files = undefined) {
    const sandbox = Sandbox.createRepository(files);
    await sandbox.runJson("init");
    return sandbox;
  }

  write(files, directory = this.repo) {
    Deno.mkdirSync(directory, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      Deno.mkdirSync(dirname(`${directory}/${path}`), { recursive: true });
      Deno.writeFileSync(
        `${directory}/${path}`,
        typeof content === "string" ? new TextEncoder().encode(content) : content,
      );
    }
  }

  git(args, cwd = this.repo) {
    const { success, stdout, stderr } = new Deno.Command("git", { args, cwd, env: this.env, clearEnv: true })
      .outputSync();
    assert.ok(success, decoder.decode(stderr));
    return decoder.decode(stdout).trim();
  }

  commit(message, cwd = this.repo) {
    this.git(["add", "-A"], cwd);
    this.git(["commit", "-q", "--allow-empty", "-m", message], cwd);
  }

  /** Returns a clock that shifts the time of every process spawned after this call, also while it runs. */
  installClock() {
    const offsetPath = this.env.ISTOK_CLOCK_OFFSET_FILE = `${this.root}/clock-offset`;
    let offsetMs = 0;
    return {
      advance(milliseconds) {
        using replacement = new FileReplacement(offsetPath);
        Deno.writeTextFileSync(replacement.tempPath, String(offsetMs += milliseconds));
        replacement.commit();
      },
    };
  }

  addWorktree(name, path = `${this.root}/${name}`) {
    this.git(["worktree", "add", "-q", "-b", name, path]);
    return path;
  }

  /** Spawns the executable. `command` is an argument array, or a command line in which quotes group arguments. */
  spawn(command, { cwd = this.repo, env = {}, stdin = undefined } = {}) {
    const variables = Object.entries({ ...this.env, ...env }).filter(([, value]) => value !== undefined);
    return new Deno.Command(ISTOK, {
      args: parseArgs(command),
      cwd,
      env: Object.fromEntries(variables),
      clearEnv: true,
      stdin: stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }

  async run(command, options = {}) {
    const child = this.spawn(command, options);
    // A command may reject its input and exit before reading all of stdin.
    const stdinWrite = options.stdin !== undefined &&
      new Blob([options.stdin]).stream().pipeTo(child.stdin).catch(() => {});
    const { code, stdout, stderr } = await child.output();
    await stdinWrite;
    return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
  }

  /** Runs `command` with `--json`, asserts exit code `options.code` (default 0), and returns its `result`. */
  async runJson(command, options = {}) {
    const { code, stdout, stderr } = await this.run(["--json", ...parseArgs(command)], options);
    assert.equal(code, options.code ?? 0, `istok ${command}\n${stdout}${stderr}`);
    assert.ok(stdout, `istok ${command}\n${stderr}`);
    return JSON.parse(stdout).result;
  }

  /** Runs `command` with `--json`, asserts that it fails with `errorCode`, and returns its `error` and exit code. */
  async expectError(command, errorCode, options = {}) {
    const { code, stdout, stderr } = await this.run(["--json", ...parseArgs(command)], options);
    assert.ok(code !== 0 && stderr, `istok ${command} should fail with ${errorCode}\n${stdout}`);
    const { error } = JSON.parse(stderr);
    assert.equal(error.code, errorCode, `istok ${command}\n${stderr}`);
    assert.ok(error.hint);
    return { ...error, exitCode: code };
  }

  /** Runs `command`, asserts exit code `options.code` (default 0), and returns its piped stdout. */
  async runText(command, options = {}) {
    const { code, stdout, stderr } = await this.run(command, options);
    assert.equal(code, options.code ?? 0, `istok ${command}\n${stdout}${stderr}`);
    return stdout;
  }

  async [Symbol.asyncDispose]() {
    // A detached background push can still be creating files.
    const ignoreNotEmpty = (error) => error.code === "ENOTEMPTY" ? false : Promise.reject(error);
    await waitUntil(() => Deno.remove(this.root, { recursive: true }).then(() => true, ignoreNotEmpty), "the removal");
  }
}

export function parseArgs(command) {
  if (Array.isArray(command)) return command.map(String);
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(([, doubleQuoted, singleQuoted, unquoted]) =>
    doubleQuoted ?? singleQuoted ?? unquoted
  );
}

/** Returns `options` with ISTOK_AGENT_ID set to `actor`. */
export function asActor(actor, options = {}) {
  return { ...options, env: { ISTOK_AGENT_ID: actor, ...options.env } };
}

/** Polls `probe` until it returns a truthy value, and returns that value. Fails after 60 seconds. */
export async function waitUntil(probe, description = "the condition") {
  const deadline = Date.now() + 60_000;
  for (;;) {
    const value = await probe();
    if (value) return value;
    assert.ok(Date.now() < deadline, `Timed out waiting for ${description}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}
