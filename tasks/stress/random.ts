import { createHash } from "node:crypto";

/** A deterministic pseudorandom generator: the same `seed` produces the same sequence. */
export class SeededRandom {
  #counter = 0;

  constructor(private readonly seed: string) {}

  /** Returns an integer in the range [0, limit). */
  nextInt(limit: number): number {
    return createHash("md5").update(`${this.seed} ${this.#counter++}`).digest().readUInt32BE() % limit;
  }

  sampleOneIn(count: number): boolean {
    return this.nextInt(count) === 0;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.nextInt(items.length)];
  }
}
