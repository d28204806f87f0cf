import * as v from "valibot";
import { UsageError } from "../../base/errors.ts";
import type { HintText } from "../../base/hints.ts";
import { HOUR } from "../../base/time.ts";
import { findTask } from "../../domain/task/tasks.ts";
import { renderHintForModel } from "../../mcp/responses/hints.ts";
import { createModelStyle } from "../../mcp/responses/style.ts";
import { ToolRegistry } from "../../mcp/tools/registry.ts";
import { LABELS } from "../../ops/fields/common.ts";
import {
  argvField,
  booleanField,
  durationField,
  enumField,
  integerField,
  lineField,
  listField,
  type Optional,
} from "../../ops/framework/fields.ts";
import { defineOperation } from "../../ops/framework/operation.ts";
import type { AgentAdapter } from "../../services/dispatch/adapters/adapter.ts";
import { ADAPTERS } from "../../services/dispatch/adapters/index.ts";
import { createProgramAdapter } from "../../services/dispatch/adapters/program.ts";
import type { DispatchOptions, DispatchPresenter } from "../../services/dispatch/session.ts";
import { createServiceContext } from "../../services/runtime/service_context.ts";
import { maskSecrets } from "../../text/masking.ts";
import { renderDispatchHeader, renderDispatchPrompt, renderDispatchResult } from "../../views/dispatch.ts";
import { PLAIN_STYLE } from "../../views/style.ts";
import { DispatchProgress } from "../terminal/dispatch_progress.ts";

const COST_MESSAGE = "must be a positive amount in USD, such as 20 or 2.50";
const MAX_COST: Optional<number> = {
  type: "string",
  description: "Stop at this total cost, in USD",
  schema: v.pipe(
    v.unknown(),
    v.transform(Number),
    v.number(COST_MESSAGE),
    v.finite(COST_MESSAGE),
    v.gtValue(0, COST_MESSAGE),
  ),
};

/** Unlike `listField`, it keeps repeated values, as in `-c A -c B`. */
const AGENT_ARGS: Optional<string[]> = {
  type: "array",
  description: "An argument for the agent, as in --agent-arg=--model=opus",
  schema: v.pipe(v.unknown(), v.transform((value) => [value].flat().map(String))),
};

export default defineOperation({
  summary: "Give ready tasks to agents, verify their work, and retry or merge it",
  details: "Each task gets its own worktree. Verification is strict, and a rejection is the next attempt's prompt. " +
    "Ctrl-C keeps the work, and the same command continues it. " +
    "The exit code is 1 if a task ends blocked, or the agent cannot run.",
  examples: [
    "istok dispatch --agent claude --dry-run",
    "istok dispatch --agent codex --label bug --parallel 4 --merge --dry-run",
    "istok dispatch --task 12 --max-attempts 1 --dry-run -- ./my-agent --fast",
  ],
  effect: "execute",
  frontEnds: ["cli"],
  input: {
    agent: enumField("The agent to run", Object.keys(ADAPTERS) as (keyof typeof ADAPTERS)[]),
    parallel: integerField("How many agents run at once; the default is 2", { min: 1, max: 64 }),
    task: listField(lineField("Only this task, even if its text came from others"), { commas: true }),
    label: { ...LABELS, description: "Only tasks with this label" },
    accept: listField(lineField("Give agents this rule or knowledge item from others, from now on; or all"), {
      commas: true,
    }),
    max_tasks: integerField("Start at most this many tasks", { min: 1 }),
    max_attempts: integerField("Block a task after this many attempts; the default is 3", { min: 1, max: 20 }),
    timeout: durationField("Stop an attempt after this long; the default is 60m"),
    max_cost: MAX_COST,
    merge: booleanField("Merge verified work, so that the tasks that depend on it can start"),
    agent_arg: AGENT_ARGS,
    dry_run: booleanField("Only say what the agent may do, and which tasks would start"),
    argv: argvField("Any other program, which reads its prompt from standard input"),
  },
  async run(input, callerContext) {
    // A relative path would not resolve in a worktree.
    const argv = input.argv?.[0].includes("/")
      ? input.argv.with(0, callerContext.resolvePath(input.argv[0]))
      : input.argv;
    const options: DispatchOptions = {
      adapter: selectAdapter(input.agent, argv, input.max_cost),
      agentArgs: input.agent_arg ?? [],
      parallel: input.parallel ?? 2,
      maxTasks: input.max_tasks,
      maxAttempts: input.max_attempts ?? 3,
      timeoutMs: input.timeout ?? HOUR,
      maxCostUsd: input.max_cost,
      shouldMerge: input.merge ?? false,
      acceptedReferences: input.accept ?? [],
    };
    const { connection, actor, signal } = callerContext.options;
    // It has no `output` or `progress`, which would overwrite the live table.
    const context = createServiceContext(connection, { actor, signal });
    const scope = await callerContext.resolveCheckout();
    const projectId = scope.project.id;
    const taskIds = await context.read((tx) =>
      input.task && new Set(input.task.map((reference) => findTask(tx, projectId, reference).id))
    );
    const registry = options.adapter.hasTools && await ToolRegistry.load({ profile: "worker", tools: "core" });
    const renderHint = (text: HintText): string => registry ? renderHintForModel(text, undefined, registry) : `${text}`;
    const style = registry ? createModelStyle(context.clock, renderHint) : PLAIN_STYLE;
    using progress = new DispatchProgress("json" in input && input.json ? Deno.stderr : Deno.stdout, context.clock);
    const presenter: DispatchPresenter = {
      reportTask: progress.reportTask,
      reportNotice: progress.printLine,
      reportUsage: progress.reportUsage,
      renderPrompt: (claim, feedback) => renderDispatchPrompt(claim, feedback, style),
      renderRejection: ({ code, message, structuredHint }, checkout) =>
        `${code}: ${message.replaceAll(`${checkout}/`, "").replaceAll(checkout, "the worktree")}\n${
          renderHint(structuredHint)
        }`,
    };
    const { dispatchTasks } = await import("../../services/dispatch/dispatch_tasks.ts");
    return await dispatchTasks(
      { ...options, context, connection, scope, selection: { projectId, taskIds, labels: input.label }, presenter },
      input.dry_run ?? false,
      (targetBranch, withheld) =>
        progress.printLine(maskSecrets(renderDispatchHeader(options, targetBranch, withheld))),
    );
  },
  view: renderDispatchResult,
  exitCode: ({ tasks, stopped }) =>
    tasks.some(({ outcome }) => outcome === "blocked") || (stopped && stopped.reason !== "cost_limit") ? 1 : 0,
});

function selectAdapter(
  agent: keyof typeof ADAPTERS | undefined,
  argv: string[] | undefined,
  maxCostUsd: number | undefined,
): AgentAdapter {
  if (!agent === !argv) {
    throw new UsageError(
      "Give either --agent or a program after --.",
      "Use `istok dispatch --agent claude` or `istok dispatch -- ./my-agent`.",
    );
  }
  const adapter = agent ? ADAPTERS[agent] : createProgramAdapter(argv!);
  if (maxCostUsd === undefined || adapter.costReport !== "none") return adapter;
  throw new UsageError(
    `--max-cost cannot be enforced: ${adapter.name} reports tokens, but no cost.`,
    "Limit the number of tasks, the attempts or their time instead.",
  );
}
