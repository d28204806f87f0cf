import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { computeLineNumber, ImportValidationError, type JsonPath, type Source } from "./source.ts";

// JSON.parse does not report an error's position, so on failure a slower parser runs to locate it.

export function parseJson({ path, text }: Source): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const [reason, offset] = findFirstSyntaxError(text);
    throw new ImportValidationError(`it is not valid JSON (${reason})`).toLocatedError(
      path,
      computeLineNumber(text, offset),
    );
  }
}

function findFirstSyntaxError(text: string): [reason: string, offset: number] {
  let syntaxError: [string, number] = ["nested too deeply", 0];
  const onError = (code: ParseErrorCode, offset: number): never => {
    syntaxError = [printParseErrorCode(code).replace(/\B[A-Z]/g, " $&").toLowerCase(), offset];
    throw new SyntaxError();
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Parsing stops at the first syntax error, or earlier at a stack overflow.
  }
  return syntaxError;
}

/** Runs `read`, and adds the file path and line number to any ImportValidationError that it throws. */
export function withErrorLocation<Result>(source: Source, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof ImportValidationError
      ? error.toLocatedError(source.path, findLineByJsonPath(source.text, error.jsonPath))
      : error;
  }
}

/** Returns the line of the value at `jsonPath`, or of its closest existing ancestor. */
function findLineByJsonPath(text: string, jsonPath: JsonPath): number {
  let matchOffset = 0;
  const visitValue = (offset: number, getJsonPath: () => JsonPath): boolean => {
    const isPathPrefix = getJsonPath().every((segment, depth) => segment === jsonPath[depth]);
    if (isPathPrefix) matchOffset = offset;
    return isPathPrefix;
  };
  visit(text, {
    onObjectBegin: (offset, _length, _line, _column, getJsonPath) => visitValue(offset, getJsonPath),
    onArrayBegin: (offset, _length, _line, _column, getJsonPath) => visitValue(offset, getJsonPath),
    // Without these two callbacks, the parser never resumes after a skipped subtree.
    onObjectEnd: () => {},
    onArrayEnd: () => {},
    onLiteralValue: (_value, offset, _length, _line, _column, getJsonPath) => void visitValue(offset, getJsonPath),
  });
  return computeLineNumber(text, matchOffset);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
