const HEAD_CHARACTERS = 16_000;
const TAIL_CHARACTERS = 4_000;
const MIDDLE_CHARACTERS = 4_000;
const RELEVANT_LINE = /error|exception|panic|fatal|fail|`|\.[a-z]{1,4}(:\d|", line)/i;

/**
 * Truncates a long `body`, which is nearly always a pasted log. Keeps its head, its tail, and the lines between them
 * that report an error or name code.
 */
export function truncateBody(body: string): string {
  const maxLength = HEAD_CHARACTERS + MIDDLE_CHARACTERS + TAIL_CHARACTERS;
  if (body.length <= maxLength) return body;
  const middle = new Set(body.slice(HEAD_CHARACTERS, -TAIL_CHARACTERS).split("\n"));
  const relevantLines = [...middle].filter((line) => RELEVANT_LINE.test(line)).join("\n");
  return [body.slice(0, HEAD_CHARACTERS), relevantLines.slice(0, MIDDLE_CHARACTERS), body.slice(-TAIL_CHARACTERS)].join(
    "\n",
  );
}

const HTML_COMMENT = /<!--[^]*?(-->|$)/g;
const LINK = /https?:\/\/\S+/g;
const HEADING = /^(\*\*[^*\n]{3,40}\*\*:?|#{2,4} .{3,40})[ \r]*$/gm;
/** A line of a pasted environment: "numpy: 1.26.4", "netCDF4: None" or "pytest 8.2.0". */
const VERSION_LINE =
  /^[\w \t.()/@>*|-]{1,44}(?:(?::|==)[ \t]{0,40}(?:[v^~]?\d+\.\d.{0,60}|None)|[ \t][v^~]?\d+\.\d+\.\d\S{0,20})[ \t\r]{0,8}$/gm;
const CONFIRMATION = /^[-*] \[[ xX]\] I\b.*/gm;

/** Removes links, lists of versions, and an issue template's comments, headings and confirmations from `body`. */
export function stripBoilerplate(body: string): string {
  return [HTML_COMMENT, LINK, HEADING, VERSION_LINE, CONFIRMATION].reduce(
    (text, noise) => text.replace(noise, " "),
    body,
  );
}

const QUOTED_OR_REPORTED = /["“`]([^"“”`\n]{12,300})["”`]|(?:error|exception|warning|panic|fatal)\b\]?:? (.{12,300})/gi;
const SENTENCE = /\b[a-z]+ [a-z]+ [a-z]+\b/i;

/** Returns the program output quoted in `text`: sentences in quotation marks or after a word like `ValueError:`. */
export function extractMessages(text: string): string[] {
  return [...text.matchAll(QUOTED_OR_REPORTED)].map(([, quoted, reported]) => quoted ?? reported)
    .filter((message) => SENTENCE.test(message));
}

const CODE_WORD = /(?:--|[$@])?\w+(?:[-.:/]{1,2}\w+)*/g;
const CODE_SYNTAX = /^[^\w]|[a-z][-.:/_]+[a-z]|[a-z][A-Z]|[A-Z]_?[A-Z][a-z_]/;
const MAX_SPELLINGS = 32;
const MAX_SPELLING_LENGTH = 100;

/** Returns the first code-like words of `text`. `self.pool.close` also yields `self.pool` and `pool.close`. */
export function extractSpellings(text: string): string[] {
  const words = [...new Set(text.match(CODE_WORD))]
    .filter((word) => word.length <= MAX_SPELLING_LENGTH && CODE_SYNTAX.test(word)).slice(0, MAX_SPELLINGS);
  return [...new Set(words.flatMap((word) => [word, ...extractMemberPairs(word)]))];
}

function extractMemberPairs(word: string): string[] {
  const names = word.split(/\.|::/);
  return names.slice(1).map((name, index) => `${names[index]}.${name}`);
}

export type LineKind = "title" | "prose" | "code" | "frame";

const FRAME_LINE = /^\s*(File "?\S+[",:]|at .*:\d|Traceback )|^\S+\.\w+(:\d+:?)? in \S+(\(.*)?\s*$/;

export function* classifyLines(title: string, body: string): Generator<[line: string, kind: LineKind]> {
  yield [title, "title"];
  let fenced = false;
  for (const line of body.split("\n")) {
    if (/^\s*```\w*\s*$/.test(line)) fenced = !fenced;
    else if (FRAME_LINE.test(line)) yield [line, "frame"];
    else yield [line, fenced || /^(\t| {4}|>>>)/.test(line) ? "code" : "prose"];
  }
}
