import { citeArgument, createHint } from "../base/hints.ts";
import type { DiffRequest, RunDiff } from "../services/diff/run_diff.ts";
import { pluralize } from "../text/format.ts";
import { joinLines } from "./layout.ts";
import type { Style, Tone } from "./style.ts";

const LINE_TONES: [pattern: RegExp, tone: Tone][] = [
  [/^(?:diff --git |--- "?(?:a\/|\/dev\/null)|\+\+\+ "?(?:b\/|\/dev\/null))/, "strong"],
  [/^@@ /, "accent"],
  [/^\+/, "good"],
  [/^-/, "bad"],
];

export function renderDiff(diff: RunDiff, style: Style, { stat, path }: DiffRequest): string {
  if (diff.files.length === 0) {
    return style.hint(`Task ${diff.task_number} has no change${path?.length ? " in the given paths" : ""}.`);
  }
  if (stat) return renderStat(diff, style);
  return joinLines(
    diff.patch.slice(0, -1).split("\n").map((line) => colorizeLine(line, style)).join("\n"),
    diff.truncated && style.hint(
      createHint`The patch is truncated. List its files with ${citeArgument("stat")}, and select some with ${
        citeArgument("path")
      }.`,
    ),
  );
}

function colorizeLine(line: string, style: Style): string {
  const tone = LINE_TONES.find(([pattern]) => pattern.test(line))?.[1];
  return tone ? style.colorize(tone, line) : line;
}

function renderStat({ files }: RunDiff, style: Style): string {
  const rows = files.map(({ path, old_path, change, added, deleted, binary }) => [
    change,
    binary ? "binary" : style.colorize("good", `+${added}`),
    binary ? "" : style.colorize("bad", `-${deleted}`),
    old_path ? `${old_path} → ${path}` : path,
  ]);
  const sumLines = (key: "added" | "deleted"): number => files.reduce((sum, file) => sum + file[key], 0);
  return joinLines(
    style.renderTable(["change", "added", "deleted", "path"], rows),
    style.hint(`${pluralize(files.length, "file")} changed, +${sumLines("added")} -${sumLines("deleted")}`),
  );
}
