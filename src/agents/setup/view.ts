import { indentLines, joinLines, joinParagraphs, renderSection } from "../../views/layout.ts";
import type { Style } from "../../views/style.ts";
import { AGENT_NAMES } from "../names.ts";
import type { AgentChange, FileChange } from "./plan.ts";

/** The block for a repository's instruction file. Registration exposes the tools; this makes an agent use them. */
export const AGENT_INSTRUCTIONS = `## Istok

This repository's tasks, rules and proof of work are kept in Istok. Use its MCP tools.

- In a new conversation, or when you have lost context, call \`resume\`.
- Before you change code, call \`task_start\`, and follow the rules that it returns.
- Record findings and decisions with \`task_progress\`.
- Write a test that fails without your change and passes with it. Do not delete or skip tests to get a pass.
- Run tests with \`run_validate\`, and finish with \`task_done\`. Tests run in your own shell are no proof.
- If \`task_done\` rejects the work, fix what it names. Give a \`justification\` only if that is impossible; a person reviews it.
- Act on comments and requested changes first. Leave approving and merging to the reviewer.
- If you stop early, call \`task_handoff\`. In a git worktree, pass its path as \`dir\`.`;

export interface SetupResult {
  agents: AgentChange[];
  database: string;
  applied: boolean;
  instructions: string | null;
}

const ACTION_LABELS: Record<FileChange["action"], string> = {
  create: "new file",
  edit: "edited",
  restore: "as it was before setup",
  delete: "removed, as setup made it",
  none: "nothing to change",
};

export function hasChanges(agents: AgentChange[]): boolean {
  return agents.some(({ files }) => files.some(({ action }) => action !== "none"));
}

export function renderChanges(agents: AgentChange[], style: Style): string {
  return joinParagraphs(...agents.map(({ title, files, error }) => {
    const errorText = error && `${style.colorize("bad", error.message)}\n${error.hint}`;
    return renderSection(
      style,
      title,
      indentLines(joinLines(...files.map((file) => renderFileChange(file, style)), errorText)),
    );
  }));
}

function renderFileChange({ file, action, settings }: FileChange, style: Style): string {
  const changes = settings.map(({ key, value }) =>
    value === undefined
      ? style.colorize("bad", `- ${key}`)
      : style.colorize("good", `+ ${key} = ${JSON.stringify(value)}`)
  );
  return joinLines(
    `${file} ${style.colorize("quiet", `(${ACTION_LABELS[action]})`)}`,
    indentLines(joinLines(...changes)),
  );
}

/** Renders the outcome of `setup` and the user's next steps. */
export function renderOutcome({ agents, applied, instructions }: SetupResult, style: Style): string {
  if (agents.length === 0) {
    return joinLines("No agent was found.", style.hint(`Name one: \`istok setup ${AGENT_NAMES.join("|")}\`.`));
  }
  const changed = hasChanges(agents);
  const needsTrustNotice = instructions && hasChanges(agents.filter(({ agent }) => agent === "codex"));
  return joinParagraphs(
    changed && !applied && "Nothing was written.",
    changed && applied && joinLines(
      "Done. Restart the agents that are running.",
      needsTrustNotice && "Codex runs the hooks only once you have trusted them in its /hooks screen.",
    ),
    instructions && "Add this to the repository's AGENTS.md, CLAUDE.md or GEMINI.md:",
    instructions,
    instructions && applied && style.hint("Check it with `istok doctor`; take it back with `istok setup --undo`."),
  );
}
