import assert from "node:assert/strict";
import { filterTestsByName } from "./filter_tests.ts";
import { runCheck } from "./run_check.ts";

const SPEC = { argv: ["cd . && node --test"], shell: true, cwd: ".", env: {}, timeout_ms: 60_000 };

Deno.test("a filter by name applies through a script, to names with any characters, and keeps subtests", async () => {
  const checkout = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-test-" }));
  try {
    Deno.writeTextFileSync(
      `${checkout}/a.test.js`,
      `const { test } = require("node:test");
      test('adds "1 + (2)"', (t) => t.test("inner", () => {}));
      test("other", () => {});`,
    );
    const spec = filterTestsByName(SPEC, "node", [['adds "1 + (2)"', "inner"]]);
    const { results } = await runCheck(spec, { checkout, logPath: `${checkout}/check.log` });
    const names = results.tests.filter(({ status }) => status === "passed").map(({ name }) => name);
    assert.ok(names.includes('adds "1 + (2)" > inner') && !names.includes("other"), names.join());
  } finally {
    Deno.removeSync(checkout, { recursive: true });
  }
});

Deno.test("the command's own options follow the filter, and a runner without a variable has none", () => {
  const spec = { ...SPEC, env: { PYTEST_ADDOPTS: "-x" } };
  const { env } = filterTestsByName(spec, "pytest", [["Sum", "test_a"], ["test_b"]]);
  assert.equal(env.PYTEST_ADDOPTS, '-k "test_a or test_b" -x');
  assert.equal(filterTestsByName(SPEC, "jest", [["a"]]), undefined);
});
