import { join } from "node:path";
import { sleep } from "../../src/base/time.ts";
import { runCommand } from "./project.ts";

const HOSTNAME = "127.0.0.1";
const POLL_INTERVAL_MS = 10;

/** A `git daemon` on loopback that serves, and accepts pushes to, the repositories in one directory. */
export class GitServer implements AsyncDisposable {
  readonly #port = findFreePort();
  #daemon: Deno.ChildProcess | undefined;

  constructor(private readonly directory: string) {}

  /** Creates a bare repository, and returns its path and URL. */
  async createRepository(name: string): Promise<{ path: string; url: string }> {
    const path = join(this.directory, name);
    await runCommand("git", ["init", "--quiet", "--bare", path]);
    return { path, url: `git://${HOSTNAME}:${this.#port}/${name}` };
  }

  /** Resolves once the daemon accepts connections. */
  async start(): Promise<void> {
    const options = [`--listen=${HOSTNAME}`, `--port=${this.#port}`, `--base-path=${this.directory}`];
    const daemon = this.#daemon = new Deno.Command("git", {
      args: ["daemon", ...options, "--reuseaddr", "--export-all", "--enable=receive-pack", "--max-connections=0"],
      ...{ clearEnv: true, env: { PATH: Deno.env.get("PATH")! }, detached: true, stderr: "null" },
    }).spawn();
    let hasExited = false;
    daemon.status.then(() => hasExited = true);
    while (!await canConnect(this.#port)) {
      if (hasExited) throw new Error(`git daemon could not listen on port ${this.#port}.`);
      await sleep(POLL_INTERVAL_MS);
    }
  }

  /** Terminates the daemon and the transfers in progress. */
  async stop(): Promise<void> {
    const daemon = this.#daemon;
    this.#daemon = undefined;
    if (!daemon) return;
    Deno.kill(-daemon.pid, "SIGTERM");
    await daemon.status;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}

function findFreePort(): number {
  using listener = Deno.listen({ hostname: HOSTNAME, port: 0 });
  return listener.addr.port;
}

async function canConnect(port: number): Promise<boolean> {
  const socket = await Deno.connect({ hostname: HOSTNAME, port }).catch(() => undefined);
  socket?.close();
  return !!socket;
}
