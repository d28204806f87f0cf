import { SECOND } from "../../base/time.ts";

/** Each line of stdin is the process group to watch, or empty for none. EOF occurs only when the supervisor ends. */
const SCRIPT = `group=; while read line; do group=$line; done; [ -n "$group" ] || exit
kill -s TERM -- "-$group" || exit; PATH="/bin:/usr/bin:$PATH" sleep 1; kill -s KILL -- "-$group"`;
const IDLE_TIMEOUT_MS = 2 * SECOND;

/** Starting a process in its own session forks this one, so commands that follow each other share a watchdog. */
const idleWatchdogs = new Map<Watchdog, ReturnType<typeof setTimeout>>();

addEventListener("unload", () => idleWatchdogs.forEach((_timer, watchdog) => watchdog.terminate()));

/** A process in a separate group that terminates a command's process group if this process is killed. */
export class Watchdog {
  readonly #process = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, "istok-watchdog"],
    ...{ cwd: "/", stdin: "piped", stdout: "null", stderr: "null", detached: true },
  }).spawn();
  readonly #input = this.#process.stdin.getWriter();

  private constructor() {
    this.#process.status.then(() => this.#leavePool());
    this.#process.unref();
  }

  static acquire(): Watchdog {
    const [watchdog = new Watchdog()] = idleWatchdogs.keys();
    watchdog.#leavePool();
    return watchdog;
  }

  async watchGroup(group: number | ""): Promise<void> {
    await this.#input.write(new TextEncoder().encode(`${group}\n`));
  }

  /** Stops watching, and makes this available to the next command. */
  async release(): Promise<void> {
    try {
      await this.watchGroup("");
    } catch {
      return this.terminate();
    }
    const timer = setTimeout(() => this.terminate(), IDLE_TIMEOUT_MS);
    Deno.unrefTimer(Number(timer));
    idleWatchdogs.set(this, timer);
  }

  terminate(): void {
    this.#leavePool();
    try {
      this.#process.kill("SIGKILL");
    } catch { /* The watchdog has already exited. */ }
    this.#input.abort().catch(() => {});
  }

  #leavePool(): void {
    clearTimeout(idleWatchdogs.get(this));
    idleWatchdogs.delete(this);
  }
}
