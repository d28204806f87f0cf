import { readTextIfPresent } from "../../system/fs/files.ts";

const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|`(?:[^`\\]|\\[^])*`|(?<=[(,=:] ?)\/(?:[^/\\\n]|\\.)+\//g;
/** Applies to source whose literals are replaced by `""`. */
const FOCUSED_TEST = new RegExp(
  [
    /(?<![\w$.])(?:test|it|describe|suite|context|specify)(?:\.\w+)*\.only(?:\.(?:each|for|concurrent|sequential|failing|fails))*\s*(?:\(|"")/,
    /(?<![\w$.])(?:fit|fdescribe)(?:\.each\b|\s*\(\s*""\s*,)/,
    /\.only\s*\(\s*""\s*,\s*(?:async\b|function\b|\([^()]*\)\s*=>)/,
    /(?<![\w$.])(?:test|it|describe|suite)\s*\(\s*""\s*,\s*\{[^{}]*\bonly\s*:\s*true/,
  ].map(({ source }) => source).join("|"),
);

/** Tests whether the JavaScript or TypeScript file at path has a test marked `.only`, outside comments and strings. */
export function hasFocusedTest(path: string): boolean {
  const source = SCRIPT_FILE.test(path) ? readTextIfPresent(path) ?? "" : "";
  return /\b(?:only|fit|fdescribe)\b/.test(source) &&
    FOCUSED_TEST.test(source.replace(COMMENT_OR_LITERAL, (text) => /^\/[/*]/.test(text) ? "" : '""'));
}
