const MAX_LENGTH = 8192;

/** Collects the lines of an error message in bounded memory. Past the limit, it keeps the start and the latest lines. */
export class ErrorLines {
  #head = "";
  #tail = "";

  add(line: string): void {
    if (this.#head.length < MAX_LENGTH) this.#head += `${line}\n`;
    else if ((this.#tail += `${line}\n`).length > 2 * MAX_LENGTH) {
      this.#tail = this.#tail.slice(this.#tail.indexOf("\n", MAX_LENGTH) + 1);
    }
  }

  toString(): string {
    return (this.#head + this.#tail).trimEnd();
  }
}
