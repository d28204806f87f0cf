import { join } from "node:path";

export interface SampleTask {
  number: number;
  title: string;
  description: string;
}

type Row = "ready" | "show" | "create";
type ToolCall = [tool: string, values: Record<string, unknown>];

/** The commands that set up one tracker and run the three compared operations. */
export interface Tracker {
  program: string;
  init?: string[];
  /** Returns the tracker's data files for tasks, keyed by path. Istok's tasks are created over MCP instead. */
  buildFiles?(tasks: SampleTask[]): Record<string, string>;
  cli: Record<Row, string[]>;
  mcp?: { start: string[]; calls: Record<Row, ToolCall> };
}

const title = "Keep the query string on redirects";
const TIME = "2027-01-01T00:00:00.000Z";

export function createIstokTracker(program: string): Tracker {
  return {
    program,
    init: ["init"],
    cli: { ready: ["task", "ready"], show: ["task", "show", "500"], create: ["task", "create", "--title", title] },
    mcp: {
      start: ["mcp"],
      calls: {
        ready: ["task_list", { state: ["ready"] }],
        show: ["task_show", { task_id: "500" }],
        create: ["task_create", { title }],
      },
    },
  };
}

/** `directory` is the npm prefix of the trackers. Lists are limited to 50 entries if the tracker supports a limit. */
export function createPeerTrackers(directory: string): Record<string, Tracker> {
  const getProgramPath = (name: string): string => join(directory, "node_modules/.bin", name);
  const toJsonLines = (entries: object[]): string => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  return {
    "Seeds": {
      program: getProgramPath("sd"),
      init: ["init"],
      buildFiles: (tasks) => ({
        ".seeds/issues.jsonl": toJsonLines(tasks.map(({ number, ...text }) => (
          { id: `task-${number}`, ...text, status: "open", type: "task", priority: 2, createdAt: TIME, updatedAt: TIME }
        ))),
      }),
      cli: { ready: ["ready"], show: ["show", "task-500"], create: ["create", "--title", title] },
    },
    "Backlog.md": {
      program: getProgramPath("backlog"),
      init: ["init", "Shop", "--defaults", "--check-branches", "false", "--include-remote", "false"],
      buildFiles: (tasks) =>
        Object.fromEntries(
          tasks.map((task) => [`backlog/tasks/task-${task.number} - Task.md`, renderBacklogTask(task)]),
        ),
      cli: {
        ready: ["task", "list", "--ready", "--limit", "50", "--plain"],
        show: ["task", "view", "500", "--plain"],
        create: ["task", "create", title],
      },
      mcp: {
        start: ["mcp", "start"],
        calls: {
          ready: ["task_list", { ready: true, limit: 50 }],
          show: ["task_view", { id: "TASK-500" }],
          create: ["task_create", { title }],
        },
      },
    },
    "dex": {
      program: getProgramPath("dex"),
      buildFiles: (tasks) => ({
        ".dex/tasks.jsonl": toJsonLines(tasks.map(({ number, title, description }) => (
          {
            id: `task${number}`,
            name: title,
            description,
            priority: 1,
            completed: false,
            created_at: TIME,
            updated_at: TIME,
          }
        ))),
      }),
      cli: { ready: ["list", "--ready"], show: ["show", "task500"], create: ["create", title] },
      mcp: {
        start: ["mcp"],
        // dex has no tool that shows a single task.
        calls: {
          ready: ["list_tasks", { ready: true }],
          show: ["list_tasks", { query: "case 500." }],
          create: ["create_task", { name: title, description: title }],
        },
      },
    },
  };
}

function renderBacklogTask({ number, title, description }: SampleTask): string {
  const fields =
    `id: TASK-${number}\ntitle: ${title}\nstatus: To Do\nassignee: []\ncreated_date: '2027-01-01 00:00'\nlabels: []\ndependencies: []`;
  return `---\n${fields}\n---\n\n## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n${description}\n<!-- SECTION:DESCRIPTION:END -->\n`;
}
