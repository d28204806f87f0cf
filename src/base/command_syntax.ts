// Hints are rendered synchronously and below the catalog, which loads operations lazily, so the CLI syntax that they
// need is listed here. tests/architecture/hints_test.ts checks it against the operations.

/** Maps each operation that a hint may cite to the fields that the hint shows as positional arguments. */
export const POSITIONAL_FIELDS = {
  "backup": ["file"],
  "check add": ["name"],
  "check approve": ["name"],
  "check list": [],
  "check remove": ["name"],
  "ci": [],
  "context add": ["title"],
  "context delete": ["id"],
  "context doctor": [],
  "context list": [],
  "context restore": ["id"],
  "context search": ["query"],
  "context show": ["id"],
  "context update": ["id"],
  "export": [],
  "gc": [],
  "import": ["path"],
  "index complete": [],
  "index rebuild": [],
  "index status": [],
  "init": ["path"],
  "knowledge add": ["title"],
  "knowledge export": ["output"],
  "knowledge list": [],
  "knowledge promote": ["id"],
  "knowledge restore": ["id"],
  "knowledge review": ["id"],
  "knowledge search": ["query"],
  "knowledge show": ["id"],
  "project config": ["key", "value"],
  "project delete": [],
  "project list": [],
  "project rebind": ["project", "path"],
  "project restore": ["project", "path"],
  "project show": ["project"],
  "resume": [],
  "run abandon": ["run_id"],
  "run artifact add": ["run_id", "path"],
  "run artifact list": ["run_id"],
  "run artifact verify": ["artifact_id"],
  "run heartbeat": ["run_id"],
  "run list": [],
  "run log": ["run_id"],
  "run recover": ["run_id"],
  "run show": ["run_id"],
  "run tests": ["run_id"],
  "run validate": ["run_id"],
  "run validation dismiss": ["validation_id"],
  "run wait": ["run_id"],
  "search": ["query"],
  "sync": [],
  "sync disable": [],
  "sync enable": ["remote"],
  "sync repair": [],
  "sync resolve": ["id"],
  "sync status": [],
  "task approve": ["task_id"],
  "task block": ["task_id"],
  "task cancel": ["task_id"],
  "task claim": ["task_id"],
  "task create": [],
  "task dependency add": ["task_id"],
  "task dependency remove": ["task_id"],
  "task diff": ["task_id"],
  "task done": ["task_id"],
  "task handoff": ["task_id"],
  "task list": [],
  "task merge": ["task_id"],
  "task ready": [],
  "task reopen": ["task_id"],
  "task restore": ["task_id"],
  "task show": ["task_id"],
  "task start": ["task_id"],
  "task unblock": ["task_id"],
} as const satisfies Record<string, readonly string[]>;

const FLAG_NAMES: Record<string, string> = { task_id: "task", lease_id: "lease" };
/** Fields whose example values are shown in double quotes, as text for the reader to replace. */
const PROSE_FIELDS = ["title", "note", "reason"];

export type CitedOperation = keyof typeof POSITIONAL_FIELDS;
export type HintArguments = Record<string, string | number | true | string[]>;

export function formatArgumentFlag(key: string): string {
  return `--${FLAG_NAMES[key] ?? key.replaceAll("_", "-")}`;
}

/** Formats a shell command that calls `operation` with `values`. The field `argv` follows `--`. */
export function formatCommandLine(operation: CitedOperation, values: HintArguments): string {
  const positionalFields: readonly string[] = POSITIONAL_FIELDS[operation];
  const { argv, ...namedValues } = values;
  const words = ["istok", operation];
  let positionalCount = 0;
  for (const [key, value] of Object.entries(namedValues)) {
    for (const item of [value].flat()) {
      const text = String(item);
      const word = PROSE_FIELDS.includes(key) && /^[A-Z][a-z][\w ]*$/.test(text)
        ? `"${text}"`
        : quoteShellArgument(text);
      if (item === true) words.push(formatArgumentFlag(key));
      else if (text.startsWith("-")) words.push(`${formatArgumentFlag(key)}=${word}`);
      else if (key === positionalFields[positionalCount]) {
        words.push(word);
        positionalCount++;
      } else words.push(formatArgumentFlag(key), word);
    }
  }
  if (Array.isArray(argv)) words.push("--", ...argv.map(quoteShellArgument));
  return words.join(" ");
}

/** Quotes `text` so that a POSIX shell parses it as exactly one argument with that value. */
export function quoteShellArgument(text: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
