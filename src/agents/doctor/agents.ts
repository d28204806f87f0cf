import { quoteShellArgument } from "../../base/command_syntax.ts";
import type { OperationContext } from "../../ops/framework/operation_context.ts";
import { readTextIfPresent, resolveSymlinks } from "../../system/fs/files.ts";
import { getAncestorDirectories } from "../../system/git/worktrees.ts";
import { VERSION } from "../../system/runtime.ts";
import { formatList, pluralize } from "../../text/format.ts";
import type { Agent, HookFormat } from "../catalog.ts";
import { listUnforwardedVariables } from "../setup/forwarded_variables.ts";
import { diagnoseHookTrust } from "./codex_hooks.ts";
import { openConfigEditor } from "../config/files.ts";
import { findProgram } from "../directories.ts";
import { HOOK_EVENTS } from "../names.ts";
import { getFlagValue, readHookEntries, readServerEntry, type ServerEntry } from "../setup/entries.ts";
import { createErrorFinding, createOkFinding, createWarningFinding, type Diagnosis } from "./findings.ts";
import { type ProbeResult, probeServer } from "./probe.ts";

/** The minimal PATH that an editor or desktop app is guaranteed to have. */
const DESKTOP_PATH = "/usr/bin:/bin";
const INSTRUCTION_FILES = [
  "AGENTS.md",
  "CLAUDE.md",
  ".claude/CLAUDE.md",
  "GEMINI.md",
  ".github/copilot-instructions.md",
];

/** Diagnoses the agents' settings. Identical server entries share one probe. */
export class AgentDiagnostics {
  readonly #probes = new Map<string, Promise<ProbeResult>>();

  constructor(private readonly context: OperationContext) {}

  async *diagnoseAgent(agent: Agent): AsyncGenerator<Diagnosis> {
    const entry = readServerEntry(openConfigEditor(agent.serverFile), agent);
    if (!entry) yield createWarningFinding(`Istok is not in ${agent.serverFile}.`, this.#formatRepairHint(agent));
    else if (entry.disabled) {
      yield createWarningFinding(`Istok is turned off in ${agent.serverFile}.`, "Enable it there.");
    } else {
      yield* this.#diagnoseServer(agent, entry);
      if (agent.hooks) yield* this.#diagnoseHooks(agent, agent.hooks);
    }
  }

  async *#diagnoseServer(agent: Agent, entry: ServerEntry): AsyncGenerator<Diagnosis> {
    const key = JSON.stringify(entry);
    if (!this.#probes.has(key)) this.#probes.set(key, probeServer(entry, this.context.options.cwd));
    const probe = await this.#probes.get(key)!;
    const repairHint = this.#formatRepairHint(agent);
    if (probe.failure !== undefined) {
      yield createErrorFinding(
        `${agent.title} cannot start the server in ${agent.serverFile}: ${probe.failure}.`,
        repairHint,
      );
      return;
    }
    yield probe.database && this.#isOtherDatabase(probe.database)
      ? createErrorFinding(
        `${agent.title} uses another database, ${probe.database}, so it sees other data.`,
        repairHint,
      )
      : createOkFinding(`${agent.title} starts the server and gets ${pluralize(probe.toolCount, "tool")}.`);
    const missingVariables = agent.hasVariableAllowlist
      ? listUnforwardedVariables([...entry.forwardedVariables, ...Object.keys(entry.env)])
      : [];
    if (missingVariables.length > 0) {
      yield createWarningFinding(`Checks that it starts do not get ${formatList(missingVariables, 5)}.`, repairHint);
    }
    if (probe.version !== VERSION) {
      yield createWarningFinding(`It starts Istok ${probe.version}, not ${VERSION}.`, repairHint);
    }
    if (/^[\w.-]+$/.test(entry.argv[0]) && !findProgram(entry.argv[0], entry.env.PATH ?? DESKTOP_PATH)) {
      yield createWarningFinding(
        `It finds \`${entry.argv[0]}\` only with your shell's PATH, which a desktop app lacks.`,
        repairHint,
      );
    }
  }

  *#diagnoseHooks(agent: Agent, format: HookFormat): Generator<Diagnosis> {
    const { file, disablingSetting } = format;
    const editor = openConfigEditor(file);
    const repairHint = this.#formatRepairHint(agent);
    const missingEvents = HOOK_EVENTS.filter((event) => readHookEntries(editor, format, event).length === 0);
    const commands = HOOK_EVENTS.flatMap((event) => readHookEntries(editor, format, event)).map(({ argv }) => argv);
    const brokenCommand = commands.find(([program]) => program.startsWith("/") && !findProgram(program));
    const otherDatabase = commands.map((argv) => getFlagValue(argv, "--database")).find((path) =>
      path && this.#isOtherDatabase(path)
    );
    if (brokenCommand) yield createErrorFinding(`Its hooks run ${brokenCommand[0]}, which does not exist.`, repairHint);
    if (otherDatabase) yield createErrorFinding(`Its hooks use another database, ${otherDatabase}.`, repairHint);
    if (missingEvents.length > 0) {
      yield createWarningFinding(`${file} lacks Istok's hooks for ${formatList(missingEvents)}.`, repairHint);
    }
    if (disablingSetting && editor.get(disablingSetting[0]) === disablingSetting[1]) {
      yield createWarningFinding(`${file} turns all hooks off.`, `Remove ${disablingSetting[0].join(".")}.`);
    }
    if (agent.name === "codex") yield* diagnoseHookTrust(openConfigEditor(agent.serverFile), editor, format);
  }

  #isOtherDatabase(database: string): boolean {
    return resolveSymlinks(database) !== resolveSymlinks(this.context.paths.database);
  }

  #formatRepairHint({ name, title }: Agent): string {
    const database = this.context.options.connection.hasExplicitPath
      ? ` --database ${quoteShellArgument(this.context.paths.database)}`
      : "";
    return `Run \`istok setup ${name}${database}\`, then restart ${title}.`;
  }
}

/** Warns if no instruction file mentions Istok: an agent may ignore tools that its instructions do not mention. */
export function* diagnoseInstructions(agents: Agent[], checkout: string): Generator<Diagnosis> {
  const files = [
    ...getAncestorDirectories(checkout).flatMap((directory) => INSTRUCTION_FILES.map((name) => `${directory}/${name}`)),
    ...agents.flatMap(({ instructionFile }) => instructionFile ?? []),
  ];
  const found = files.find((file) => /istok/i.test(readTextIfPresent(file) ?? ""));
  yield found ? createOkFinding(`${found} tells agents about Istok.`) : createWarningFinding(
    "No AGENTS.md, CLAUDE.md or GEMINI.md here mentions Istok, so an agent may ignore its tools.",
    "Add the block that `istok setup --dry-run` prints.",
  );
}
