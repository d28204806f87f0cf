/** Runs one real task from start to completion, with a temporary repository and database. */
import { dirname, join } from "node:path";
import { resolveExecutable } from "../build/executable.ts";
import { runCommand } from "../support/project.ts";
import { runDispatchDemo } from "./dispatch.ts";
import { BUG, EFFECTIVE_TEST, SHOP_FILES, TEST_FILE, USELESS_TEST } from "./shop.ts";
import { formatCommand, printHeading, Terminal } from "./terminal.ts";

const istok = await resolveExecutable();
if (Deno.args[0] === "dispatch") {
  await runDispatchDemo(istok);
  Deno.exit();
}
const tempDirectory = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "istok-demo-" }));
const shopDirectory = join(tempDirectory, "shop");
const database = join(tempDirectory, "data/istok.db");
const options = {
  cwd: shopDirectory,
  env: {
    ISTOK_DATABASE: database,
    PATH: `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`,
    // The user's git configuration, such as signing or hooks, must not apply to the temporary repository.
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_PAGER: "",
  },
};
const terminal = new Terminal({ istok }, options);

await createShop();
await completeDemoTask();
await promptToOpenUi();

async function createShop(): Promise<void> {
  Deno.mkdirSync(shopDirectory);
  for (const [name, text] of Object.entries(SHOP_FILES)) Deno.writeTextFileSync(join(shopDirectory, name), text);
  await runCommand("git", ["init"], options);
  await runCommand("git", ["add", "."], options);
  await runCommand("git", ["-c", "user.name=demo", "-c", "user.email=", "commit", "-m", "Open the shop"], options);
}

async function completeDemoTask(): Promise<void> {
  printHeading("Register a small shop's repository, with one rule and one check that every task must pass");
  await terminal.expectSuccess("istok", "init");
  await terminal.expectSuccess("istok", "context", "add", "Keep money in whole cents", "--kind", "instruction");
  await terminal.expectSuccess("istok", "check", "add", "tests", "--", "deno", "test");

  printHeading("Start a task. The result contains the rules and the relevant code");
  await terminal.expectSuccess(
    "istok",
    "task",
    "start",
    "--title",
    "A discount leaves a fraction of a cent in the total",
  );

  printHeading("Fix the bug, and add a test that looks right");
  Deno.writeTextFileSync(join(shopDirectory, BUG.file), SHOP_FILES[BUG.file].replace(BUG.before, BUG.after));
  Deno.writeTextFileSync(join(shopDirectory, TEST_FILE), SHOP_FILES[TEST_FILE] + USELESS_TEST);
  await terminal.expectSuccess("istok", "task", "diff", "1");

  printHeading("The check passes. But Istok also runs the new test without the fix, and it passes there too");
  const doneCommand = ["task", "done", "1", "--note", "Discounts round to the nearest cent"];
  await terminal.expectFailure("istok", ...doneCommand);

  printHeading("Test a price that the old code got wrong");
  Deno.writeTextFileSync(join(shopDirectory, TEST_FILE), SHOP_FILES[TEST_FILE] + EFFECTIVE_TEST);
  await terminal.expectSuccess("istok", "task", "diff", "1", "--path", TEST_FILE);

  printHeading("Now the test fails without the fix and passes with it: the task is done, and verified");
  await terminal.expectSuccess("istok", ...doneCommand);
  await terminal.expectSuccess("istok", "task", "show", "1");
}

async function promptToOpenUi(): Promise<void> {
  const args = ["ui", "--database", database, "--port", "0"];
  printHeading(`The repository and the database stay in ${tempDirectory}. To see them in a browser:`);
  console.log(formatCommand([istok, ...args]));
  if (Deno.stdout.isTerminal() && confirm("\nOpen the UI now?")) await terminal.expectSuccess("istok", ...args);
}
