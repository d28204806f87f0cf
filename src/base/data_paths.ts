import { UsageError } from "./errors.ts";
import { citeArgument, createHint } from "./hints.ts";
import { dirname } from "./paths.ts";

/** The paths of one store's data. All are in the directory of the database file. */
export class DataPaths {
  readonly directory: string;

  constructor(readonly database: string) {
    this.directory = dirname(database);
  }

  get indexes(): string {
    return `${this.directory}/indexes`;
  }

  get artifacts(): string {
    return `${this.directory}/artifacts`;
  }

  /** The cache directory for checkout scans. Deleting it only makes the next scan slower. */
  get scanCache(): string {
    return `${this.directory}/scans`;
  }

  /** The content store of diffs. Each database has its own, since its references decide what is garbage. */
  get content(): string {
    return `${this.database}.content`;
  }

  /** The manifests that are too large for the database. A backup includes them. */
  get manifests(): string {
    return `${this.database}.manifests`;
  }

  /** The scratch checkouts. Deleting one that is not in use only makes its next use slower. */
  get scratch(): string {
    return `${this.directory}/scratch`;
  }

  /** The worktrees of tasks, and the locks of worktrees and merges. */
  get worktrees(): string {
    return `${this.directory}/worktrees`;
  }

  /** The files of removed worktrees, until they are deleted. */
  get worktreeTrash(): string {
    return `${this.worktrees}/trash`;
  }

  /** The output of the checks that failed in merges. */
  get mergeLogs(): string {
    return `${this.artifacts}/merges`;
  }

  /** The bare repositories through which projects are synced, and their locks. A deleted one is fetched again. */
  get mirrors(): string {
    return `${this.database}.sync`;
  }

  /** Istok's data files and directories, which are excluded from any checkout that contains them. */
  get internalPaths(): string[] {
    const databaseFiles = ["", "-wal", "-shm", "-journal"].map((suffix) => this.database + suffix);
    return [
      ...databaseFiles,
      this.indexes,
      this.artifacts,
      this.scanCache,
      this.content,
      this.manifests,
      this.scratch,
      this.worktrees,
      this.mirrors,
      this.checkSecrets,
      this.uiToken,
    ];
  }

  /** The file with the authentication token of the web UI. */
  get uiToken(): string {
    return `${this.database}.token`;
  }

  /** The file with the unmasked required checks that contain secrets. Excluded from the database, backups and exports. */
  get checkSecrets(): string {
    return `${this.database}.secrets`;
  }

  /** The fingerprints by which erased secrets stay masked. Excluded from backups and exports. */
  get erasedSecrets(): string {
    return `${this.checkSecrets}/erased.json`;
  }

  getCheckSecretsPath(checkId: string): string {
    return `${this.checkSecrets}/${checkId}.json`;
  }

  getIndexPath(projectId: string): string {
    return `${this.indexes}/${projectId}`;
  }

  getMirrorPath(projectId: string): string {
    return `${this.mirrors}/${projectId}.git`;
  }

  /** Its holder has exclusive use of the mirror. */
  getMirrorLockPath(projectId: string): string {
    return `${this.getMirrorPath(projectId)}.lock`;
  }

  /** Its holder is the one background sync that waits for the mirror. */
  getMirrorQueuePath(projectId: string): string {
    return `${this.getMirrorPath(projectId)}.queue`;
  }

  getLogPath(runId: string, executionId: string): string {
    return `${this.artifacts}/${runId}/${executionId}.log`;
  }

  /** The path under which `saveTestResults` stores the tests that ran without the run's source change. */
  getBaselineResultsPath(runId: string): string {
    return this.getLogPath(runId, "base");
  }

  /** The run's last verification, which a repeated `task done` on the same files reuses. */
  getVerificationPath(runId: string): string {
    return `${this.artifacts}/${runId}/verification.json`;
  }

  /** The file that the supervisor of a running execution keeps locked. */
  getExecutionLockPath(runId: string, executionId: string): string {
    return `${this.artifacts}/${runId}/${executionId}.lock`;
  }

  getTranscriptPath(runId: string, attemptId: string): string {
    return `${this.artifacts}/${runId}/${attemptId}.transcript.log`;
  }

  /** The standard input of a dispatched agent, which exists while it runs. */
  getPromptPath(runId: string, attemptId: string): string {
    return `${this.artifacts}/${runId}/${attemptId}.prompt`;
  }

  /** The files of finished tasks' worktrees, which a running dispatcher keeps for the next tasks. */
  getSpareWorktreesPath(projectId: string): string {
    return `${this.worktrees}/spares/${projectId}`;
  }

  /** An agent's settings during one attempt. It has links into the home directory, which nothing may follow. */
  getAgentTempPath(attemptId: string): string {
    return `${this.worktrees}/agents/${attemptId}`;
  }

  getDispatchLockPath(taskId: string): string {
    return `${this.worktrees}/locks/dispatch-${taskId}`;
  }

  getArtifactPath(runId: string, artifactId: string): string {
    return `${this.artifacts}/${runId}/${artifactId}`;
  }
}

export function getHomeDirectory(): string | undefined {
  return Deno.env.get("HOME") || undefined;
}

export function getDefaultDatabasePath(): string {
  const dataHome = Deno.env.get("XDG_DATA_HOME");
  const isMacOs = Deno.build.os === "darwin";
  // The XDG specification says to ignore a relative value.
  if (!isMacOs && dataHome?.startsWith("/")) return `${dataHome}/istok/istok.db`;
  const home = getHomeDirectory();
  if (!home) {
    throw new UsageError(
      "Cannot determine the data directory: HOME is not set.",
      createHint`Set HOME, or pass ${citeArgument("database")} FILE.`,
    );
  }
  return `${home}/${isMacOs ? "Library/Application Support" : ".local/share"}/istok/istok.db`;
}
