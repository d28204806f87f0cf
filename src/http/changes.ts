import { sleep } from "../base/time.ts";
import { findNextRecordExpiry } from "../domain/context/expiry.ts";
import type { OperationContext } from "../ops/framework/operation_context.ts";
import type { Tx } from "../store/store.ts";
import { readStoredToken } from "./token.ts";

const POLL_INTERVAL_MS = 100;
const CHANGE_EVENT = new TextEncoder().encode("data: changed\n\n");

/** Other connections change `data_version`; this one changes `total_changes`, as when it expires a lease. */
const DATA_VERSION_SQL = "SELECT data_version || ' ' || total_changes() FROM pragma_data_version";

type Subscriber = ReadableStreamDefaultController<Uint8Array>;

/** Notifies subscribers when the data changes or a record expires. It polls only while there is a subscriber. */
export class ChangeFeed {
  /** The token with which each subscriber was authorized. */
  readonly #subscribers = new Map<Subscriber, string>();
  #isWatching = false;
  #dataVersion: string | undefined;
  #nextExpiry: string | undefined;

  constructor(private readonly createContext: () => OperationContext) {}

  /**
   * Returns a server-sent event stream, which ends when `token` is revoked. Its first event covers any change made
   * before the subscription.
   */
  subscribe(token: string): Response {
    let subscriber: Subscriber;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        this.#subscribers.set(subscriber = controller, token);
        if (this.#isWatching) subscriber.enqueue(CHANGE_EVENT);
        else this.#pollForChanges();
      },
      cancel: () => void this.#subscribers.delete(subscriber),
    });
    return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
  }

  close(): void {
    for (const subscriber of this.#subscribers.keys()) subscriber.close();
    this.#subscribers.clear();
  }

  async #pollForChanges(): Promise<void> {
    this.#isWatching = true;
    this.#dataVersion = undefined;
    while (this.#subscribers.size > 0) {
      const context = this.createContext();
      // An error counts as a change, so that clients refetch their data and receive the error.
      const hasChanged = await context.read((tx) => this.#detectChange(tx)).catch(() => this.#setVersion("unreadable"));
      const currentToken = readStoredToken(context.paths.uiToken);
      for (const [subscriber, token] of this.#subscribers) {
        if (token !== currentToken) {
          this.#subscribers.delete(subscriber);
          subscriber.close();
        } else if (hasChanged && subscriber.desiredSize! > 0) subscriber.enqueue(CHANGE_EVENT);
      }
      await sleep(POLL_INTERVAL_MS);
    }
    this.#isWatching = false;
  }

  #detectChange(tx: Tx): boolean {
    const hasExpired = this.#nextExpiry !== undefined && this.#nextExpiry <= tx.now;
    if (!this.#setVersion(tx.db.value<string>(DATA_VERSION_SQL)!) && !hasExpired) return false;
    this.#nextExpiry = findNextRecordExpiry(tx);
    return true;
  }

  /** Returns true if `version` differs from the previous one. */
  #setVersion(version: string): boolean {
    const previousVersion = this.#dataVersion;
    this.#dataVersion = version;
    return version !== previousVersion;
  }
}
