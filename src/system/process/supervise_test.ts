import assert from "node:assert/strict";
import { waitUntil } from "../../../tests/support/sandbox.ts";
import { removeIfPresent } from "../fs/files.ts";
import { OutputCapture } from "./capture.ts";
import {
  getOwnProcessIdentity,
  getProcessState,
  isProcessAlive,
  killProcessGroup,
  readProcessIdentity,
} from "./identity.ts";
import { launchCommand } from "./launch.ts";
import { LOG_LIMITS, readLog } from "./log.ts";
import { findProcess, runPs } from "./process_table.ts";
import { superviseCommand, type SupervisionOptions } from "./supervise.ts";

async function runScript(script: string | string[], options: Partial<SupervisionOptions> = {}) {
  const cwd = Deno.makeTempDirSync();
  try {
    const logPath = `${cwd}/logs/output.log`;
    const argv = typeof script === "string" ? ["bash", "-c", script] : script;
    const outcome = await superviseCommand({ argv, cwd, logPath, timeoutMs: 60_000, ...options });
    return { ...outcome, log: Deno.readTextFileSync(logPath), mode: Deno.statSync(logPath).mode! & 0o777 };
  } finally {
    Deno.removeSync(cwd, { recursive: true });
  }
}

const waitUntilExited = (log: string) =>
  waitUntil(() => log.match(/\d+/g)!.every((pid) => !readProcessIdentity(Number(pid))));

Deno.test("a command does not start if its supervisor exits before releasing it", async () => {
  const child = launchCommand({ argv: ["echo", "begun"], cwd: "/" }, {});
  await child.stdin.close();
  assert.equal((await child.output()).stdout.length, 0);
});

Deno.test("stdout and stderr are written in order to a mode 0600 log, with the exit code", async () => {
  const result = await runScript("for i in 1 2 3; do echo out$i; echo err$i >&2; done; cat; exit 7");
  assert.equal(result.log, "out1\nerr1\nout2\nerr2\nout3\nerr3\n");
  assert.deepEqual([result.ending, result.exitCode, result.outputBytes, result.mode], ["exited", 7, 30, 0o600]);
  assert.equal((await runScript("kill -KILL $$")).exitCode, 137);
});

Deno.test("arguments and environment variables are passed unchanged", async () => {
  assert.equal((await runScript(["printf", "%s|", "$HOME", "a b", "*", ""])).log, "$HOME|a b|*||");
  assert.equal((await runScript(["printenv", "odd-name"], { env: { "odd-name": "kept" } })).log, "kept\n");
});

Deno.test("a command that cannot start is distinguished from one that exits with 127", async () => {
  for (const extraEnv of [{}, { "odd-name": "1" }] as Record<string, string>[]) {
    for (const argv of [["no-such-program"], ["/etc/passwd"], ["/"], [], ["a\0b"]]) {
      const result = await runScript(argv, { env: { PATH: "/nowhere:/bin", ...extraEnv } });
      assert.deepEqual([result.ending, result.exitCode, result.log], ["not_started", 127, ""], argv[0]);
      assert.match(result.problem!, /PATH=\/nowhere:\/bin/);
    }
  }
  assert.match((await runScript(["ls"], { cwd: "/no/such/directory" })).problem!, /directory \/no\/such\/directory/);
  assert.equal((await runScript("no-such-program")).ending, "exited");
});

Deno.test("a timeout exits with 124, and a very large timeoutMs does not overflow the timer", async () => {
  const result = await runScript("sleep 60", { timeoutMs: 50 });
  assert.deepEqual([result.ending, result.exitCode], ["timed_out", 124]);
  assert.equal((await runScript("sleep 0.05", { timeoutMs: 1e12 })).ending, "exited");
});

Deno.test("cancellation kills grandchildren, including those that ignore SIGTERM or left the group", async () => {
  const controller = new AbortController();
  const result = await runScript("trap '' TERM; sleep 60 & a=$!; set -m; sleep 60 & printf \"$$ $a $!\"; wait", {
    signal: controller.signal,
    onOutput: () => controller.abort(),
  });
  assert.deepEqual([result.ending, result.exitCode], ["cancelled", 130]);
  await waitUntilExited(result.log);
  assert.equal((await runScript("echo ran", { signal: controller.signal })).log, "");
});

Deno.test("a background child is terminated with the command, whether or not it holds the pipe", async () => {
  for (const redirection of ["", ">/dev/null 2>&1"]) {
    const result = await runScript(`sleep 60 ${redirection} & echo $!`);
    assert.equal(result.exitCode, 0);
    await waitUntilExited(result.log);
  }
});

Deno.test("a throwing callback terminates the command", async () => {
  let group = "";
  const onOutput = () => assert.fail("sink broke");
  await assert.rejects(
    runScript("echo a; sleep 60", { onStart: (identity) => group = identity, onOutput }),
    /sink broke/,
  );
  await waitUntil(() => !isProcessAlive(group));
});

Deno.test("a secret that is printed in two parts is masked in the log and in onOutput", async () => {
  let streamedOutput = "";
  const barrierPath = Deno.makeTempFileSync();
  const script = 'printf "a ${MY_TOKEN:0:6}"; while [ -e "$BARRIER" ]; do sleep 0.01; done; echo "${MY_TOKEN:6} b"';
  const result = await runScript(script, {
    env: { MY_TOKEN: "correct horse", BARRIER: barrierPath },
    onOutput(text) {
      streamedOutput += text;
      removeIfPresent(barrierPath);
    },
  });
  assert.deepEqual([result.log, streamedOutput], ["a [REDACTED] b\n", "a [REDACTED] b\n"]);
});

Deno.test("an oversized log keeps its head and tail, and offsets refer to the full output", async () => {
  const logPath = Deno.makeTempFileSync();
  const argv = ["sh", "-c", "echo first; yes 'строка of output' | head -n 1000000; echo last"];
  const { outputBytes } = await superviseCommand({ argv, cwd: "/", logPath, timeoutMs: 60_000 });
  const log = Deno.readTextFileSync(logPath);
  assert.ok(Deno.statSync(logPath).size <= LOG_LIMITS.totalBytes);
  assert.match(
    [...new Set(log.split("\n"))].join("|"),
    /^first\|строка of output\|\[istok: \d+ bytes of output left out\]\|last\|$/,
  );
  const end = readLog(logPath, { fromByte: outputBytes - 5, maxBytes: 99 });
  assert.deepEqual(end, { text: "last\n", nextByte: outputBytes, truncated: false });
  assert.match(readLog(logPath, { fromByte: LOG_LIMITS.headBytes + 99, maxBytes: 99 }).text, /left out/);
  Deno.removeSync(logPath);
});

Deno.test("the command's process group is terminated when its supervisor is killed", async () => {
  const logPath = Deno.makeTempFileSync();
  const command = {
    argv: ["sh", "-c", "trap '' TERM; sleep 60 & echo $$ $!; wait"],
    cwd: "/",
    logPath,
    timeoutMs: 60_000,
  };
  const program = `import { superviseCommand } from "${import.meta.resolve("./supervise.ts")}";
    await superviseCommand(${JSON.stringify(command)});`;
  const supervisor = new Deno.Command(Deno.execPath(), { args: ["eval", program] }).spawn();
  await waitUntil(() => Deno.readTextFileSync(logPath));
  supervisor.kill("SIGKILL");
  await supervisor.status;
  await waitUntilExited(Deno.readTextFileSync(logPath));
  Deno.removeSync(logPath);
});

Deno.test("a process identity does not match another process with the same PID", async () => {
  assert.ok(isProcessAlive(getOwnProcessIdentity()));
  for (const identity of [`${Deno.pid}:earlier`, "", "-1:x", "0:"]) assert.ok(!isProcessAlive(identity));
  let group = "";
  const unaffected = await runScript("true", { onStart: (identity) => killProcessGroup(`${identity}0`) });
  const killed = await runScript("sleep 60", { onStart: (identity) => killProcessGroup(group = identity) });
  assert.deepEqual([unaffected.exitCode, killed.exitCode, isProcessAlive(group)], [0, 137, false]);
});

Deno.test("a zombie is not alive", async () => {
  const controller = new AbortController();
  const printed = Promise.withResolvers<string>();
  const running = runScript("sleep 60 & echo $!; exec sleep 61", {
    signal: controller.signal,
    onOutput: printed.resolve,
  });
  const pid = Number(await printed.promise);
  // The child must exit after `exec`, since bash would reap it.
  const parentPid = String(findProcess(pid)!.parent);
  const ps = new Deno.Command("ps", { args: ["-o", "args=", "-p", parentPid] });
  await waitUntil(() => new TextDecoder().decode(ps.outputSync().stdout).startsWith("sleep 61"));
  Deno.kill(pid, "SIGKILL");
  await waitUntil(() => findProcess(pid)?.zombie);
  assert.equal(readProcessIdentity(pid), undefined);
  controller.abort();
  await running;
});

Deno.test("runPs returns the PID, parent, state and start time of this process", () => {
  const [entry] = runPs(["-p", String(Deno.pid)]);
  assert.deepEqual([entry.pid, entry.parent, entry.zombie], [Deno.pid, Deno.ppid, false]);
  assert.match(entry.startTime, /\d\d:\d\d:\d\d-\d{4}$/);
});

Deno.test("runPs lists no process if ps cannot be started", () => {
  assert.deepEqual(runPs(["-A"], "/nonexistent/ps"), []);
});

Deno.test("a process in another PID namespace, or with no known start time, is unknown", () => {
  const [, namespace] = getOwnProcessIdentity().split("~");
  assert.equal(getProcessState("4194303:boot-1~1"), "unknown");
  assert.equal(getProcessState(`${Deno.ppid}:~${namespace}`), "unknown");
  assert.equal(getProcessState(`4194303:~${namespace}`), "exited");
});

Deno.test("a launcher error that arrives in several reads keeps its reason", async () => {
  const parts = ["istok-launcher: 1: exec: ", "./nope: not found", "\n"];
  const pipe = new ReadableStream({
    type: "bytes",
    pull(controller) {
      if (parts.length > 0) return controller.enqueue(new TextEncoder().encode(parts.shift()));
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
  const capture = new OutputCapture(pipe, [], assert.fail);
  await capture.done;
  assert.match(capture.launchFailure, /it was not found/);
});
