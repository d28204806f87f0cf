import { Sandbox, waitUntil } from "./sandbox.ts";

/** Fixture files: `test.sh` passes if `price.txt` contains 10. */
export const SHOP_FILES = {
  "price.txt": "10\n",
  "test.sh": 'read got < price.txt\n[ "$got" = 10 ] || { echo "FAIL: expected 10, got $got"; exit 1; }\n',
  "lint.sh": "[ -s price.txt ]\n",
};
export const FAILING_EDIT = { "price.txt": "9\n" };
export const PASSING_EDIT = { "price.txt": "10\n" };

/** Creates a project with SHOP_FILES and `files` committed, and starts task 1. Its run is `initialRun`. */
export async function createSandboxWithRun(files = {}) {
  const sandbox = await Sandbox.createProject({ ...SHOP_FILES, ...files });
  const { run } = await sandbox.runJson("task start --title Reprice");
  return Object.assign(sandbox, { initialRun: run });
}

/** Builds the `run finish` command for a run, with the lease ID and revision that its claim returned. */
export function buildFinishCommand({ id, lease_id, revision }, status = "succeeded") {
  return `run finish ${id} --lease ${lease_id} --expected-revision ${revision} --status ${status} --summary Finished`;
}

/** Creates a script, outside the repository, that writes its PID and then blocks until `unblock()` is called. */
export function createBlockingScript(sandbox, name = "gate") {
  const path = `${sandbox.root}/${name}`;
  const script = `echo began; echo $$ > "${path}.pid"; until [ -e "${path}.open" ]; do sleep 0.05; done; echo ended\n`;
  Deno.writeTextFileSync(`${path}.sh`, script);
  return {
    command: `sh ${path}.sh`,
    /** Waits until the script has started, and resolves to its PID. */
    waitUntilStarted: () => waitForPid(`${path}.pid`),
    unblock: () => Deno.writeTextFileSync(`${path}.open`, ""),
  };
}

export function waitForPid(path) {
  return waitUntil(() => Deno.readTextFile(path).then(Number, () => 0), path);
}

export function getTaskNumbers(tasks) {
  return tasks.map(({ number }) => number);
}

export function getStatuses(entries) {
  return entries.map(({ status }) => status);
}
