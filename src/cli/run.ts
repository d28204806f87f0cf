import type { Clock } from "../base/clock.ts";
import { getDispatchedTask } from "../base/dispatch_actor.ts";
import { IstokError, UsageError } from "../base/errors.ts";
import type { HintText } from "../base/hints.ts";
import { GLOBAL_FIELDS } from "../ops/fields/global.ts";
import { resolveActor } from "../ops/framework/actor_resolution.ts";
import { buildFlagTable } from "../ops/framework/command_line.ts";
import { toEnvelope } from "../ops/framework/envelope.ts";
import type { Fields, InputOf, Operation } from "../ops/framework/operation.ts";
import { createOperationContext } from "../ops/framework/operation_context.ts";
import { runSyncLoop, startBackgroundPush } from "../services/runtime/automatic_sync.ts";
import { StoreConnection } from "../services/runtime/store_connection.ts";
import { toIstokError } from "../store/errors.ts";
import { PLAIN_STYLE, renderResult } from "../views/style.ts";
import { readArguments } from "./arguments.ts";
import { COMMANDS, getSubcommandNames, selectCommand } from "./commands/catalog.ts";
import { InterruptHandler } from "./terminal/interrupt_handler.ts";
import { LiveOutput } from "./terminal/live_output.ts";
import { printError, writeLine, writeText } from "./terminal/output.ts";

const GLOBAL_FLAGS = buildFlagTable(GLOBAL_FIELDS);

/** Runs one command line and returns its exit code. */
export async function runCli(args: string[], clock: Clock): Promise<number> {
  const istokArgs = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const liveOutput = new LiveOutput();
  const interruptHandler = new InterruptHandler();
  const commandEnd = new AbortController();
  let connection: StoreConnection | undefined;
  let command = "";
  let mayHaveWritten = false;
  try {
    const normalizedArgs = args[0] === "--version" || args[0] === "-V" ? ["version", ...args.slice(1)] : args;
    const takesValue = (flag: string): boolean => GLOBAL_FLAGS.get(flag)?.field.type === "string";
    const { name, args: commandArgs } = selectCommand(args[0] === "help" ? args.slice(1) : normalizedArgs, takesValue);
    command = name;
    if (args.length === 0 || args[0] === "help" || istokArgs.includes("--help") || istokArgs.includes("-h")) {
      writeLine(Deno.stdout, await (await import("./help.ts")).renderHelp(name));
      return 0;
    }
    if (!Object.hasOwn(COMMANDS, name)) {
      const group = `istok ${name}`.trimEnd();
      throw new UsageError(
        `${group} needs a command: ${getSubcommandNames(name).join(", ")}.`,
        `See \`${group} --help\`.`,
      );
    }
    const { default: operation } = await COMMANDS[name]();
    const input = readArguments(name, operation, commandArgs);
    const dispatchedTask = getDispatchedTask();
    if (dispatchedTask) {
      const { requireDispatchedAccess } = await import("../ops/framework/dispatch_access.ts");
      requireDispatchedAccess(dispatchedTask, name, operation, input, "cli");
    }
    connection = new StoreConnection(input.database, { clock });
    // A failed sync must not start another.
    mayHaveWritten = operation.effect !== "read" && name !== "sync";
    if (operation.effect === "execute") {
      interruptHandler.listen();
      // A long check renews its lease, which other machines must learn. The other two run their own loop.
      if (name !== "mcp" && name !== "dispatch") void runSyncLoop(connection, commandEnd.signal, { pulls: false });
    }
    let backgroundWork: Promise<void> | undefined;
    const context = createOperationContext({
      connection,
      frontEnd: "cli",
      canPrompt: Deno.stdin.isTerminal(),
      actor: resolveActor(input),
      role: "admin",
      cwd: getCurrentDirectory(),
      dir: input.dir,
      signal: interruptHandler.signal,
      output: liveOutput.writeOutput,
      progress: liveOutput.reportProgress,
      keepAliveUntil: (until) => backgroundWork = until,
      print: (text) => writeText(input.json ? Deno.stderr : Deno.stdout, text),
    });
    const result = await operation.run(input, context);
    liveOutput.finish();
    // A server returns no result, and its stdout is reserved for the protocol.
    if (result === undefined) return interruptHandler.exitCode ?? 0;
    if (input.json) writeLine(Deno.stdout, JSON.stringify(toEnvelope({ result })));
    else await printView(operation, result, input, clock);
    await backgroundWork;
    return interruptHandler.exitCode ?? operation.exitCode?.(result) ?? 0;
  } catch (thrown) {
    liveOutput.finish();
    const error = toIstokError(thrown, connection?.openedPath);
    printError(addHelpHint(error, command), istokArgs.includes("--json"), liveOutput.isOutputVisible);
    // Agents treat a hook's exit code 2 as a request to block, and any other non-zero code as a warning.
    if (command === "hook") return 0;
    return interruptHandler.exitCode ?? (error instanceof UsageError ? 2 : 1);
  } finally {
    commandEnd.abort();
    if (connection && mayHaveWritten) await startBackgroundPush(connection);
    await connection?.close();
  }
}

/** Appends the `--help` command to the hint of `error` if the hint names no command. */
function addHelpHint(error: IstokError, command: string): IstokError {
  if (error.hint.includes("`")) return error;
  const help = ["istok", command, "--help"].filter(Boolean).join(" ");
  return new IstokError(error.code, error.message, `${error.hint} See \`${help}\`.`, error.details);
}

async function printView(operation: Operation, result: unknown, input: InputOf<Fields>, clock: Clock): Promise<void> {
  if (Deno.stdout.isTerminal()) {
    const { createTerminalStyle } = await import("./terminal/style.ts");
    return writeLine(Deno.stdout, renderResult(operation, result, createTerminalStyle(clock), input));
  }
  const hints: string[] = [];
  const collectHint = (text: HintText): string => (hints.push(String(text)), "");
  const style = { ...PLAIN_STYLE, hint: collectHint };
  writeLine(
    Deno.stdout,
    operation.isVerbatimInPipe ? operation.view(result, style, input) : renderResult(operation, result, style, input),
  );
  writeLine(Deno.stderr, hints.join("\n"));
}

/** Returns the cwd. Falls back to PWD if the directory was deleted, as happens with a removed worktree. */
function getCurrentDirectory(): string {
  try {
    return Deno.cwd();
  } catch {
    return Deno.env.get("PWD") ?? "/";
  }
}
