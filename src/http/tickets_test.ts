import assert from "node:assert/strict";
import { SYSTEM_CLOCK } from "../base/clock.ts";
import { HOUR } from "../base/time.ts";
import { issueTicket, TicketValidator } from "./tickets.ts";

Deno.test("a ticket is rejected when it is expired, malformed or signed with another token", () => {
  const validator = new TicketValidator({ ...SYSTEM_CLOCK, now: () => HOUR });
  for (const ticket of [issueTicket("token", 0), issueTicket("other", HOUR), "", "NaN.x"]) {
    assert.ok(!validator.redeemTicket(ticket, "token"), ticket);
  }
  assert.ok(validator.redeemTicket(issueTicket("token", HOUR), "token"));
});
