import { IstokError } from "../base/errors.ts";
import { citeCommand, concatHints, createHint } from "../base/hints.ts";
import { setLruEntry } from "../base/lru.ts";
import type { ProjectCheckout } from "../domain/project/resolve_checkout.ts";
import { isRootOrHomeDirectory } from "../domain/project/unbound_projects.ts";
import { statIfPresent } from "../system/fs/files.ts";
import { tryResolveRealPath } from "../system/git/worktrees.ts";

/** The working directory of a call, and its project ID if known. */
export interface ProjectContext {
  cwd: string;
  project?: string;
}

type CheckoutLocator = (directory: string) => Promise<ProjectCheckout | undefined>;

const MAX_CACHED_CLAIMS = 300;

/** Returns true if `path` contains a variable, such as `${workspaceFolder}`, that the client did not expand. */
export function isPlaceholder(path: string): boolean {
  return /\$\{[^}]*\}/.test(path);
}

export function createUnknownProjectError(reason: string): IstokError {
  const hint = concatHints(
    createHint`Pass the repository's absolute path as \`dir\`: ${citeCommand("resume", { dir: "/path/to/repo" })}, or `,
    createHint`${citeCommand("init", { dir: "/path/to/repo" })} if it is not registered yet. Later calls remember it.`,
  );
  return new IstokError("project_not_found", `${reason}, so the project is not known.`, hint);
}

/** Determines the project that each tool call applies to. */
export class ProjectResolver {
  /** The project that the server was started for. It does not change once resolved. */
  #startupProject: ProjectContext | undefined;
  /** The project of the latest successful call with `dir`. Used if there is no startup project. */
  #lastUsedProject: ProjectContext | undefined;
  /** The project context of each claim by this server, keyed by task number, task ID and run ID. */
  readonly #claims = new Map<string, ProjectContext>();

  constructor(private readonly startDirectory: string, private readonly loadRoots: () => Promise<string[]>) {}

  /** Returns the project context for a call about `taskOrRunId`, or undefined if the agent's directory is unknown. */
  async resolveProject(taskOrRunId: unknown, locateCheckout: CheckoutLocator): Promise<ProjectContext | undefined> {
    const claimed = this.#claims.get(String(taskOrRunId).replace(/^#/, ""));
    if (claimed || this.#startupProject) return claimed ?? this.#startupProject;
    let unregistered: ProjectContext | undefined;
    for await (const cwd of this.#listCandidateDirectories()) {
      const projectCheckout = await locateCheckout(cwd);
      if (projectCheckout) return this.#startupProject = { cwd, project: projectCheckout.project.id };
      unregistered ??= { cwd };
    }
    return this.#lastUsedProject ?? unregistered;
  }

  /** Records a successful call with `dir`, so that later calls can omit `dir`. */
  recordProjectUse({ project, checkout }: ProjectCheckout, result: unknown): void {
    this.#lastUsedProject = { cwd: checkout, project: project.id };
    const { task, run } = result as { task?: { id: string; number: number }; run?: { id: string } };
    if (!task || !run) return;
    for (const name of [String(task.number), task.id, run.id]) {
      if (project.id === this.#startupProject?.project) this.#claims.delete(name);
      else setLruEntry(this.#claims, name, this.#lastUsedProject, MAX_CACHED_CLAIMS);
    }
  }

  async *#listCandidateDirectories(): AsyncGenerator<string> {
    yield* filterProjectDirectories([this.startDirectory, Deno.env.get("CLAUDE_PROJECT_DIR")]);
    yield* filterProjectDirectories(await this.loadRoots());
  }
}

function filterProjectDirectories(paths: (string | undefined)[]): string[] {
  return paths.flatMap((path) => {
    const directory = path && !isPlaceholder(path) && tryResolveRealPath(path);
    return directory && !isRootOrHomeDirectory(directory) && statIfPresent(directory)?.isDirectory ? [directory] : [];
  });
}
