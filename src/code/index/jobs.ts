import { KIB } from "../../base/limits.ts";
import type { Language } from "../languages/catalog.ts";

/** A content to analyze, and one path that has it. */
export interface Job {
  path: string;
  hash: string;
  language: Language | undefined;
  size: number;
  /** Set if the content is analyzed in two stages: its text first, and its outline later. */
  stage?: "text" | "outline";
}

/** Cost is measured in bytes of code to parse. */
export const BATCH_COST = 48 * KIB;
const COST_PER_FILE = 300;
const COST_PER_TEXT_BYTE = 0.15;

function estimateCost({ language, size, stage }: Job): number {
  return COST_PER_FILE + size * (language && stage !== "text" ? 1 : COST_PER_TEXT_BYTE);
}

/**
 * A double-ended queue of jobs. Workers take the largest code files first, so that no large file delays completion.
 * The main thread takes plain text and small files first, so that it stays available for database writes.
 */
export class JobQueue {
  readonly totalCost: number;
  readonly #jobs: Job[];
  #front = 0;

  constructor(jobs: Job[]) {
    // Staged jobs keep their path order: neighbors share most of their words, and their rows share database pages.
    this.#jobs = jobs[0]?.stage
      ? [...jobs]
      : jobs.toSorted((a, b) => Number(!a.language) - Number(!b.language) || b.size - a.size);
    this.totalCost = jobs.reduce((sum, job) => sum + estimateCost(job), 0);
  }

  takeLargestBatch(): Job[] {
    return this.#takeBatch(() => this.#jobs[this.#front++]);
  }

  takeSmallestBatch(): Job[] {
    return this.#takeBatch(() => this.#jobs.pop()!);
  }

  clear(): void {
    this.#jobs.length = 0;
  }

  #takeBatch(takeJob: () => Job): Job[] {
    const batch: Job[] = [];
    for (let cost = 0; cost < BATCH_COST && this.#front < this.#jobs.length; cost += estimateCost(batch.at(-1)!)) {
      batch.push(takeJob());
    }
    return batch;
  }
}
