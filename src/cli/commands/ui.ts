import { booleanField, integerField, type Optional } from "../../ops/framework/fields.ts";
import { defineOperation } from "../../ops/framework/operation.ts";
import { joinLines } from "../../views/layout.ts";
import { InterruptHandler } from "../terminal/interrupt_handler.ts";

export const DEFAULT_UI_PORT = 7700;

export const UI_PORT: Optional<number> = integerField(
  `The port on 127.0.0.1, or 0 for any; the default is ${DEFAULT_UI_PORT}`,
  {
    max: 65535,
    env: "ISTOK_UI_PORT",
  },
);

export default defineOperation({
  summary: "Open the web UI",
  details:
    "It shows every project in the database, and listens on 127.0.0.1 only. The link holds the token that lets " +
    "a browser in. If the UI already runs on the port, this prints its link and ends.",
  examples: ["istok ui", "istok ui --port 7800 --no-open"],
  effect: "read",
  input: { port: UI_PORT, no_open: booleanField("Print the link without opening a browser") },
  async run(input, context) {
    const { serveUi } = await import("../../http/server.ts");
    const interruptHandler = new InterruptHandler();
    interruptHandler.listen();
    const { origin, port, token, finished } = await serveUi({
      connection: context.options.connection,
      actor: context.actor,
      port: input.port ?? DEFAULT_UI_PORT,
      signal: interruptHandler.signal,
    });
    if (finished) context.options.keepAliveUntil?.(finished);
    if (!input.no_open) {
      const { openInBrowser } = await import("../../http/browser.ts");
      const { issueTicket } = await import("../../http/tickets.ts");
      openInBrowser(`${origin}/#ticket=${issueTicket(token, context.clock.now())}`);
    }
    return { url: `${origin}/#token=${token}`, port, database: context.paths.database, already_running: !finished };
  },
  view: ({ url, database, already_running }, style) =>
    joinLines(
      style.colorize("accent", url),
      style.hint(already_running ? "The UI was already running." : `Serving ${database}. Stop with Ctrl-C.`),
    ),
});
