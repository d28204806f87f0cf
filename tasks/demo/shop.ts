/** The demo repository: a shop whose discounts can produce fractional cents, with no test that notices. */

export const BUG = {
  file: "discount.js",
  before: "return cents * (1 - percent / 100);",
  after: "return Math.round(cents * (100 - percent) / 100);",
};

export const TEST_FILE = "cart_test.js";

/** Passes with and without the fix, because 10% of 1000 cents needs no rounding. */
export const USELESS_TEST = `
Deno.test("a discounted total is in whole cents", () => {
  assert.equal(cartTotal([{ cents: 1000, quantity: 1 }], 10), 900);
});
`;

export const EFFECTIVE_TEST = `
Deno.test("a discounted total is in whole cents", () => {
  assert.equal(cartTotal([{ cents: 999, quantity: 1 }], 15), 849);
});
`;

export const SHOP_FILES: Record<string, string> = {
  [BUG.file]: `export function applyDiscount(cents, percent) {
  ${BUG.before}
}
`,
  "cart.js": `import { applyDiscount } from "./discount.js";

export function cartTotal(items, percent = 0) {
  const subtotal = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
  return applyDiscount(subtotal, percent);
}
`,
  [TEST_FILE]: `import assert from "node:assert/strict";
import { cartTotal } from "./cart.js";

Deno.test("a total adds up the items", () => {
  assert.equal(cartTotal([{ cents: 250, quantity: 4 }]), 1000);
});
`,
};
