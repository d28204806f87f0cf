import { COMMANDS } from "../../src/cli/commands/catalog.ts";
import { PAGES, readTokens, toAnchor } from "./pages.ts";
import { STATE_NAMES_BY_KEY } from "./state_templates.ts";

const MANUAL_PAGES = PAGES.filter((page) => !page.endsWith("-reference.md"));

/**
 * Returns every documented command, grouped into `{name, key, commands}`. A scenario's commands run in order in one
 * copy of the state that covers `key`. If no state does, `key` is the one to add.
 */
export async function listScenarios() {
  const operations = await Promise.all(Object.values(COMMANDS).map((load) => load()));
  return [
    ...operations.flatMap(({ default: { examples } }) => examples).map((command) => toScenario("example", command)),
    ...MANUAL_PAGES.flatMap((page) => [...listBlockScenarios(page), ...listInlineScenarios(page)]),
  ];
}

export function listJsonExamples() {
  return MANUAL_PAGES.flatMap((page) =>
    readTokens(page, "code").filter(({ lang }) => lang === "json").map(({ text }, index) => ({
      name: `${page}: JSON example ${index + 1}`,
      text,
    }))
  );
}

/** The `sh` blocks of a page form one scenario, apart from those in a section that has a key of its own. */
function listBlockScenarios(page) {
  const commandsByKey = new Map();
  let key = page;
  for (const token of readTokens(page, "heading", "code")) {
    if (token.type === "heading") {
      const section = `${page}#${toAnchor(token)}`;
      key = STATE_NAMES_BY_KEY.has(section) ? section : page;
    } else if (token.lang === "sh") {
      commandsByKey.set(key, [...commandsByKey.get(key) ?? [], ...splitCommands(token.text)]);
    }
  }
  return [...commandsByKey].filter(([, commands]) => commands.length > 0)
    .map(([key, commands]) => ({ name: `${key}: shell blocks`, key, commands }));
}

/** Omits `deno task` lines: they build and test this repository, and tests/build covers them. */
function splitCommands(script) {
  return script.replaceAll("\\\n", "").split("\n").filter((line) => !/^\s*(#|$)|^deno task /.test(line));
}

/** A code span is run if it has arguments and no placeholder. `istok run wait` and `istok backup FILE` are not. */
function listInlineScenarios(page) {
  const commands = readTokens(page, "codespan").map(({ text }) => text).filter((text) => {
    const name = text.startsWith("istok ") && findLongestPrefix(text, Object.keys(COMMANDS));
    return name && text !== `istok ${name}` && !/(?<!--grep) [A-Z]+\b|…/.test(text);
  });
  return [...new Set(commands)].map((command) => toScenario(page, command));
}

/** A key must spell the whole command name, so that "ui" does not cover `ui service start`. */
function toScenario(origin, command) {
  const commandName = findLongestPrefix(command, Object.keys(COMMANDS));
  const keys = [...STATE_NAMES_BY_KEY.keys()].filter((key) => key.startsWith(commandName));
  return { name: `${origin}: ${command}`, key: findLongestPrefix(command, keys) ?? commandName, commands: [command] };
}

function findLongestPrefix(command, prefixes) {
  return prefixes.filter((prefix) => `${command} `.includes(`istok ${prefix} `))
    .toSorted((left, right) => right.length - left.length)[0];
}
