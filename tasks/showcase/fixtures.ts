/** The title and other flags of each storefront task, ordered by task number. */
export const TASKS: [title: string, flags: string][] = [
  ["A discount leaves a fraction of a cent in the total", "--priority 0 --label bug --label checkout"],
  ["Shipping is charged on an order of exactly fifty euros", "--priority 1 --label bug --label checkout"],
  ["Refund the discount in proportion on a partial return", "--priority 1 --label billing --blocked-by 1"],
  ["Keep the cart when a guest signs in", "--label cart"],
  ["Take payments in Swiss francs", "--priority 1 --label billing"],
  ["Show the refund's breakdown in the confirmation email", "--label billing --label email --blocked-by 3"],
  ["Let a discount code expire", "--label cart --blocked-by 1"],
  ["Launch the spring sale", "--priority 1 --blocked-by 2 --blocked-by 7"],
  ["Describe the checkout in the README", "--priority 3 --label docs"],
  ["Round Swiss totals to five centimes", "--label billing --blocked-by 5"],
  ["Limit a line's quantity to what is in stock", "--label cart"],
  ["Cache shipping rates by postcode", "--priority 4 --label performance"],
  ["Support the old coupon format", "--priority 3"],
];

export const FIRST_TASK_ARGS = [
  "--description",
  `With the code \`WELCOME\`, an order of €9.99 comes to **1339.15 cents**, and the payment provider refuses it.

\`\`\`ts
orderTotal([{ sku: "tea", price: 999, quantity: 1 }], "WELCOME"); // 1339.15
\`\`\`

The discount is a percentage of the subtotal, and nothing rounds it.`,
  "--acceptance-criteria",
  "- [x] Every total is a whole number of cents\n- [x] Orders without a discount code cost what they did",
];

export const RECORDS: [title: string, flags: string, body: string][] = [
  [
    "Keep money in whole cents",
    "--kind instruction --tag money",
    "Never store or return a fraction of a cent. Round once, where it arises.",
  ],
  [
    "Leave the payment provider's client alone",
    "--kind constraint --delivery always",
    "It is generated. Change its schema instead.",
  ],
  [
    "A discount applies before shipping",
    "--kind decision --tag checkout",
    "So a discount can take an order below free shipping. Support agreed.",
  ],
  ["Refunds are netted nightly", "--kind note --path src/billing/**", "A refund made after 22:00 settles a day later."],
];

export const KNOWLEDGE: [title: string, source: string, summary: string, body: string][] = [
  [
    "How an order's total is made",
    "src/checkout/total.ts",
    "Subtotal, then discount, then shipping. Payments and refunds both call `orderTotal`.",
    "| Step | Function |\n|---|---|\n| Goods | `subtotal` |\n| Discount | `discountFor` |\n| Shipping | `shippingFor` |",
  ],
  [
    "A return can bring back the shipping fee",
    "src/billing/refunds.ts",
    "If what is kept falls under fifty euros, the refund shrinks by the fee.",
    "`refundFor` prices the kept lines as a **new order**.\n\n> Customers find this surprising, so say it in the email.",
  ],
];
