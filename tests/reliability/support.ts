import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { ISTOK, parseArgs } from "../support/sandbox.ts";

/** Calls `callback` with a new connection to the database at `path`, and closes the connection. */
export function withConnection(path, callback) {
  const connection = new DatabaseSync(path, { timeout: 60_000 });
  try {
    return callback(connection);
  } finally {
    connection.close();
  }
}

/** Runs `sql` on the database at `path`, and returns the first column of each row. */
export function queryColumn(path, sql) {
  return withConnection(path, (connection) => connection.prepare(sql).all().map((row) => Object.values(row)[0]));
}

export function assertDatabaseIntegrity(path) {
  assert.deepEqual(queryColumn(path, "PRAGMA integrity_check"), ["ok"]);
  assert.deepEqual(queryColumn(path, "PRAGMA foreign_key_check"), []);
}

export function runConcurrently(count, runTask) {
  return Promise.all(Array.from({ length: count }, (_, index) => runTask(index)));
}

/** Returns a view of `sandbox` that starts the executable through `program` with `args`. */
export function withWrapperCommand(sandbox, [program, ...args]) {
  const spawn = (command, { stdin = undefined, env = {} } = {}) =>
    new Deno.Command(program, {
      args: [...args, ISTOK, ...parseArgs(command)],
      cwd: sandbox.repo,
      env: { ...sandbox.env, ...env },
      clearEnv: true,
      stdin: stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  return Object.assign(Object.create(sandbox), { spawn });
}

/** Limits file size to `bytes`, which simulates a full disk with or without root. */
export function withFullDisk(sandbox, bytes = 0) {
  return withWrapperCommand(sandbox, ["/bin/sh", "-c", `trap '' XFSZ; ulimit -f ${bytes / 512}; exec "$@"`, "sh"]);
}

/** Drops root's capabilities, so that file permissions apply to the executable. */
export function withoutPrivileges(sandbox) {
  return Deno.uid() === 0
    ? withWrapperCommand(sandbox, ["setpriv", "--bounding-set=-all", "--inh-caps=-all"])
    : sandbox;
}
