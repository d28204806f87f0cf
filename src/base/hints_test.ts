import assert from "node:assert/strict";
import { UsageError } from "./errors.ts";
import { citeArgument, citeCommand, createHint } from "./hints.ts";

Deno.test("an error reports its hint as a string in CLI syntax", () => {
  const hint = createHint`See ${citeCommand("task show", { task_id: 3 })}, or add ${citeArgument("override_reason")}.`;
  assert.equal(new UsageError("Failed.", hint).toReport().hint, "See `istok task show 3`, or add --override-reason.");
  assert.equal(JSON.stringify(hint), '"See `istok task show 3`, or add --override-reason."');
});

Deno.test("the values of a cited command are quoted for the shell", () => {
  const cases = [
    [citeCommand("task done", { task_id: 3, note: "What changed" }), 'task done 3 --note "What changed"'],
    [citeCommand("task done", { task_id: 3, note: "Costs $5" }), "task done 3 --note 'Costs $5'"],
    [citeCommand("project rebind", { project: "it's", path: "/a b" }), "project rebind 'it'\\''s' '/a b'"],
    [citeCommand("project rebind", { project: "-x", path: "/a" }), "project rebind --project=-x --path /a"],
    [citeCommand("run validate", { argv: ["echo", "a b"], task_id: 3 }), "run validate --task 3 -- echo 'a b'"],
  ];
  for (const [hint, expected] of cases) assert.equal(String(hint), `\`istok ${expected}\``);
});
