import type { DemoEnvironment } from "./demo_environment.ts";
import { BILLING_API, STOREFRONT } from "./files.ts";
import { FIRST_TASK_ARGS, KNOWLEDGE, RECORDS, TASKS } from "./fixtures.ts";
import { createPendingReview } from "./review.ts";

const PROJECT_NAME = "storefront";

/** The IDs of the runs and entries that the scenario creates. */
export interface Scenario {
  provenRun: string;
  failingRun: string;
  staleRun: string;
  /** The number of the task that waits for review with a verified change. */
  reviewTask: string;
  record: string;
  draft: string;
}

/** Creates the sample history of two projects by running real commands. */
export async function runScenario(environment: DemoEnvironment): Promise<Scenario> {
  const [, { record, draft }] = await Promise.all([setUpBilling(environment), setUpStorefront(environment)]);
  const provenRun = await fixRounding(environment);
  const reviewTask = await createPendingReview(environment, PROJECT_NAME);
  return { record, draft, provenRun, reviewTask, ...await createOpenRuns(environment) };
}

async function setUpBilling(environment: DemoEnvironment): Promise<void> {
  await environment.commitFiles("billing-api", BILLING_API, "Start the service");
  const [runAsOwner, runAsAgent] = [
    environment.createActor("owner", "billing-api"),
    environment.createActor("gemini", "billing-api"),
  ];
  await runAsOwner("init");
  await runAsOwner("task create --title", "Send a reminder three days before an invoice is due");
  await runAsOwner("task create --title", "Number invoices without gaps");
  await runAsAgent("task start 2");
}

async function setUpStorefront(environment: DemoEnvironment): Promise<Pick<Scenario, "record" | "draft">> {
  await environment.commitFiles(PROJECT_NAME, STOREFRONT, "Open the shop");
  const [runAsOwner, runAsAgent] = [
    environment.createActor("owner", PROJECT_NAME),
    environment.createActor("claude", PROJECT_NAME),
  ];
  await runAsOwner("init");
  await runAsOwner("check add tests -- deno test --no-check");
  for (const [index, [title, flags]] of TASKS.entries()) {
    await runAsOwner(`task create ${flags} --title`, title, ...index === 0 ? FIRST_TASK_ARGS : []);
  }
  const records = [];
  for (const [title, flags, body] of RECORDS) {
    records.push(await runAsOwner(`context add ${flags}`, title, "--body", body));
  }
  const items = [];
  for (const [title, source, summary, body] of KNOWLEDGE) {
    items.push(
      await runAsAgent(`knowledge add --kind guide --source ${source}`, title, "--summary", summary, "--body", body),
    );
  }
  await runAsOwner("knowledge promote", items[0].item.id);
  await runAsOwner("task cancel 13 --reason", "The last old coupon has expired.");
  await runAsOwner("task block 5 --reason", "Needs a merchant account in francs");
  return { record: records[0].record.id, draft: items[1].item.id };
}

async function fixRounding(environment: DemoEnvironment): Promise<string> {
  const [runAsClaude, runAsCodex] = [
    environment.createActor("claude", PROJECT_NAME),
    environment.createActor("codex", PROJECT_NAME),
  ];
  await runAsCodex("task start 9");
  await runAsCodex(
    "task done 9 --allow-unvalidated --override-reason",
    "Only prose",
    "--note",
    "The README covers it.",
  );
  const { run } = await runAsClaude("task start 1");
  await runAsClaude("run validate --task 1");
  await runAsClaude("task progress 1 --body", "`percentOf` divides and never rounds. Both callers want whole cents.");
  const fixedSource = STOREFRONT["src/money.ts"].replace(
    "amount * percent / 100",
    "Math.round(amount * percent / 100)",
  );
  await environment.commitFiles(
    PROJECT_NAME,
    { "src/money.ts": fixedSource },
    "Round a percentage to the nearest cent",
  );
  environment.writeFiles(".", { "totals.csv": "price,code,total\n999,WELCOME,1339\n" });
  await runAsClaude("run artifact add --task 1 --path ../totals.csv");
  await runAsClaude("task done 1 --note", "Discounts now round to the nearest cent, in `percentOf`.", ...[
    "--criterion",
    "1=a discount gives whole cents",
    "--criterion",
    "2=a small order pays for shipping",
  ]);
  await environment.createActor("owner", PROJECT_NAME)(
    "task comment 1 --body",
    "Checked with last week's refused orders. They all go through.",
  );
  return run.id;
}

async function createOpenRuns(environment: DemoEnvironment): Promise<Pick<Scenario, "staleRun" | "failingRun">> {
  const [runAsOwner, runAsClaude, runAsCodex, runAsCursor] = ["owner", "claude", "codex", "cursor"].map((name) =>
    environment.createActor(name, PROJECT_NAME)
  );
  await runAsOwner("project config lease_cli 1ms");
  const stale = await runAsCursor("task start 4");
  await runAsOwner("project config lease_cli default");
  const failing = await runAsCodex("task start 2");
  const test = 'totals("an order of exactly fifty euros ships free", 5000, 5000);\n';
  environment.writeFiles(PROJECT_NAME, { "tests/total_test.ts": STOREFRONT["tests/total_test.ts"] + test });
  await runAsCodex("task progress 2 --body", "Added a test for the boundary. It should fail until `>` becomes `>=`.");
  await runAsCodex("run validate --task 2");
  await runAsClaude("task start 3");
  return { staleRun: stale.run.id, failingRun: failing.run.id };
}
