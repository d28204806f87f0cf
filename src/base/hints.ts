import {
  type CitedOperation,
  formatArgumentFlag,
  formatCommandLine,
  type HintArguments,
  quoteShellArgument,
} from "./command_syntax.ts";

export interface CommandReference {
  operation: CitedOperation;
  arguments: HintArguments;
}

export interface ArgumentReference {
  argument: string;
  value?: string | number;
}

export type HintReference = CommandReference | ArgumentReference;
export type HintPart = string | HintReference;

/** Text that may refer to operations and arguments. A plain string refers to none, and no front end changes it. */
export type HintText = string | Hint;

/** Text with references that each front end renders in its own syntax. Its string and JSON forms use CLI syntax. */
export class Hint {
  constructor(readonly parts: readonly HintPart[]) {}

  toString(): string {
    return renderHint(this, formatShellReference);
  }

  toJSON(): string {
    return this.toString();
  }
}

/** A template tag: createHint`See ${citeCommand("task list")}, or add ${citeArgument("force")}.` */
export function createHint(literals: TemplateStringsArray, ...values: (HintText | number)[]): Hint {
  return concatHints(...literals.flatMap((literal, index) => [literal, values[index] ?? ""]));
}

export function concatHints(...texts: (HintText | number)[]): Hint {
  const parts = texts.flatMap((text) => getHintParts(typeof text === "number" ? String(text) : text));
  return new Hint(parts.filter((part) => part !== ""));
}

/** Refers to a call of `operation`. The keys of `values` are its field names, and the values are not quoted. */
export function citeCommand(operation: CitedOperation, values: HintArguments = {}): Hint {
  return new Hint([{ operation, arguments: values }]);
}

/** Refers to the field `argument`, optionally with a `value` to pass. */
export function citeArgument(argument: string, value?: string | number): Hint {
  return new Hint([value === undefined ? { argument } : { argument, value }]);
}

export function getHintParts(text: HintText): readonly HintPart[] {
  return text instanceof Hint ? text.parts : [text];
}

/** Joins the parts of `text`, passing each reference through `formatReference`. */
export function renderHint(text: HintText, formatReference: (reference: HintReference) => string): string {
  return getHintParts(text).map((part) => typeof part === "string" ? part : formatReference(part)).join("");
}

/** Formats `reference` as an `istok` command in backticks, or as a flag. */
export function formatShellReference(reference: HintReference): string {
  if ("operation" in reference) return `\`${formatCommandLine(reference.operation, reference.arguments)}\``;
  const flag = formatArgumentFlag(reference.argument);
  return reference.value === undefined ? flag : `${flag} ${quoteShellArgument(String(reference.value))}`;
}
