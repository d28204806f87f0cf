import { IstokError, UsageError } from "../../base/errors.ts";
import { citeCommand, createHint } from "../../base/hints.ts";
import { KIB, MIB } from "../../base/limits.ts";
import { DAY, formatDuration, HOUR, MINUTE, parseDuration } from "../../base/time.ts";
import type { Tx } from "../../store/store.ts";
import { formatBytes, truncateToLine } from "../../text/format.ts";
import { formatSuggestion } from "../../text/suggestions.ts";
import { VERIFICATION_MODES, type VerificationMode } from "../verification/verification.ts";

/** The type of a setting's value. */
interface Unit<Value> {
  parse(text: string): unknown;
  isValid(value: unknown): value is Value;
  format(value: Value): string;
  /** Completes "it takes …". */
  expected: string;
  example: string;
}

const DURATION = createNumberUnit(parseDuration, formatDuration, 1, 30 * DAY, "30m");
const SIZE = createNumberUnit(parseSize, formatBytes, 0, MIB, "16KiB");
const COMMAND = createTextUnit(/^[^\0]+$/, "a shell command", "npm ci");

export const REVIEW_MODES = ["flagged", "always", "never"] as const;
export type ReviewMode = typeof REVIEW_MODES[number];

/** The names that `git check-ref-format --branch` accepts. */
export const BRANCH_NAME_PATTERN =
  /^(?![-./]|@$|HEAD$)(?!.*(?:\.\.|\/[/.]|@\{|\.lock(?:\/|$)|[./]$))[^\p{Cc} ~^:?*[\\]+$/u;

export const SETTINGS = {
  lease_mcp: { unit: DURATION, defaultValue: 15 * MINUTE, meaning: "How long an agent's lease lasts without a call" },
  lease_cli: { unit: DURATION, defaultValue: 8 * HOUR, meaning: "How long a lease taken in a terminal lasts" },
  budget_records: { unit: SIZE, defaultValue: 8 * KIB, meaning: "Context records in a claim" },
  budget_code: { unit: SIZE, defaultValue: 8 * KIB, meaning: "Retrieved code in a claim" },
  budget_knowledge: { unit: SIZE, defaultValue: KIB, meaning: "Knowledge summaries in a claim" },
  verification: {
    unit: createChoiceUnit(VERIFICATION_MODES),
    defaultValue: "default" as VerificationMode,
    meaning: "strict rejects an untested change; off skips the baseline run",
  },
  review: {
    unit: createChoiceUnit(REVIEW_MODES),
    defaultValue: "flagged" as ReviewMode,
    meaning: "Which done tasks need approval before they merge",
  },
  target_branch: {
    unit: createTextUnit(BRANCH_NAME_PATTERN, "a branch name", "develop"),
    defaultValue: null,
    meaning: "The branch that tasks merge into, if not the default branch",
  },
  worktree_setup: { unit: COMMAND, defaultValue: null, meaning: "The command that prepares a new worktree" },
};

export type Setting = keyof typeof SETTINGS;

/** Leases in milliseconds, budgets in bytes. */
export type Config = {
  [Key in Setting]:
    | Parameters<typeof SETTINGS[Key]["unit"]["format"]>[0]
    | typeof SETTINGS[Key]["defaultValue"];
};

const KEYS = Object.keys(SETTINGS) as Setting[];

export function getProjectConfig(tx: Tx, projectId: string): Config {
  const overrides: Partial<Config> = JSON.parse(tx.db.value("SELECT config FROM projects WHERE id = ?", projectId)!);
  return Object.fromEntries(KEYS.map((key) => [key, overrides[key] ?? SETTINGS[key].defaultValue])) as Config;
}

/** Returns the setting keys that input identifies; `lease` expands to lease_mcp and lease_cli. */
export function resolveSettingKeys(input: string): Setting[] {
  const name = input.toLowerCase().replace(/[.-]/g, "_");
  const keys = KEYS.filter((key) => key === name || (name === "lease" && key.startsWith(name)));
  if (keys.length > 0) return keys;
  const message = `There is no setting "${truncateToLine(input, 80)}".${formatSuggestion(name, KEYS)}`;
  throw new UsageError(message, createHint`See them all with ${citeCommand("project config")}.`);
}

/** Settings have no revision, so a concurrent change is detected by the value. */
export function requireSettingValue(tx: Tx, projectId: string, key: Setting, expected: string): void {
  const current = String(getProjectConfig(tx, projectId)[key]);
  if (current === expected) return;
  const hint = createHint`Read it again with ${citeCommand("project config", { key })}.`;
  throw new IstokError("revision_conflict", `${key} is ${current}, not ${expected}. Nothing was changed.`, hint);
}

/** Sets key to the value parsed from text, or resets it if text is `default`. */
export function setProjectSetting(tx: Tx, projectId: string, key: Setting, text: string): void {
  const { parse, isValid, expected, example } = SETTINGS[key].unit;
  const value = text === "default" ? null : parse(text);
  if (value !== null && !isValid(value)) {
    throw new UsageError(
      `Cannot set ${key} to "${truncateToLine(text, 80)}": it takes ${expected}, or "default".`,
      createHint`For example: ${citeCommand("project config", { key, value: example })}.`,
      { field: "value" },
    );
  }
  const sql = "UPDATE projects SET config = json_patch(config, ?), updated_at = ? WHERE id = ?";
  tx.db.run(sql, JSON.stringify({ [key]: value }), tx.now, projectId);
}

export function formatSetting(config: Config, key: Setting): string {
  const unit: Unit<unknown> = SETTINGS[key].unit;
  return config[key] === null ? "not set" : unit.format(config[key]);
}

function createNumberUnit(
  parse: (text: string) => number,
  format: (value: number) => string,
  min: number,
  max: number,
  example: string,
): Unit<number> {
  const isValid = (value: unknown): value is number =>
    typeof value === "number" && Number.isInteger(value) && value >= min && value <= max;
  return { parse, format, isValid, expected: `${format(min)} to ${format(max)}`, example };
}

function createChoiceUnit<Choice extends string>(choices: readonly Choice[]): Unit<Choice> {
  const isValid = (value: unknown): value is Choice => choices.includes(value as Choice);
  return {
    parse: (text) => text.toLowerCase(),
    format: String,
    isValid,
    expected: choices.join(", "),
    example: choices[1],
  };
}

function createTextUnit(pattern: RegExp, expected: string, example: string): Unit<string> {
  const isValid = (value: unknown): value is string => typeof value === "string" && pattern.test(value);
  return { parse: String, format: String, isValid, expected, example };
}

function parseSize(text: string): number {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?([km]?)(?:i?b)?$/.exec(text.toLowerCase()) ?? [];
  return Math.round(Number(amount) * (prefix === "m" ? MIB : prefix === "k" ? KIB : 1));
}
