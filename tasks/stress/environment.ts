import { join } from "node:path";
import { SECOND, sleep } from "../../src/base/time.ts";
import { DIST, runCommand } from "../support/project.ts";

/** The required check fails while a checkout has this file. */
export const FAILURE_MARKER_FILE = "broken";

const MODULE_COUNT = 24;
const GIT_IDENTITY = ["-c", "user.name=Stress", "-c", "user.email=stress@example.com"];
const EXIT_TIMEOUT_MS = 15 * SECOND;

/** A temporary repository with worktrees and a database, which can detect leaked processes. */
export class StressEnvironment {
  readonly root: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-stress-" }));
  readonly repository: string = join(this.root, "repository");
  readonly database: string = join(this.root, "data/istok.db");
  readonly env: Record<string, string> = {
    HOME: this.root,
    PATH: Deno.env.get("PATH")!,
    ISTOK_DATABASE: this.database,
    XDG_CACHE_HOME: join(DIST, "test-cache"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
  /** Every process inherits the write end of this FIFO, so its reader gets EOF only after all of them have exited. */
  readonly #livenessFifo = join(this.root, "lifeline");
  #reader!: Deno.ChildProcess;
  #writer!: Deno.FsFile;

  private constructor(private readonly executable: string) {}

  static async create(executable: string, seconds: number): Promise<StressEnvironment> {
    const environment = new StressEnvironment(executable);
    await runCommand("mkfifo", [environment.#livenessFifo]);
    environment.#reader = new Deno.Command("cat", { args: [environment.#livenessFifo] }).spawn();
    environment.#writer = await Deno.open(environment.#livenessFifo, { write: true });
    await environment.#createProject(seconds);
    return environment;
  }

  /** Returns the program and arguments that run Istok with `args`. */
  buildCommand(args: string[]): [string, string[]] {
    return ["/bin/sh", ["-c", 'exec "$@" 9>"$0"', this.#livenessFifo, this.executable, ...args]];
  }

  runIstok(...args: string[]): Promise<string> {
    return runCommand(...this.buildCommand(args), { cwd: this.repository, env: this.env, clearEnv: true });
  }

  async addWorktree(name: string): Promise<string> {
    await this.#runGit("worktree", "add", "-q", "-b", name, join(this.root, name));
    return join(this.root, name);
  }

  /** Returns true if all processes exit within EXIT_TIMEOUT_MS. No process can be started afterwards. */
  async waitForAllExits(): Promise<boolean> {
    this.#writer.close();
    const ended = new AbortController();
    const status = this.#reader.status.finally(() => ended.abort());
    await sleep(EXIT_TIMEOUT_MS, ended.signal);
    if (!ended.signal.aborted) this.#reader.kill();
    return (await status).success;
  }

  async #createProject(seconds: number): Promise<void> {
    Deno.mkdirSync(this.repository);
    for (let index = 0; index < MODULE_COUNT; index++) {
      const source = `import { step${index + 1} } from "./module${index + 1}.ts";\n` +
        `export function step${index}() {\n  return step${index + 1}();\n}\n`;
      Deno.writeTextFileSync(join(this.repository, `module${index}.ts`), source);
    }
    // The background child outlives the stress test unless Istok terminates it.
    const check = `sleep ${seconds + 120} &\nsleep 0.2\ntest ! -e ${FAILURE_MARKER_FILE}\n`;
    Deno.writeTextFileSync(join(this.repository, "check.sh"), check);
    await this.#runGit("init", "-q");
    await this.#runGit("add", "-A");
    await this.#runGit("commit", "-q", "-m", "Start");
    await this.runIstok("init");
    await this.runIstok("check", "add", "tests", "--", "sh", "check.sh");
    // The lease is short enough for the runs of killed agents to be taken over.
    await this.runIstok("project", "config", "lease", `${Math.ceil(seconds / 20) + 1}s`);
  }

  #runGit(...args: string[]): Promise<string> {
    return runCommand("git", [...GIT_IDENTITY, ...args], { cwd: this.repository, env: this.env, clearEnv: true });
  }
}
