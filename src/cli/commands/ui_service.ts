import type { ServiceStatus, UiService } from "../../agents/service/service.ts";
import { quoteShellArgument } from "../../base/command_syntax.ts";
import { UsageError } from "../../base/errors.ts";
import { integerField } from "../../ops/framework/fields.ts";
import { defineOperation, type Operation } from "../../ops/framework/operation.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { joinLines, renderWarnings } from "../../views/layout.ts";
import type { Style } from "../../views/style.ts";
import { DEFAULT_UI_PORT } from "./ui.ts";

type ServiceReport = { service: ServiceStatus; warnings: string[] };

export const install = defineOperation({
  summary: "Keep the web UI running in the background",
  details:
    "It writes a systemd user unit, or on macOS a launchd agent, that is pinned to this database and port, and " +
    "starts it now and at each login. Install it again to change either.",
  examples: ["istok ui service install", "istok ui service install --port 7800 --database /data/istok.db"],
  effect: "write",
  input: {
    port: integerField(`The port on 127.0.0.1; the default is ${DEFAULT_UI_PORT}`, {
      max: 65535,
      env: "ISTOK_UI_PORT",
    }),
  },
  async run({ port = DEFAULT_UI_PORT }, context): Promise<ServiceReport> {
    if (port === 0) throw new UsageError("A service needs a fixed port, not 0.", "Name one with --port.");
    const { isPortFree } = await import("../../agents/service/ports.ts");
    const service = await openService();
    const previousStatus = await service.loadStatus();
    const isPortInUse = !(previousStatus.running && previousStatus.port === port) && !isPortFree(port);
    // Opening the database reports an unusable one now, instead of in the service's log.
    await context.options.connection.open();
    await service.install(context.paths.database, port);
    const warnings = isPortInUse
      ? [`Port ${port} is taken. End what holds it, then run \`istok ui service restart\`.`]
      : [];
    return loadServiceReport(service, context, warnings);
  },
  view: renderServiceReport,
});

export const uninstall = defineServiceCommand(
  "uninstall",
  "Stop the UI service and remove it",
  (service) => service.uninstall(),
);
export const start = defineServiceCommand("start", "Start the UI service", (service) => service.runAction("start"));
export const stop = defineServiceCommand(
  "stop",
  "Stop the UI service until the next login",
  (service) => service.runAction("stop"),
);
export const restart = defineServiceCommand(
  "restart",
  "Restart the UI service",
  (service) => service.runAction("restart"),
);
export const status = defineServiceCommand("status", "Show whether the UI service runs, and with which database");

function defineServiceCommand(
  verb: string,
  summary: string,
  action?: (service: UiService) => Promise<void>,
): Operation {
  return defineOperation({
    summary,
    examples: [`istok ui service ${verb}`],
    effect: action ? "write" : "read",
    input: {},
    async run(_input, context): Promise<ServiceReport> {
      const service = await openService();
      await action?.(service);
      return loadServiceReport(service, context, []);
    },
    view: renderServiceReport,
  });
}

async function openService(): Promise<UiService> {
  return new (await import("../../agents/service/service.ts")).UiService();
}

async function loadServiceReport(
  ui: UiService,
  { paths }: OperationContext,
  warnings: string[],
): Promise<ServiceReport> {
  const service = await ui.loadStatus();
  const usesOtherDatabase = service.installed && service.database !== paths.database;
  return {
    service,
    warnings: usesOtherDatabase ? [...warnings, `This shell uses another database, ${paths.database}.`] : warnings,
  };
}

function renderServiceReport({ service, warnings }: ServiceReport, style: Style): string {
  const { installed, running, manager, file, database, port, lingering_advice } = service;
  if (!installed) {
    return joinLines("The UI service is not installed.", style.hint("`istok ui service install` sets it up."));
  }
  const openCommand = `istok ui --port ${port} --database ${quoteShellArgument(database ?? "")}`;
  return joinLines(
    `The UI service is ${running ? style.colorize("good", "running") : style.colorize("warning", "stopped")}.`,
    `Address: http://127.0.0.1:${port}`,
    `Database: ${database}`,
    `Defined in: ${file} (${manager})`,
    renderWarnings(style, warnings),
    lingering_advice,
    running ? `To let a browser in: ${openCommand}` : style.hint("Start it with `istok ui service start`."),
  );
}
