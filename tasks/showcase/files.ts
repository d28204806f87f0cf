/** The files of a sample repository with two bugs, which the agents in the scenario work on. */
export const STOREFRONT = {
  "README.md": "# Storefront\n\nThe cart, checkout and refunds of a small shop.\n",
  "src/money.ts": `/** An amount in whole cents. */
export type Cents = number;

export function percentOf(amount: Cents, percent: number): Cents {
  return amount * percent / 100;
}

export function sum(amounts: Cents[]): Cents {
  return amounts.reduce((total, amount) => total + amount, 0);
}
`,
  "src/cart/cart.ts": `import { type Cents, sum } from "../money.ts";

export interface Line {
  sku: string;
  price: Cents;
  quantity: number;
}

export function subtotal(lines: Line[]): Cents {
  return sum(lines.map(({ price, quantity }) => price * quantity));
}
`,
  "src/cart/discounts.ts": `import { type Cents, percentOf } from "../money.ts";

const CODES: Record<string, number> = { WELCOME: 15, STAFF: 30 };

/** What a discount code takes off an amount. An unknown code takes nothing. */
export function discountFor(amount: Cents, code = ""): Cents {
  return percentOf(amount, CODES[code.toUpperCase()] ?? 0);
}
`,
  "src/checkout/shipping.ts": `import type { Cents } from "../money.ts";

const FREE_FROM = 5000;

/** Shipping is free from fifty euros. */
export function shippingFor(amount: Cents): Cents {
  return amount > FREE_FROM ? 0 : 490;
}
`,
  "src/checkout/total.ts": `import { type Line, subtotal } from "../cart/cart.ts";
import { discountFor } from "../cart/discounts.ts";
import type { Cents } from "../money.ts";
import { shippingFor } from "./shipping.ts";

/** What the customer pays: the goods, less any discount, plus shipping. */
export function orderTotal(lines: Line[], code?: string): Cents {
  const goods = subtotal(lines);
  const discounted = goods - discountFor(goods, code);
  return discounted + shippingFor(discounted);
}
`,
  "src/checkout/payment.ts": `import type { Line } from "../cart/cart.ts";
import { orderTotal } from "./total.ts";

export function chargeOrder(lines: Line[], code?: string): { amount: number; currency: string } {
  return { amount: orderTotal(lines, code), currency: "EUR" };
}
`,
  "src/billing/refunds.ts": `import type { Line } from "../cart/cart.ts";
import { orderTotal } from "../checkout/total.ts";

/** A refund is the difference between the order with and without the returned lines. */
export function refundFor(ordered: Line[], kept: Line[], code?: string): number {
  return orderTotal(ordered, code) - orderTotal(kept, code);
}
`,
  "tests/total_test.ts": `import { orderTotal } from "../src/checkout/total.ts";

Error.stackTraceLimit = 0;

function totals(name: string, price: number, expected: number, code?: string): void {
  Deno.test(name, () => {
    const total = orderTotal([{ sku: "tea", price, quantity: 1 }], code);
    if (total !== expected) throw new Error(\`expected \${expected} cents, got \${total}\`);
  });
}

totals("a small order pays for shipping", 1200, 1690);
totals("a large order ships free", 8000, 8000);
totals("an unknown code takes nothing off", 1200, 1690, "NOPE");
totals("a discount gives whole cents", 999, 1339, "WELCOME");
`,
};

export const BILLING_API = {
  "README.md": "# Billing API\n",
  "invoice.go":
    "package billing\n\n// Due is the number of days until an invoice must be paid.\nfunc Due() int { return 30 }\n",
};
