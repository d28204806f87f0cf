export default {
  covers: ["completion"],
  setup(sandbox) {
    for (const path of [".local/share/bash-completion/completions", ".config/fish/completions", ".zfunc"]) {
      Deno.mkdirSync(`${sandbox.home}/${path}`, { recursive: true });
    }
  },
  // Commands run in bash, which lacks zsh's `fpath`.
  run: (sandbox, command) => sandbox.runCommand(`fpath=([1]="$HOME/.zfunc")\n${command}`),
};
