import type { Clock } from "../base/clock.ts";
import { MINUTE } from "../base/time.ts";
import { isSameSecret, signMessage } from "./token.ts";

// Other users can read a browser's command line, so the URL passed to it contains a ticket instead of the token.

const LIFETIME_MS = 2 * MINUTE;

export function issueTicket(token: string, issuedAt: number): string {
  return `${issuedAt}.${signMessage(token, `ticket ${issuedAt}`)}`;
}

/** Accepts each unexpired ticket once. */
export class TicketValidator {
  readonly #usedTickets = new Set<string>();

  constructor(private readonly clock: Clock) {}

  redeemTicket(ticket: string, token: string): boolean {
    const issuedAt = parseInt(ticket);
    const isValid = this.clock.now() - issuedAt < LIFETIME_MS && isSameSecret(ticket, issueTicket(token, issuedAt));
    if (!isValid || this.#usedTickets.has(ticket)) return false;
    this.#usedTickets.add(ticket);
    return true;
  }
}
