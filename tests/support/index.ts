import assert from "node:assert/strict";

/** Returns the distinct paths of the search results for `query`, sorted. */
export async function searchPaths(sandbox, query, options = {}) {
  const { results } = await sandbox.runJson(["search", query], options);
  return [...new Set(results.map(({ path }) => path))].sort();
}

/** Returns an object that maps each path skipped by the index to the reason. */
export async function listSkippedPaths(sandbox) {
  const { status } = await sandbox.runJson("index status");
  return Object.fromEntries(status.skipped.map(({ path, reason }) => [path, reason]));
}

export async function assertSearchAndClaimFind(sandbox, word, path) {
  assert.deepEqual(await searchPaths(sandbox, word), [path]);
  const { task } = await sandbox.runJson(["task", "create", "--title", `Fix ${word}`]);
  const { snapshot } = await sandbox.runJson(["task", "claim", task.number]);
  assert.equal(snapshot.files[0], path);
}

export function buildFunctionSource(name) {
  return `export function ${name}() {}\n`;
}
