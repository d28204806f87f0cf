// To run more cases or another seed:
// `ISTOK_FUZZ_CASES=500 ISTOK_FUZZ_SEED=7 deno task test tests/reliability/bad_input_test.ts`.
import assert from "node:assert/strict";
import { inspect } from "node:util";
import { loadOperation, OPERATIONS } from "../../src/ops/catalog.ts";
import { isExposed } from "../../src/ops/framework/operation.ts";
import { WEB_OPERATIONS } from "../../src/ops/web_catalog.ts";
import { SeededRandom } from "../../tasks/stress/random.ts";
import { Sandbox } from "../support/sandbox.ts";
import { generateCases, mutateDocument } from "./generated/cases.ts";
import { FILES, FuzzFixture } from "./generated/fixture.ts";
import { createCliFrontEnd, startHttpFrontEnd, startMcpFrontEnd } from "./generated/front_ends.ts";

const CASE_COUNT = Number(Deno.env.get("ISTOK_FUZZ_CASES") ?? 16);
const SEED = Deno.env.get("ISTOK_FUZZ_SEED") ?? "1";
const INSPECT_OPTIONS = { maxStringLength: 40, maxArrayLength: 4, breakLength: Infinity, compact: true };
const RESPONSE_TIMEOUT_MS = 60_000;
const UNEXPECTED_ERROR_CODES = ["internal_error", "storage_failed", "index_failed", "incompatible_database"];

const PREVIEW = ["context preview", { task_id: 1 }];
const DEPENDENT_OPERATIONS = [
  [/^context (add|update)/, [PREVIEW, ["context doctor", {}], ["context list", {}]]],
  [/^knowledge (add|update)/, [PREVIEW, ["knowledge export", {}]]],
  [/^task (create|update)/, [["task list", {}], ["context preview", { task_id: 14 }]]],
  [/^(check add|project config)/, [PREVIEW, ["task done", { task_id: 6, note: "Done" }]]],
  [/^run (validation|artifact add)/, [["run show", { task_id: 7 }], ["resume", {}]]],
];

/** Returns the violations in one case's `error` and in the resulting database state. */
function findViolations(error, { changed, violatedInvariants }) {
  if (!error) return violatedInvariants;
  // An evidence error persists the preceding work: the run that was opened or moved, and the checks that ran.
  const mayPersistChanges = error.code.startsWith("evidence_");
  return [
    ...violatedInvariants,
    UNEXPECTED_ERROR_CODES.includes(error.code) && error.code,
    /\n\s+at .*:\d+:\d+/.test(error.message) && "a stack trace",
    !error.hint?.trim() && "no hint",
    error.message.length > 13_000 && "a message over 13,000 characters",
    changed.length > 0 && !mayPersistChanges && `a rejected call that changed ${changed}`,
  ].filter(Boolean);
}

/** Calls the operations that read what operation `name` wrote, and returns the first unexpected error. */
async function findDependentError(frontEnd, kind, name) {
  for (
    const [dependentName, values] of DEPENDENT_OPERATIONS.find(([writerPattern]) => writerPattern.test(name))?.[1] ?? []
  ) {
    const operation = await loadOperation(dependentName);
    const { error } = isExposed(operation, kind)
      ? await withTimeout(frontEnd.call(dependentName, values, operation))
      : {};
    if (UNEXPECTED_ERROR_CODES.includes(error?.code)) return error;
  }
}

async function withTimeout(response) {
  const { promise, reject } = Promise.withResolvers();
  const timer = setTimeout(
    () => reject(new Error(`No response within ${RESPONSE_TIMEOUT_MS} ms`)),
    RESPONSE_TIMEOUT_MS,
  );
  return await Promise.race([response, promise]).finally(() => clearTimeout(timer));
}

async function fuzzOperations(kind, frontEnd, fixture) {
  const failures = [];
  const outcomes = { accepted: 0, rejected: 0 };
  for (const [name, load] of Object.entries({ ...OPERATIONS, ...WEB_OPERATIONS })) {
    const operation = (await load()).default;
    if (!isExposed(operation, kind)) continue;
    for (
      const values of generateCases(
        name,
        operation,
        kind,
        fixture,
        new SeededRandom(`${SEED} ${kind} ${name}`),
        CASE_COUNT,
      )
    ) {
      const formattedValues = inspect(values, INSPECT_OPTIONS);
      const response = await withTimeout(frontEnd.call(name, values, operation))
        .catch((cause) => assert.fail(`${name} ${formattedValues}: ${cause}\n${failures.join("\n")}`));
      outcomes[response.error ? "rejected" : "accepted"]++;
      const error = response.error ?? await findDependentError(frontEnd, kind, name);
      const violations = findViolations(error, await fixture.reset());
      const errorText = (error?.stack ?? error?.message)?.slice(0, 400);
      if (violations.length > 0) failures.push(`${name} ${formattedValues}: ${violations.join(", ")}: ${errorText}`);
    }
  }
  fixture.close();
  assert.equal(failures.join("\n"), "");
  assert.ok(outcomes.accepted > 100 && outcomes.rejected > 100, JSON.stringify(outcomes));
}

Deno.test("every command handles generated invalid input without an internal error or a partial write", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const fixture = await FuzzFixture.create(sandbox);
  await using cliFrontEnd = createCliFrontEnd(sandbox);
  await fuzzOperations("cli", cliFrontEnd, fixture);
});

Deno.test("every MCP tool handles generated invalid input without an internal error or a partial write", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  await using server = await startMcpFrontEnd(sandbox);
  await fuzzOperations("mcp", server, await FuzzFixture.create(sandbox, server));
});

Deno.test("every HTTP route handles generated invalid input without an internal error or a partial write", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const fixture = await FuzzFixture.create(sandbox);
  await using server = await startHttpFrontEnd(sandbox);
  await fuzzOperations("http", server, fixture);
});

Deno.test("importing a bundle with one invalid value is atomic", async () => {
  await using sandbox = await Sandbox.createProject(FILES);
  const fixture = await FuzzFixture.create(sandbox);
  await using cliFrontEnd = createCliFrontEnd(sandbox);
  // Rewrite the IDs so that every entity is new to the store.
  const bundle = Deno.readTextFileSync(`${sandbox.root}/bundle.json`).replace(
    /\b[\da-f]{2}(?=[\da-f]{6}-[\da-f]{4}-7)/g,
    "00",
  );
  const random = new SeededRandom(`${SEED} bundle`);
  const failures = [];
  for (let caseIndex = 0; caseIndex < 8 * CASE_COUNT; caseIndex++) {
    const document = JSON.parse(bundle);
    const change = caseIndex > 0 && mutateDocument(document, fixture.idsByKind, random);
    Deno.writeTextFileSync(`${sandbox.root}/mutated.json`, JSON.stringify(document));
    const { error } = await cliFrontEnd.call("import", { path: "../mutated.json" });
    const { changed, violatedInvariants } = await fixture.reset();
    assert.ok(change || changed.includes("runs"), error?.message);
    // Task numbers, runs and evidence are trusted as imported. Only the data derived from them must be consistent.
    const violations = findViolations(error, {
      changed,
      violatedInvariants: violatedInvariants.filter((violation) => /inconsistent|integrity|dangling/.test(violation)),
    });
    if (violations.length > 0) {
      failures.push(`${inspect(change, INSPECT_OPTIONS)}: ${violations.join(", ")}: ${error?.stack.slice(0, 400)}`);
    }
  }
  fixture.close();
  assert.equal(failures.join("\n"), "");
});
