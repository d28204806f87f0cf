import { quoteShellArgument } from "../../base/command_syntax.ts";
import type { Candidate } from "./grammar.ts";
import type { CompletionTable } from "./tables.ts";

/** Renders the functions that bash and zsh share: the table lookup and the scan of the words before the cursor. */
function renderPosixFunctions(table: CompletionTable, formatCandidate: (candidate: Candidate) => string): string {
  const cases = table.map(([keys, candidates]) =>
    `    ${keys.map(quoteShellArgument).join("|")}) found+=(${
      candidates.map(formatCandidate).map(quoteShellArgument).join(" ")
    }) ;;`
  );
  return `_istok_lookup() {
  case $1 in
${cases.join("\n")}
    *) return 1 ;;
  esac
}

# Fills "found" for the word $1, which follows the other arguments.
_istok_candidates() {
  local current=$1 command_path=istok position=0 flag= word
  shift
  for word in "$@"; do
    if [[ -n $flag ]]; then
      [[ $word == = ]] || flag=
    elif [[ $word == -- ]]; then
      found=()
      return
    elif [[ $word == -* ]]; then
      if _istok_lookup "$command_path/$word" || _istok_lookup "/$word"; then flag=$word; fi
    elif ((position == 0)) && _istok_lookup "$command_path $word"; then
      command_path="$command_path $word"
    else
      position=$((position + 1))
    fi
  done
  found=()
  if [[ -n $flag ]]; then
    _istok_lookup "$command_path/$flag"
  elif [[ $current == -* ]]; then
    _istok_lookup "$command_path/flags"
    _istok_lookup /flags
  else
    _istok_lookup "$command_path/$position"
  fi
}`;
}

function renderBashScript(table: CompletionTable): string {
  return `# bash completion for istok. Load it with: eval "$(istok completion bash)"
${renderPosixFunctions(table, ({ text }) => text)}

_istok() {
  # bash splits --flag=value into three words.
  local current=\${COMP_WORDS[COMP_CWORD]#=} found=() word
  _istok_candidates "$current" "\${COMP_WORDS[@]:1:COMP_CWORD-1}"
  COMPREPLY=()
  for word in "\${found[@]}"; do
    if [[ $word == "$current"* ]]; then COMPREPLY+=("$word"); fi
  done
}

complete -o default -F _istok istok`;
}

function renderZshScript(table: CompletionTable): string {
  return `#compdef istok
# zsh completion for istok. Save it as _istok in a directory of $fpath, or load it after compinit.
${renderPosixFunctions(table, ({ text, description }) => description ? `${text}:${description}` : text)}

_istok() {
  local -a found before
  before=("\${(@)words[2,CURRENT-1]}")
  if compset -P '--[a-z-]##='; then before+=("\${IPREFIX%=}"); fi
  _istok_candidates "$PREFIX" "\${before[@]}"
  if (($#found)); then _describe istok found; else _files; fi
}

if [[ $funcstack[1] == _istok ]]; then _istok "$@"; else compdef _istok istok; fi`;
}

function renderFishScript(table: CompletionTable): string {
  const quoteFishString = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const cases = table.map(([keys, candidates]) => {
    const pairs = candidates.flatMap(({ text, description }) => [text, description]).map(quoteFishString).join(" ");
    return `        case ${keys.map(quoteFishString).join(" ")}\n            ${
      pairs ? `printf '%s\\t%s\\n' ${pairs}` : "true"
    }`;
  });
  return `# fish completion for istok. Save it as ~/.config/fish/completions/istok.fish
function __istok_lookup
    switch $argv[1]
${cases.join("\n")}
        case '*'
            return 1
    end
end

# Prints the candidates at the cursor. Fails if only file completion applies.
function __istok_candidates
    set -l command_path istok
    set -l position 0
    set -l flag
    set -l current (commandline -ct)
    set -l before (commandline -opc)
    for word in $before[2..]
        if set -q flag[1]
            set flag
        else if test "$word" = --
            return 1
        else if string match -q -- '-*' $word
            if __istok_lookup "$command_path/$word" >/dev/null; or __istok_lookup "/$word"
                set flag $word
            end
        else if test $position = 0; and __istok_lookup "$command_path $word"
            set command_path "$command_path $word"
        else
            set position (math $position + 1)
        end
    end
    if set -q flag[1]
        __istok_lookup "$command_path/$flag" | string match -r '.+'
    else if set -l attached (string match -r -- '^--[a-z-]+(?==)' "$current")
        __istok_lookup "$command_path/$attached" | string replace -r -- '^' "$attached="
    else if string match -q -- '-*' "$current"
        __istok_lookup "$command_path/flags"
        __istok_lookup /flags
    else
        __istok_lookup "$command_path/$position"
    end
end

complete -c istok -n '__istok_candidates >/dev/null' -f -a '(__istok_candidates)'`;
}

export const SCRIPT_RENDERERS = { bash: renderBashScript, zsh: renderZshScript, fish: renderFishScript };
