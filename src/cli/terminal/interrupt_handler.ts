const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 } as const;

/** Aborts `signal` on SIGHUP, SIGINT or SIGTERM, so that a running command is terminated and recorded before exit. */
export class InterruptHandler {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  /** 128 plus the number of the received signal, or undefined if none was received. */
  exitCode: number | undefined;

  listen(): void {
    for (const [name, signalNumber] of Object.entries(SIGNAL_NUMBERS) as [Deno.Signal, number][]) {
      const handleSignal = (): void => {
        // A second signal gets the default action, which terminates the process.
        Deno.removeSignalListener(name, handleSignal);
        this.exitCode = 128 + signalNumber;
        this.#controller.abort();
      };
      Deno.addSignalListener(name, handleSignal);
    }
  }
}
