import type { Role } from "../../base/actor.ts";
import type { HintText } from "../../base/hints.ts";
import type { Style } from "../../views/style.ts";
import type { Field } from "./fields.ts";
import { maskInput } from "./input_masking.ts";
import type { FrontEnd, OperationContext } from "./operation_context.ts";

/** Keyed by the snake_case name that MCP and HTTP use. The CLI's flag is the same name with dashes. */
export type Fields = Record<string, Field<unknown>>;

export type InputOf<Shape extends Fields> = {
  [Name in keyof Shape]: Shape[Name] extends Field<infer Value> ? Value : never;
};

/** How MCP's `core` tool set lists an operation. This text is in every conversation's context, so it is short. */
export interface CoreTool {
  description: string;
  /** The description of each listed argument: a key of `input`, or `dir` or `page`. The others are accepted too. */
  arguments: Record<string, string>;
  /** Asks clients that defer tools behind a search to load this one at once. */
  alwaysLoad?: boolean;
}

/** The definition of one operation. Each front end derives its commands, tools or routes from it. */
export interface Operation<Shape extends Fields = Fields, Result = unknown, Input = Record<string, unknown>> {
  /** One line, in the imperative, with no full stop. */
  summary: string;
  /** A paragraph for `--help` and the reference. */
  details?: HintText;
  examples: string[];
  /** `destroy` soft-deletes or terminates. `execute` runs users' commands, and is not exposed to the web UI. */
  effect: "read" | "write" | "destroy" | "execute";
  /** The minimum MCP profile that exposes the operation. The default is `worker`. */
  role?: Role;
  /** The front ends that expose the operation. The default is all of them. */
  frontEnds?: FrontEnd[];
  /** The MCP tool name, if it is not `noun_verb`. */
  toolName?: string;
  /** Lists the operation in MCP's `core` tool set for every profile. */
  core?: CoreTool;
  /** Without `core`, the minimum profile for which the `core` tool set lists the operation. The default is `role`. */
  listedFor?: Role;
  /** A pipe gets the view with control characters unescaped, since a program reads it byte for byte. */
  isVerbatimInPipe?: boolean;
  input: Shape;
  /** Returns the values that `run` uses for omitted arguments, so that a form can display them. */
  getDefaults?(input: Partial<Input>): Record<string, string | number>;
  /** Returns data or throws an IstokError. It never prints. */
  run(input: Input, context: OperationContext): Result | Promise<Result>;
  /** Renders `result` as text. Control characters in its strings are already escaped. */
  view(result: NoInfer<Result>, style: Style, input: Input): string;
  /** Returns the CLI exit code, for operations whose `result` can indicate failure. */
  exitCode?(result: NoInfer<Result>): number;
}

/** Unless the operation only reads, its text arguments are masked before `run` receives them. */
export function defineOperation<Shape extends Fields, Result>(
  operation: Operation<Shape, Result, InputOf<Shape>>,
): Operation<Shape, Result, InputOf<Shape>> {
  if (operation.effect === "read") return operation;
  return {
    ...operation,
    run: async (input, context) => operation.run(await maskInput(operation.input, input, context), context),
  };
}

/** Maps command names, such as `task list`, to loaders, so that a command imports only its own modules. */
export type Catalog = Record<string, () => Promise<{ default: Operation }>>;

export function isExposed(operation: Operation, frontEnd: FrontEnd): boolean {
  if (frontEnd === "http" && operation.effect === "execute") return false;
  return operation.frontEnds?.includes(frontEnd) ?? true;
}
