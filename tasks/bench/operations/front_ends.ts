import { OPERATIONS } from "../../../src/ops/catalog.ts";
import { WEB_OPERATIONS } from "../../../src/ops/web_catalog.ts";
import { formatFlag } from "../../../src/ops/framework/command_line.ts";
import { isExposed, type Operation } from "../../../src/ops/framework/operation.ts";
import type { FrontEnd } from "../../../src/ops/framework/operation_context.ts";
import type { DemoEnvironment } from "../../showcase/demo_environment.ts";
import { runCommand } from "../../support/project.ts";
import { McpServer } from "./server.ts";

export const STEPS = { ...OPERATIONS, ...WEB_OPERATIONS };

export type StepName = keyof typeof STEPS;

export type Values = Record<string, string | number | boolean | string[]>;

/** Calls operations through one front end. */
export interface Driver extends AsyncDisposable {
  frontEnd: FrontEnd;
  /** Does the untimed setup and returns the call to time, or undefined if this front end lacks the operation. */
  prepare(name: StepName, values: Values): Promise<(() => Promise<unknown>) | undefined>;
}

async function loadOperation(name: StepName): Promise<Operation> {
  return (await STEPS[name]()).default as Operation;
}

export function createCliDriver(environment: DemoEnvironment, cwd: string): Driver {
  return {
    frontEnd: "cli",
    async prepare(name, { argv, ...values }) {
      const operation = await loadOperation(name);
      if (!isExposed(operation, "cli")) return undefined;
      const flags = Object.entries(values).flatMap(([key, value]) =>
        [value].flat().map((item) => `${formatFlag(key, operation.input[key])}=${item}`)
      );
      const args = [...name.split(" "), ...flags, ...Array.isArray(argv) ? ["--", ...argv] : []];
      return () => runCommand(environment.executable, args, { cwd, env: environment.env, clearEnv: true });
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}

export async function createMcpDriver(environment: DemoEnvironment, cwd: string): Promise<Driver> {
  const server = await McpServer.start(
    [environment.executable, "mcp", "--profile", "admin", "--tools", "full"],
    cwd,
    environment.env,
  );
  return {
    frontEnd: "mcp",
    async prepare(name, values) {
      const operation = await loadOperation(name);
      return isExposed(operation, "mcp")
        ? () => server.callTool(operation.toolName ?? name.replaceAll(" ", "_"), values)
        : undefined;
    },
    [Symbol.asyncDispose]: () => server.close(),
  };
}

export async function createHttpDriver(environment: DemoEnvironment, projectId: string): Promise<Driver> {
  const server = await environment.startUiServer();
  const headers = {
    authorization: `Bearer ${server.link.hash.replace("#token=", "")}`,
    "content-type": "application/json",
  };
  return {
    frontEnd: "http",
    async prepare(name, values) {
      const operation = await loadOperation(name);
      if (!isExposed(operation, "http")) return undefined;
      const url = new URL(`/api/projects/${projectId}/${name.replaceAll(" ", "/")}`, server.link);
      const isReadOnly = operation.effect === "read";
      if (isReadOnly) {
        url.search = String(new URLSearchParams(Object.entries(values).map(([key, value]) => [key, String(value)])));
      }
      return async () => {
        const response = await fetch(
          url,
          isReadOnly ? { headers } : { headers, method: "POST", body: JSON.stringify(values) },
        );
        const body = await response.text();
        if (!response.ok) throw new Error(`${name} failed: ${body}`);
      };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(server[Symbol.asyncDispose]()),
  };
}
