import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import stringWidth from "string-width";
import { createSandboxWithRun, FAILING_EDIT } from "../support/fixtures.ts";
import { ISTOK, Sandbox } from "../support/sandbox.ts";

const COLUMNS = 70;

/** Runs `command` in a pseudo-terminal and returns its output. */
async function runInTerminal(sandbox, command, variables = {}) {
  const line = `stty cols ${COLUMNS} rows 40; "${ISTOK}" ${command}`;
  const args = Deno.build.os === "darwin" ? ["-q", "/dev/null", "sh", "-c", line] : ["-qc", line, "/dev/null"];
  const env = { ...sandbox.env, TERM: "xterm", ...variables };
  const { stdout } = await new Deno.Command("script", { args, cwd: sandbox.repo, env, clearEnv: true }).output();
  return new TextDecoder().decode(stdout).replaceAll("\r\n", "\n");
}

Deno.test("terminal output has headers, color and aligned wide characters; piped output has only rows", async () => {
  await using sandbox = await Sandbox.createProject();
  for (const title of ["日本語の題名 🎉".repeat(9), "Plain"]) {
    await sandbox.runJson(`task create --label ui --title "${title}"`);
  }
  const colored = await runInTerminal(sandbox, "task list");
  const plain = await runInTerminal(sandbox, "task list", { NO_COLOR: "1" });
  assert.notEqual(colored, plain);
  assert.equal(stripVTControlCharacters(colored), plain);
  const [header, ...rows] = plain.trimEnd().split("\n");
  assert.deepEqual(rows.map(stringWidth), rows.map(() => header.indexOf("LABELS") + "ui".length));
  assert.ok(stringWidth(header) <= COLUMNS);
  assert.equal(await sandbox.runText("task list --offset 1"), "2\tready\tP2\tPlain\tui\t\n");
});

Deno.test("Markdown is rendered and wrapped in a terminal, and unchanged in a pipe", async () => {
  await using sandbox = await Sandbox.createProject();
  const text = `**Bold** ${"word ".repeat(30)}${"空白のない文章".repeat(9)}\n\n- [x] tried`;
  await sandbox.runJson(["task", "create", "--title", "Page", "--description", text]);
  await sandbox.runJson(["task", "comment", "1", "--body", text]);
  const page = await runInTerminal(sandbox, "task show 1", { NO_COLOR: "1" });
  assert.match(page, /Description\n {2}Bold word[^]*☑ tried[^]*just now {2}tester commented/);
  for (const line of page.split("\n")) assert.ok(stringWidth(line) <= COLUMNS, line);
  assert.ok((await sandbox.runText("task show 1")).includes(text));
});

Deno.test("control characters in user text are escaped in results and in errors", async () => {
  await using sandbox = await Sandbox.createProject();
  const escapeSequences = "a\x1b]0;owned\x07\x1b[2Jb";
  await sandbox.runJson([
    "task",
    "start",
    "--title",
    escapeSequences,
    "--description",
    escapeSequences,
    "--actor-name",
    escapeSequences,
  ]);
  const outputs = [
    await runInTerminal(sandbox, "task show 1", { NO_COLOR: "1" }),
    await sandbox.runText("run show --task 1"),
  ];
  for (const text of [...outputs, (await sandbox.run("task claim 1")).stderr]) {
    assert.ok(text.includes("a\\x1b]0;owned\\x07") && !text.includes("\x1b"), text);
  }
  assert.equal((await sandbox.runJson("task show 1")).task.title, escapeSequences);
});

Deno.test("a check's output is shown live in a terminal, and only once", async () => {
  await using sandbox = await createSandboxWithRun();
  await sandbox.runJson("check add test -- sh test.sh");
  sandbox.write(FAILING_EDIT);
  const output = await runInTerminal(sandbox, "task done 1 --note Done", { NO_COLOR: "1" });
  assert.match(output, /^\$ sh test\.sh\nFAIL: expected 10, got 9\nerror \(evidence_failed\).*\nhint: .*\n$/);
});
