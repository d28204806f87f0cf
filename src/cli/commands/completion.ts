import { enumField, makeRequired } from "../../ops/framework/fields.ts";
import { defineOperation } from "../../ops/framework/operation.ts";
import { COMMANDS, getSubcommandNames, GROUPS } from "./catalog.ts";

export default defineOperation({
  summary: "Print the script that completes commands, flags and choices in a shell",
  examples: [
    "istok completion bash > ~/.local/share/bash-completion/completions/istok",
    'istok completion zsh > "${fpath[1]}/_istok"',
    "istok completion fish > ~/.config/fish/completions/istok.fish",
  ],
  effect: "read",
  input: { shell: makeRequired(enumField("The shell", ["bash", "zsh", "fish"], { positional: "SHELL" })) },
  async run({ shell }): Promise<{ script: string }> {
    const { loadGrammar } = await import("../completion/grammar.ts");
    const { buildCompletionTable } = await import("../completion/tables.ts");
    const { SCRIPT_RENDERERS } = await import("../completion/scripts.ts");
    const grammar = await loadGrammar({ commands: COMMANDS, groupSummaries: GROUPS, getSubcommandNames });
    return { script: SCRIPT_RENDERERS[shell](buildCompletionTable(grammar)) };
  },
  view: ({ script }) => script,
});
