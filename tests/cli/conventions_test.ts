import assert from "node:assert/strict";
import { COMMANDS, selectCommand } from "../../src/cli/commands/catalog.ts";
import { renderHelp } from "../../src/cli/help.ts";
import { GLOBAL_FIELDS } from "../../src/ops/fields/global.ts";
import { parseCommandLine } from "../../src/ops/framework/command_line.ts";
import { SHOP_FILES } from "../support/fixtures.ts";
import { parseArgs, Sandbox } from "../support/sandbox.ts";

function listEntriesRecursively(directory) {
  return [...Deno.readDirSync(directory)].flatMap(({ name, isDirectory }) => {
    const path = `${directory}/${name}`;
    return [{ path, ...Deno.statSync(path) }, ...isDirectory ? listEntriesRecursively(path) : []];
  });
}

Deno.test("every command's help has an example that its own flags accept", async () => {
  for (const [name, load] of Object.entries(COMMANDS)) {
    const { examples, input } = (await load()).default;
    assert.ok((await renderHelp(name)).includes(examples[0]), name);
    for (const example of examples.filter((line) => line.startsWith(`istok ${name}`))) {
      const { args } = selectCommand(
        parseArgs(example.replace(/'.*?'/g, "WORD").split(/ [|>] /)[0]).slice(1),
        () => false,
      );
      parseCommandLine({ ...GLOBAL_FIELDS, ...input }, args, example);
    }
  }
});

Deno.test("the help lists a summary for every command group", async () => {
  assert.doesNotMatch(await renderHelp(""), /undefined/);
});

Deno.test("help needs no database, and a usage error exits with 2 and a suggestion", async () => {
  await using sandbox = Sandbox.createRepository();
  for (const command of ["--help", "task --help", "help run validate"]) {
    assert.match(await sandbox.runText(command), /Usage:[^]*Examples:\n {2}istok /);
  }
  const usageErrors = {
    "tsak list": /Did you mean task\?/,
    "task lsit": /Did you mean list\?/,
    "task create --titel x": /Did you mean --title\?/,
    "task create": /--title is required/,
    "task list --limit many": /--limit must be an integer/,
    "run exec --task 1 npm test": /after --/,
    "task": /needs a command/,
  };
  for (const [command, message] of Object.entries(usageErrors)) {
    const { code, stdout, stderr } = await sandbox.run(command);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }
  assert.throws(() => Deno.statSync(sandbox.database));
});

Deno.test("--json puts a result on stdout and an error on stderr, each in an envelope", async () => {
  await using sandbox = await Sandbox.createProject();
  const listOutput = await sandbox.run("task list --json");
  assert.deepEqual(JSON.parse(listOutput.stdout), { schema_version: "1", result: { tasks: [], total: 0 } });
  const { code, stdout, stderr } = await sandbox.run("task show 7 --json");
  const { schema_version, error } = JSON.parse(stderr);
  assert.deepEqual([code, stdout, schema_version], [1, "", "1"]);
  assert.deepEqual(Object.keys(error), ["code", "message", "hint", "details"]);
  assert.match(
    (await sandbox.expectError("check add test -- true", "invalid_argument")).hint,
    /`istok check add --help`/,
  );
});

Deno.test("long text is read from a file or stdin with BOM and CRLF normalized, within the size limits", async () => {
  await using sandbox = await Sandbox.createProject();
  sandbox.write({ "saved.md": "\uFEFFFirst\r\n\r\nSecond\r\n" }, sandbox.root);
  const { task } = await sandbox.runJson("task create --title Saved --description-file ../saved.md --notes-file -", {
    stdin: "Piped\r\n",
  });
  assert.deepEqual([task.description, task.notes], ["First\n\nSecond\n", "Piped\n"]);
  await sandbox.expectError("task comment 1 --body-file missing.md", "invalid_argument");
  await sandbox.runJson(["task", "create", "--title", "語".repeat(1000), "--notes-file", "-"], {
    stdin: "x".repeat(2 ** 20),
  });
  await sandbox.expectError(["task", "create", "--title", "x".repeat(1001)], "limit_exceeded");
  await sandbox.expectError("task comment 1 --body-file -", "limit_exceeded", { stdin: "x".repeat(2 ** 20 + 1) });
});

Deno.test("a full workflow writes owner-only files to the default data directory and does not modify the repository", async () => {
  await using sandbox = Sandbox.createRepository(SHOP_FILES);
  // A changed mtime can make git refresh its index.
  Deno.utimeSync(`${sandbox.repo}/price.txt`, 1, 1);
  const readRepoState = () => listEntriesRecursively(sandbox.repo).map(({ path, size, mtime }) => [path, size, mtime]);
  const before = readRepoState();
  const env = { ISTOK_DATABASE: undefined, API_TOKEN: "token-value-123" };
  const workflow = [
    "init",
    "check add test -- sh test.sh token-value-123",
    "task start --title Reprice",
    "run artifact add --task 1 price.txt",
    "task done 1 --note Done --justification Unchanged",
    "task reopen 1",
    "task done 1 --note Again --justification Unchanged",
  ];
  for (const command of workflow) await sandbox.runJson(command, { env });
  assert.deepEqual(readRepoState(), before);

  const dataDirectory = `${sandbox.home}/${
    Deno.build.os === "darwin" ? "Library/Application Support" : ".local/share"
  }`;
  const entries = listEntriesRecursively(dataDirectory);
  for (const name of ["istok.db", "indexes", "artifacts"]) {
    assert.ok(entries.some(({ path }) => path === `${dataDirectory}/istok/${name}`), name);
  }
  for (const { path, mode, isDirectory } of entries) assert.equal(mode & 0o777, isDirectory ? 0o700 : 0o600, path);
});
