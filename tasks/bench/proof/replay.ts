import { removePath } from "../../support/files.ts";
import type { Clone } from "./clone.ts";
import { applyVariant, type Variant } from "./variants.ts";

export interface ReplayResult {
  repository: string;
  commit: string;
  variant: Variant;
  /** The error code of `task done`, or null if it completed the task. */
  rejection: string | null;
  /** The verification status of a completed task. */
  status: string | null;
  /** The rejection's message, or the verification's reason. */
  reason: string | null;
  /** The duration of the check in the checkout, and of everything else in `task done`. */
  checkMs: number;
  extraMs: number;
}

interface Envelope<Result> {
  result?: Result;
  error?: { code: string; message: string };
}

interface Completion {
  evidence: { verification?: { status: string; reason: string | null } };
  executions: { duration_ms: number }[];
}

/** Replays commits as tasks of one project, so that the scratch checkout is reused as it is for a user. */
export class Replayer {
  readonly #dataDirectory: string;

  constructor(readonly clone: Clone, readonly executable: string) {
    this.#dataDirectory = `${clone.directory}/data`;
  }

  async initialize(): Promise<void> {
    removePath(this.#dataDirectory);
    await this.#requireResult("init");
    for (const { name } of (await this.#requireResult<{ checks: { name: string }[] }>("check", "list")).checks) {
      await this.#requireResult("check", "remove", name);
    }
    await this.#requireResult("check", "add", "test", "--shell", "--", this.clone.repository.check);
  }

  async replay(commit: string, variant: Variant): Promise<ReplayResult> {
    await this.clone.checkOut(`${commit}^`);
    const { task } = await this.#requireResult<{ task: { number: number } }>("task", "create", "--title", commit);
    const taskId = String(task.number);
    await this.#requireResult("task", "start", taskId, "--without-retrieval", "--override-reason", "Benchmark");
    await applyVariant(this.clone, commit, variant);
    const startTime = performance.now();
    const { result, error } = await this.#run<Completion>("task", "done", taskId, "--note", "Done");
    const totalMs = performance.now() - startTime;
    if (error) {
      await this.#requireResult("task", "cancel", taskId);
    }
    const verification = result?.evidence.verification;
    const checkMs = result?.executions.reduce((sum, { duration_ms }) => sum + duration_ms, 0) ?? 0;
    return {
      repository: this.clone.repository.name,
      commit,
      variant,
      rejection: error?.code ?? null,
      status: verification?.status ?? null,
      reason: error?.message ?? verification?.reason ?? null,
      checkMs,
      extraMs: Math.round(totalMs - checkMs),
    };
  }

  async #run<Result>(...args: string[]): Promise<Envelope<Result>> {
    const { stdout, stderr } = await new Deno.Command(this.executable, {
      args: ["--json", ...args],
      cwd: this.clone.checkout,
      env: { ...this.clone.env, ISTOK_DATABASE: `${this.#dataDirectory}/istok.db` },
    }).output();
    return JSON.parse(new TextDecoder().decode(stdout.length > 0 ? stdout : stderr).trim().split("\n").at(-1)!);
  }

  async #requireResult<Result>(...args: string[]): Promise<Result> {
    const { result, error } = await this.#run<Result>(...args);
    if (error) throw new Error(`istok ${args.join(" ")} failed in ${this.clone.checkout}: ${error.message}`);
    return result!;
  }
}
