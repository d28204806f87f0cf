// deno-lint-ignore-file no-control-regex
/** The "cursor to column 1" sequence, which many progress bars use instead of a carriage return. */
const LINE_RESTART = /\x1b\[[01]?G/g;
/** Control sequences (colour, cursor), strings (titles, links), and two- or three-character escapes. */
const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;
const ANY_CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;

/** Strips terminal escapes and control characters from `text`. A redrawn line keeps only its last frame. */
export function toPlainText(text: string): string {
  if (!ANY_CONTROL.test(text)) return text;
  const stripped = text.replace(LINE_RESTART, "\r").replace(ESCAPE, "").replace(CONTROL, "");
  if (!stripped.includes("\r")) return stripped;
  return stripped.split("\n").map((line) => line.split("\r").findLast((frame) => frame !== "") ?? "").join("\n");
}

const STYLE = /(\x1b\[[\d;:]*m)/;

/** Like `toPlainText`, but keeps the style (SGR) sequences, rewritten in their semicolon form. */
export function toStyledText(text: string): string {
  if (!ANY_CONTROL.test(text)) return text;
  return text.replace(LINE_RESTART, "\r").split("\n").map((line) => {
    // In each frame, the segments at odd indexes are styles.
    const frames = line.split("\r").map((frame) =>
      frame.split(STYLE).map((segment, index) => index % 2 ? normalizeStyle(segment) : toPlainText(segment))
    );
    const isStyle = (_segment: string, index: number): boolean => index % 2 === 1;
    const visibleFrame = frames.findLast((frame) =>
      frame.some((segment, index) => segment && !isStyle(segment, index))
    );
    return frames.flatMap((frame) => frame === visibleFrame ? frame : frame.filter(isStyle)).join("");
  }).join("\n");
}

/** Rewrites the subparameters of ITU-T T.416, such as `38:2::R:G:B`, and those of underline styles, such as `4:3`. */
function normalizeStyle(sequence: string): string {
  if (!sequence.includes(":")) return sequence;
  const parameters = sequence.slice(2, -1).split(";").flatMap((parameter) => {
    const [code, mode, ...values] = parameter.split(":");
    if (mode === undefined) return [code];
    if (code === "4") return [mode === "0" ? "24" : "4"];
    if (code !== "38" && code !== "48") return [];
    // A color space ID may precede the three components.
    return [code, mode, ...values.length > 3 ? values.slice(1, 4) : values];
  });
  return parameters.length > 0 ? `\x1b[${parameters.join(";")}m` : "";
}
