import { DIR } from "../../../src/ops/fields/common.ts";
import { getFrontEndFields } from "../../../src/ops/framework/input.ts";
import { FAILING_ARGV, PASSING_ARGV } from "./fixture.ts";

// Any of these values may be used as a path or a command, so none escapes the sandbox or is harmful in a shell.
const WRONG_TYPES = [null, true, false, {}, [], [[]], [null], [{}], { toString: 1 }, ["a", 1], '["a", {}]', "[", "{}"];
const NUMBERS = [
  0,
  -1,
  1.5,
  1e21,
  1e308,
  2 ** 31,
  2 ** 32,
  2 ** 53 - 1,
  2 ** 53,
  "9".repeat(400),
  "12x",
  "0x10",
  "#",
  "#0",
];
const TIMES = ["0s", "-1m", "99999999d", "2024-13-45", "0000-01-01", "+275760-09-13", "9999-12-31T23:59:59-23:59"];
const NAMES = [
  "__proto__",
  "constructor",
  "toString",
  "hasOwnProperty",
  "length",
  "__proto__=x",
  "=",
  "=x",
  "a=",
  "a b=c",
];
const CHARACTERS = [
  "",
  " ",
  "\ud800",
  "a\udc00b",
  "\0",
  "a\0b",
  "\x1b[2J",
  "\u202eab",
  "\ufeff",
  "\u200b",
  "a\nb",
  "İß",
  "😀",
  "购物",
  "\u0301",
];
const SIZES = [
  "x".repeat(300),
  "x".repeat(1001),
  "a/".repeat(2500),
  "ab ".repeat(30_000),
  "é".repeat(600_000),
  Array(1001).fill("a"),
];
const PATHS = [
  ".",
  "..",
  "../outside/file",
  "src",
  "src/",
  "README.md",
  "README.md/",
  "README.md/x",
  "pipe",
  "loop",
  "-",
  "--",
];
const PATTERNS = [
  "*",
  "**",
  "[",
  "[z-a]",
  "(",
  "(?<",
  "{a,",
  "!",
  "\\",
  "%",
  "%zz",
  "_",
  "{1..99999}",
  "(a*)*b",
  `${"*?".repeat(20)}x`,
  "{a,b}".repeat(40),
  "(".repeat(900),
];
const QUERIES = [
  '"',
  "'",
  "NOT",
  "a AND",
  "NEAR(",
  "a:b",
  "^",
  "x::y",
  "C++",
  "path:",
  "lang:",
  "src/cart.ts:0",
  "src/cart.ts:99",
  "#1",
  "$.a",
  "task:",
  "file:..",
];
const EDGE_CASE_GROUPS = [WRONG_TYPES, NUMBERS, TIMES, NAMES, CHARACTERS, SIZES, PATHS, PATTERNS, QUERIES];

/** These operations accept a FIFO, and correctly block until its other end is opened. */
const STREAMING_OPERATIONS = ["import", "export", "ci"];

/** Returns valid values for field `key` of operation `name`. The first pattern that matches `key` is used. */
function getValidValues(name, key, field, idsByKind) {
  const entries = name.startsWith("context") ? idsByKind.record : idsByKind.item;
  const byKey = [
    [/^(task_id|parent|blocker|blocked_by)$/, idsByKind.task],
    [/^(run|lease|validation|artifact)_id$|^execution$/, idsByKind[key.replace("_id", "")]],
    [/^(id|old|new|supersedes|superseded_by)$/, entries],
    [/^context_id$/, idsByKind.record],
    [/^source$/, ["README.md", "1", ...idsByKind.run, ...idsByKind.record]],
    [/^project$/, ["repo"]],
    [/^dir$/, [".", "src"]],
    [/^argv$/, [PASSING_ARGV, FAILING_ARGV, ["no-such-program"]]],
    [/^check$/, [`tests=${PASSING_ARGV.join(" ")}`]],
    [/^cwd$/, [".", "src"]],
    [/^env$/, ["MODE=test"]],
    [/^(timeout|expires_at|logs_older_than|value)$/, ["30m"]],
    [/^key$/, ["lease", "budget_code"]],
    [/^(output|file|junit)$/, ["../out/file.json"]],
    [/^(path|explain|ignore)$/, { import: ["../bundle.json"], init: [".", "src"] }[name] ?? ["README.md", "."]],
    [/^language$/, ["typescript"]],
  ];
  const byType = { integer: [1, 1, 1, 2], boolean: [true, true, false] }[field.type];
  return field.choices ?? byKey.find(([pattern]) => pattern.test(key))?.[1] ?? byType ?? ["addToCart", "total"];
}

/** Replaces one value in `document` with an edge case. Each JSON path (ignoring array indexes) is equally likely. */
export function mutateDocument(document, idsByKind, random) {
  const listSlots = (container, kind) =>
    Object.entries(container).flatMap(([key, value]) => {
      const slot = { container, key, kind: Array.isArray(container) ? `${kind}[]` : `${kind}.${key}` };
      return [slot, ...value && typeof value === "object" ? listSlots(value, slot.kind) : []];
    });
  const { container, key, kind } = random.pick(
    random.pick([...Map.groupBy(listSlots(document, ""), ({ kind }) => kind).values()]),
  );
  container[key] = pickEdgeCaseValue(idsByKind, random);
  return { [kind]: container[key] };
}

function pickEdgeCaseValue(idsByKind, random) {
  return random.pick(random.pick([...EDGE_CASE_GROUPS, Object.values(idsByKind).flat()]));
}

/**
 * Yields arguments for `operation`: valid ones for each fixture entity, each integer field at its boundaries,
 * then `count` cases with invalid values.
 */
export function* generateCases(name, operation, frontEnd, { idsByKind }, random, count) {
  const fields = { ...getFrontEndFields(operation.input, frontEnd), ...frontEnd !== "http" && { dir: DIR } };
  const keys = Object.keys(fields);
  const getFieldValues = (key) => getValidValues(name, key, fields[key], idsByKind);
  const buildValidCase = (shouldInclude) =>
    Object.fromEntries(keys.filter(shouldInclude).map((key) => [key, random.pick(getFieldValues(key))]));

  const idKey = keys.find((key) => /^(task_id|id|old|validation_id|artifact_id)$/.test(key));
  for (const value of idKey ? getFieldValues(idKey) : []) {
    yield { ...buildValidCase((key) => fields[key].required || key === "reason"), [idKey]: value };
  }

  for (const key of keys.filter((key) => fields[key].type === "integer" && key !== "expected_revision")) {
    const rest = buildValidCase((key) => fields[key].required || key === idKey);
    for (const boundary of [0, Number.MAX_SAFE_INTEGER]) yield { ...rest, [key]: boundary };
  }

  for (let caseIndex = 0; caseIndex < count && keys.length > 0; caseIndex++) {
    const values = buildValidCase((key) => fields[key].required || key === idKey || random.sampleOneIn(keys.length));
    // Fields are mutated round-robin. One case in five has only valid values, whose combination may be invalid.
    const mutatedKeys = random.sampleOneIn(5)
      ? []
      : [keys[caseIndex % keys.length], ...random.sampleOneIn(5) ? [random.pick(keys)] : []];
    for (const key of mutatedKeys) values[key] = pickEdgeCaseValue(idsByKind, random);
    if (random.sampleOneIn(30)) {
      Object.defineProperty(values, random.pick(NAMES), {
        value: pickEdgeCaseValue(idsByKind, random),
        enumerable: true,
      });
    }
    if (!STREAMING_OPERATIONS.includes(name) || !Object.values(values).includes("pipe")) yield values;
  }
}
