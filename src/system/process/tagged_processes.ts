/** Finds descendants by an inherited environment variable, which also finds those that have left their session. */

/** Waits for EOF on stdin, then terminates the processes whose environment has the entry $1. It needs Linux's /proc. */
const SWEEPER = `PATH="/bin:/usr/bin:$PATH"; read never
list_pids() { grep -lszxF -e "$1" /proc/[0-9]*/environ | cut -d/ -f3; }
pids=$(list_pids "$1"); [ -n "$pids" ] || exit; kill -s TERM $pids
for step in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; pids=$(list_pids "$1"); [ -n "$pids" ] || exit; done
kill -s KILL $pids`;

/** Terminates the processes whose environment has `NAME=VALUE` on disposal, or when this process is killed. */
export function watchTaggedProcesses(name: string, value: string): AsyncDisposable {
  const sweeper = new Deno.Command("/bin/sh", {
    args: ["-c", SWEEPER, "istok-sweeper", `${name}=${value}`],
    ...{ cwd: "/", stdin: "piped", stdout: "null", stderr: "null", detached: true },
  }).spawn();
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      await sweeper.stdin.close();
      await sweeper.status;
    },
  };
}

export async function terminateTaggedProcesses(name: string, value: string): Promise<void> {
  await watchTaggedProcesses(name, value)[Symbol.asyncDispose]();
}
