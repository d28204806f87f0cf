import { relative } from "node:path";
import type { DemoEnvironment } from "./demo_environment.ts";
import { STOREFRONT } from "./files.ts";

const CRITERIA = `- A percentage code takes off at most 50 euros
- A code with a fixed amount never makes the total negative
- Support can look up why a discount was capped`;

const DISCOUNTS_SOURCE = `import { type Cents, percentOf } from "../money.ts";

type Discount = { percent: number } | { cents: Cents };

const MAX_DISCOUNT: Cents = 5000;
const CODES: Record<string, Discount> = {
  WELCOME: { percent: 15 },
  STAFF: { percent: 30 },
  SORRY: { cents: 1000 },
};

/** What a discount code takes off an amount. An unknown code takes nothing. */
export function discountFor(amount: Cents, code = ""): Cents {
  const discount = CODES[code.toUpperCase()] ?? { cents: 0 };
  const cents = "percent" in discount ? percentOf(amount, discount.percent) : discount.cents;
  return Math.min(cents, amount, MAX_DISCOUNT);
}
`;

const DISCOUNTS_TEST = `import assert from "node:assert";
import { discountFor } from "../src/cart/discounts.ts";

Deno.test("a percentage is capped at fifty euros", () => {
  assert.equal(discountFor(90_000, "STAFF"), 5000);
});

Deno.test("a fixed discount stops at the amount", () => {
  assert.equal(discountFor(400, "SORRY"), 400);
});
`;

/** Finishes a task in a worktree, with verified tests and one unverified criterion. Returns the task's number. */
export async function createPendingReview(environment: DemoEnvironment, projectName: string): Promise<string> {
  const { task, run } = await environment.createActor("codex", projectName)(
    "task start --worktree --title",
    "Cap discounts, and allow codes with a fixed amount",
    "--acceptance-criteria",
    CRITERIA,
  );
  const worktree = relative(environment.home, run.checkout);
  environment.writeFiles(worktree, {
    "README.md": STOREFRONT["README.md"].replace("checkout and refunds", "discounts, checkout and refunds"),
    "src/cart/discounts.ts": DISCOUNTS_SOURCE,
    "tests/discounts_test.ts": DISCOUNTS_TEST,
  });
  await environment.createActor("codex", worktree)(
    `task done ${task.number} --note`,
    "The cap is applied in `discountFor`, so payments and refunds agree.",
    ...["--criterion", "1=a percentage is capped at fifty euros"],
    ...["--criterion", "2=a fixed discount stops at the amount"],
  );
  return task.number;
}
