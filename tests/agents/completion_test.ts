import assert from "node:assert/strict";
import { findProgram } from "../../src/agents/directories.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Maps a command line to the expected completions of its last argument. */
const CASES = {
  "istok ta": "task",
  "istok --database x.db task dependency ": "add remove",
  "istok ui service st": "start status stop",
  "istok task done 1 --no": "--note --note-file",
  "istok task list --js": "--json",
  "istok mcp --json --profile ": "admin supervisor worker",
  "istok hook claude S": "SessionStart Stop",
  "istok task create --title list --accept": "--acceptance-criteria --acceptance-criteria-file",
  "istok run exec --task 1 -- ls --js": "",
};

/** Each driver sources the script in `$1`, and prints one line of candidates for each remaining argument. */
const DRIVERS = {
  bash: `source "$1"; shift; for line; do
    read -ra COMP_WORDS <<< "$line"; [[ $line == *" " ]] && COMP_WORDS+=("")
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _istok; echo "\${COMPREPLY[*]}"; done`,
  zsh: `compdef() {}; compset() { false }; _files() {}; _describe() { print -nr -- \${(M)\${found%%:*}:#$PREFIX*} }
    source "$1"; shift; for line; do words=("\${(@s: :)line}"); CURRENT=$#words; PREFIX=$words[-1]; _istok; echo; done`,
  fish: `source $argv[2]; for line in $argv[3..]
    echo (complete -C $line | string replace -r '\\t.*' '' | string match -- (string split ' ' $line)[-1]'*'); end`,
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  Deno.test(`${shell} completes commands, flags and choices`, { ignore: !findProgram(shell) }, async () => {
    await using sandbox = Sandbox.createRepository();
    sandbox.write({ script: await sandbox.runText(["completion", shell]) }, sandbox.home);
    const args = ["-c", driver, shell, `${sandbox.home}/script`, ...Object.keys(CASES)];
    const { stdout, stderr } = await new Deno.Command(shell, {
      args,
      cwd: sandbox.repo,
      env: sandbox.env,
      clearEnv: true,
    })
      .output();
    assert.equal(new TextDecoder().decode(stderr), "");
    const candidates = new TextDecoder().decode(stdout).split("\n").map((line) => line.split(" ").sort().join(" "));
    assert.deepEqual(candidates.slice(0, -1), Object.values(CASES));
  });
}
