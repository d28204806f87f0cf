import type { Finding } from "../../agents/doctor/findings.ts";
import { defineOperation } from "../../ops/framework/operation.ts";
import { statIfPresent } from "../../system/fs/files.ts";
import { pluralize } from "../../text/format.ts";
import { joinLines, joinParagraphs } from "../../views/layout.ts";
import type { Style, Tone } from "../../views/style.ts";
import { DEFAULT_UI_PORT, UI_PORT } from "./ui.ts";

const TONES: Record<Finding["status"], Tone> = { ok: "good", warning: "warning", error: "bad" };
const STATUS_WIDTH = "warning".length;

export default defineOperation({
  summary: "Find out why something does not work, and how to fix it",
  details: "It looks at the database, this project's runs, checks, context and index, the web UI, and each agent, " +
    "whose server it starts as that agent would. It exits with 1 when it finds an error; warnings do not count.",
  examples: ["istok doctor", "istok doctor --json"],
  effect: "read",
  input: { port: { ...UI_PORT, description: `The web UI's port; the default is ${DEFAULT_UI_PORT}` } },
  async run({ port = DEFAULT_UI_PORT }, context) {
    const { runDiagnostics } = await import("../../agents/doctor/diagnose.ts");
    const findings = await runDiagnostics(context, {
      port,
      async identifyPortOwner() {
        const { identifyPortOwner } = await import("../../http/identity.ts");
        const { loadToken } = await import("../../http/token.ts");
        return identifyPortOwner(
          port,
          statIfPresent(context.paths.uiToken) ? loadToken(context.paths.uiToken) : "none yet",
        );
      },
    });
    return { ok: findings.every(({ status }) => status !== "error"), findings };
  },
  view({ findings }, style): string {
    const width = Math.max(...findings.map(({ check }) => check.length));
    const formatCount = (status: Finding["status"]): string =>
      pluralize(findings.filter((finding) => finding.status === status).length, status);
    return joinParagraphs(
      joinLines(...findings.map((finding) => renderFinding(finding, width, style))),
      `${formatCount("error")}, ${formatCount("warning")}.`,
    );
  },
  exitCode: ({ ok }) => ok ? 0 : 1,
});

function renderFinding({ check, status, message, hint }: Finding, width: number, style: Style): string {
  return joinLines(
    `${style.colorize(TONES[status], status.padEnd(STATUS_WIDTH))}  ${
      style.colorize("strong", check.padEnd(width))
    }  ${message}`,
    hint && " ".repeat(STATUS_WIDTH + width + 4) + style.colorize("accent", hint),
  );
}
