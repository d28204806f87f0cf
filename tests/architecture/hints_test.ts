import assert from "node:assert/strict";
import { formatArgumentFlag, POSITIONAL_FIELDS } from "../../src/base/command_syntax.ts";
import dispatch from "../../src/cli/commands/dispatch.ts";
import { loadOperation, OPERATIONS } from "../../src/ops/catalog.ts";
import { buildFlagTable } from "../../src/ops/framework/command_line.ts";

const SOURCE_DIRECTORY = new URL("../../src/", import.meta.url);
/** The arguments that the CLI accepts in addition to an operation's fields. */
const GLOBAL_ARGUMENTS = ["database", "dir", "help", "json", "project"];
const HINT_CONSUMERS = ["IstokError", "UsageError", "createHint", "concatHints", "style.hint"];

const fieldsByOperation = new Map(
  await Promise.all(Object.keys(OPERATIONS).map(async (name) => [name, (await loadOperation(name)).input])),
);
const argumentNames = new Set([...GLOBAL_ARGUMENTS, ...fieldsByOperation.values().flatMap(Object.keys)]);
const flags = [...argumentNames].map(formatArgumentFlag);
const COMMAND_OR_FLAG = new RegExp(
  `\`istok (${Object.keys(OPERATIONS).join("|")})\\b|(?<![\\w-])(${flags.join("|")})(?![\\w-])`,
);

function* readSourceFiles(directory) {
  for (const { name, isDirectory } of Deno.readDirSync(directory)) {
    if (isDirectory) yield* readSourceFiles(new URL(`${name}/`, directory));
    else if (/(?<!_test|\.d)\.ts$/.test(name)) {
      const url = new URL(name, directory);
      yield [url.href.slice(SOURCE_DIRECTORY.href.length), Deno.readTextFileSync(url)];
    }
  }
}

/** Returns the unknown references in `source`, and the commands and flags that its hints name in prose. */
function findHintProblems(path, source) {
  const problems = [];
  // These commands are not served over MCP or HTTP, so only their errors are checked, and may name --help.
  const isCliOnly = /^(cli|agents)\//.test(path);
  const create = ({ sourceCode }) => {
    const isHintConsumer = (node) => {
      const callee = node.callee ?? node.tag;
      if (isCliOnly) return node.type === "NewExpression" && HINT_CONSUMERS.includes(callee.name);
      return callee ? HINT_CONSUMERS.includes(sourceCode.getText(callee)) : /hint$/i.test((node.id ?? node.key)?.name);
    };
    const checkProse = (node, text) => {
      const [match] = text.replace(/`istok (mcp|ui|setup|COMMAND)\b[^`]*/g, "").match(COMMAND_OR_FLAG) ?? [];
      if (isCliOnly && match === "--help") return;
      if (match && sourceCode.getAncestors(node).some(isHintConsumer)) problems.push(`${path}: ${match} is in prose`);
    };
    return {
      Literal: (node) => checkProse(node, String(node.value)),
      TemplateElement: (node) => checkProse(node, node.cooked),
      "CallExpression[callee.name='citeArgument']"({ arguments: [{ value }] }) {
        if (!argumentNames.has(value) && !(value in dispatch.input)) {
          problems.push(`${path}: no operation has the argument ${value}`);
        }
      },
      "CallExpression[callee.name='citeCommand']"({ arguments: [name, values] }) {
        // The type checker verifies the operation's name. A computed name has no single set of fields.
        const fields = fieldsByOperation.get(name.value);
        for (const key of values?.properties?.flatMap(({ key }) => key?.name ?? []) ?? []) {
          const isKnown = fields ? key in fields || GLOBAL_ARGUMENTS.includes(key) : argumentNames.has(key);
          if (!isKnown) problems.push(`${path}: ${name.value} has no argument ${key}`);
        }
      },
    };
  };
  Deno.lint.runPlugin({ name: "hints", rules: { references: { create } } }, path, source);
  return problems;
}

Deno.test("hints cite only existing arguments, and name no operation or flag in prose", () => {
  const sources = readSourceFiles(SOURCE_DIRECTORY).filter(([, source]) => /hint|Error\(|cite/i.test(source));
  assert.deepEqual([...sources.flatMap(([path, source]) => findHintProblems(path, source))], []);
});

Deno.test("the hint check reports prose and unknown arguments", () => {
  const source = `
    new UsageError("Failed.", "See \`istok task list\`.");
    const retryHint = "Add --force.";
    citeCommand("task show", { colour: 1 });
    citeArgument("colour");`;
  assert.deepEqual(findHintProblems("a.ts", source), [
    "a.ts: `istok task list is in prose",
    "a.ts: --force is in prose",
    "a.ts: task show has no argument colour",
    "a.ts: no operation has the argument colour",
  ]);
});

Deno.test("the CLI syntax of hints matches the fields of each cited operation", () => {
  for (const [name, positionalKeys] of Object.entries(POSITIONAL_FIELDS)) {
    const fields = fieldsByOperation.get(name);
    assert.ok(fields, `${name} is not an operation`);
    const keys = Object.keys(fields).filter((key) => !fields[key].trailing);
    assert.deepEqual(
      keys.filter((key) => fields[key].positional).slice(0, positionalKeys.length),
      positionalKeys,
      name,
    );
    const flagTable = buildFlagTable(fields);
    for (const key of keys) assert.equal(flagTable.get(formatArgumentFlag(key))?.key, key, `${name} ${key}`);
  }
});
