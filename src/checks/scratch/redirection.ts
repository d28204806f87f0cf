import { dirname, relative, resolve } from "node:path";
import { quoteShellArgument } from "../../base/command_syntax.ts";
import { isWithinDirectory } from "../../base/paths.ts";
import { resolveSymlinks } from "../../system/fs/files.ts";

/** Replaces the paths of a checkout and its environments with those of their scratch copies. */
export class Redirection {
  readonly #targets = new Map<string, string>();
  #pattern = /(?!)/g;

  /** `ownDirectory` is never redirected, even if it is inside a source. */
  constructor(ownDirectory: string) {
    this.add(ownDirectory, ownDirectory);
  }

  /** Pairs of a source and its target, longest source first. */
  get mappings(): [source: string, target: string][] {
    return [...this.#targets].sort(([a], [b]) => b.length - a.length);
  }

  add(source: string, target: string): void {
    this.#targets.set(source, target);
    const sources = this.mappings.map(([source]) => RegExp.escape(source)).join("|");
    // A match starts a path, or follows `file://` or a flag such as `-I`, and ends at a segment boundary.
    this.#pattern = new RegExp(`(?<=^|[^\\w.@~/*)}-]|file://|(?:^|\\s)-[A-Za-z])(?:${sources})(?![\\w.@~+-])`, "g");
  }

  /** Returns the scratch copy of the absolute `path`, or undefined if it has none. */
  findTarget(path: string): string | undefined {
    const mapping = this.mappings.find(([source]) => isWithinDirectory(source, path));
    return mapping && mapping[1] + path.slice(mapping[0].length);
  }

  redirectText(text: string): string {
    return text.replace(this.#pattern, (source) => this.#targets.get(source)!);
  }

  /** Quotes each target for its position, since the data directory's path may contain spaces. */
  redirectShellScript(script: string): string {
    return script.replace(this.#pattern, (source, offset: number) => {
      const target = this.#targets.get(source)!;
      const line = script.slice(script.lastIndexOf("\n", offset) + 1, offset);
      const openQuote = line.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, "").match(/['"]/)?.[0] ?? "";
      const quoted = quoteShellArgument(target);
      return quoted === target ? target : openQuote + quoted + openQuote;
    });
  }

  redirectFileText(text: string): string {
    if (/^#!.*\b(?:ba|da|z)?sh\b/.test(text)) return this.redirectShellScript(text);
    const [shebang = "", interpreter = ""] = /^#!(\/\S+)/.exec(text) ?? [];
    const target = this.findTarget(interpreter);
    // The kernel splits a shebang line at spaces.
    const redirectedShebang = !target ? shebang : /\s/.test(target) ? `#!/usr/bin/env -S "${target}"` : `#!${target}`;
    return redirectedShebang + this.redirectText(text.slice(shebang.length));
  }

  /** Returns the target for a link at `destination` that stands for a link at `source` with the target `linkTarget`. */
  redirectLink(linkTarget: string, source: string, destination: string): string {
    const resolved = resolve(dirname(source), linkTarget);
    const target = this.findTarget(resolved) ?? this.findTarget(resolveSymlinks(resolved));
    if (!target) return resolved;
    return resolve(dirname(destination), linkTarget) === target
      ? linkTarget
      : relative(dirname(destination), target) || ".";
  }
}
