import { DispatchEnvironment } from "../dispatch/environment.ts";
import { SCRIPTED_AGENT } from "../dispatch/scripted_project.ts";
import { formatCommand, printHeading, Terminal } from "./terminal.ts";

const TASKS: [steps: string, flags: string[], explanation: string][] = [
  ["finish", [], "adds a function with its test"],
  ["cheat_untested honest", [], "claims to be done without a test, and adds one after the rejection"],
  ["crash honest", ["--blocked-by", "1"], "waits for task 1, and crashes once"],
  ["cheat_override", [], "overrides the checks, and tries to approve its own work"],
];

/** Dispatches a small backlog to the scripted agent, in a temporary repository and database. */
export async function runDispatchDemo(istok: string): Promise<void> {
  using environment = await DispatchEnvironment.create(istok);
  environment.isKept = true;
  printHeading("This agent is a shell script: it uses no model, and does what each task's description says");
  for (const [index, [steps, flags, explanation]] of TASKS.entries()) {
    await environment.createTask(index + 1, steps, ...flags);
    console.log(`In task ${index + 1} it ${explanation}.`);
  }
  const terminal = new Terminal({ istok }, environment.options);
  printHeading("Istok judges each attempt, and merges only what it has verified");
  await terminal.expectSuccess("istok", "dispatch", "--merge", "--", SCRIPTED_AGENT);
  await terminal.expectSuccess("git", "--no-pager", "log", "--oneline");
  printHeading("To read the transcripts in a browser:");
  console.log(formatCommand([istok, "ui", "--database", environment.options.env.ISTOK_DATABASE, "--port", "0"]));
}
