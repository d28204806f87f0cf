import assert from "node:assert/strict";
import * as fc from "fast-check";
import { buildExecutionArgv, findVacuousReason, formatCommand } from "./policy.ts";

const STRICT_OPTIONS = ["-e", "-o", "pipefail"];
const runCommand = ([program, ...args]: string[]) => new Deno.Command(program, { args }).outputSync();
const splitScripts = (text: string) => text.trim().split(/\n */).map((script) => script.replaceAll("⏎", "\n"));

Deno.test("only shell scripts are rewritten to run in bash with -e -o pipefail", () => {
  assert.deepEqual(buildExecutionArgv(["a | b"], true), ["bash", ...STRICT_OPTIONS, "-c", "a | b"]);
  for (const shell of [true, false]) {
    assert.deepEqual(buildExecutionArgv(["/bin/sh", "-c", "a | b", "x"], shell), [
      "bash",
      ...STRICT_OPTIONS,
      "-c",
      "a | b",
      "x",
    ]);
  }
  assert.deepEqual(
    buildExecutionArgv(["env", "-u", "A", "B=1", "timeout", "5", "/bin/bash", "--norc", "-lc", "a"], false),
    ["env", "-u", "A", "B=1", "timeout", "5", "/bin/bash", "--norc", ...STRICT_OPTIONS, "-lc", "a"],
  );
  for (const argv of [["sh", "test.sh", "-c", "x"], ["python", "-c", "x"], ["bash", "-c"], []]) {
    assert.deepEqual(buildExecutionArgv(argv, false), argv);
  }
});

Deno.test("commands that cannot fail are rejected", () => {
  for (const line of ["true", ":", "/bin/true", "echo ok", "printf ok", "env A=1 true", "timeout 5 true", "env"]) {
    assert.ok(findVacuousReason(line.split(" "), false), line);
  }
  for (
    const script of splitScripts(`
      exit 0
      # nothing
      cd sub && echo ok; A=1; "true" >/dev/null 2>&1
      npm test || true
      npm test||:;  # fine
      lint; npm test ||⏎ /bin/true⏎
      npm test || echo "failed; exit 1"
      npm test || exit 0
      npm test || { echo failed; true; }
      (npm test || true)
      npm test && echo yes || echo no
      npm test || true; echo ok
      npm test && build; echo ok
      ! grep -q TODO a; echo ok
      set +e; npm test; echo ok
      set +o pipefail; npm test | tail
      npm test &
      exit 0; npm test
      if npm test; then echo yes; else echo no; fi
      echo $(npm test)
      echo ok | cat
      [ 1 = 1 ]
      sh -c 'npm test | tail'
      bash -c "npm test; echo ok"
      cat <<END || true⏎it's; text⏎END`)
  ) {
    assert.ok(findVacuousReason([script], true), script);
    assert.ok(findVacuousReason(["env", "bash", "-lc", script], false), script);
  }
});

Deno.test("commands that can fail are accepted", () => {
  for (
    const script of splitScripts(`
      test -f x
      grep -q '|| true' a.sh
      ! grep -q TODO a
      false
      exit 3
      sleep 5
      echo a | grep -q a
      npm test | tail
      npm test; echo ok
      npm test; exit 0
      npm test && echo ok
      cd sub && npm test; echo ok
      rm -f x || true; npm test
      npm test || npm test
      npm test || exit
      npm test || { echo failed; exit 1; }; echo ok
      grep -q TODO a && exit 1; echo ok
      [ -f .env ] && . ./.env; npm test
      set +e; npm test; code=$?; echo done; exit $code
      out=$(npm test)
      server & wait $!
      command -v go
      if ! npm test; then exit 1; fi
      for f in a b; do lint $f; done
      case $A in a) exit 1;; *) true;; esac
      check() { npm test; }; check
      diff <(a) <(b)
      bash -eo pipefail -c 'npm test | tail'
      python3 - <<'END'⏎assert 1 or true⏎END`)
  ) assert.equal(findVacuousReason([script], true), undefined, script);
});

Deno.test("a script with one failing check is rejected or exits non-zero under any combination of wrappers", async () => {
  const wrappers = ["# | tail", "#; echo ok", "# && true", "# || true", "(#)", "{ #; }", "echo a; #", "true && #"];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...wrappers), { maxLength: 5 }), (layers) => {
      const script = layers.reduce((inner, layer) => layer.replace("#", inner), "test -f /no/such/file");
      assert.ok(findVacuousReason([script], true) || !runCommand(buildExecutionArgv([script], true)).success, script);
    }),
    { seed: 1, numRuns: 400 },
  );
});

Deno.test("vacuous command detection handles arbitrary input without throwing", async () => {
  const unit = fc.constantFrom(..."(){};&|\n'\"`#! \\", "if ", "fi", "case ", "do ", "a", "$(", "<<a", "set ", "exit");
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (script) => findVacuousReason([script], true) !== ""),
    { seed: 1, numRuns: 2000 },
  );
  assert.equal(findVacuousReason([`${"(".repeat(50_000)}a`], true), undefined);
});

Deno.test("a formatted command round-trips through shell parsing", () => {
  const args = ["a b", "it's", "", "$HOME", "*", "~", "a\nb", "./...", "тест"];
  const { stdout } = runCommand(["sh", "-c", formatCommand(["printf", "%s|", ...args], false)]);
  assert.equal(new TextDecoder().decode(stdout), `${args.join("|")}|`);
  assert.equal(formatCommand(["go", "test", "./..."], false), "go test ./...");
});
