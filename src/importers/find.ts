import { IstokError } from "../base/errors.ts";
import { citeCommand, concatHints, createHint } from "../base/hints.ts";
import { joinPath } from "../base/paths.ts";
import { readSource } from "../sync/input/source.ts";
import { statIfPresent } from "../system/fs/files.ts";
import { findPathIgnoringCase, isBacklog } from "./backlog.ts";
import { readYaml } from "./front_matter.ts";

/** Paths relative to a repository's root, or to the tracker's own directories. */
const TRACKER_FILES = [
  [".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl"],
  [".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json"],
];

/** Returns the data file of the only tracker in `directory`, or its Backlog.md directory and settings file. */
export function findTracker(directory: string): { path: string; config?: string } {
  const files = TRACKER_FILES.flatMap((candidates) =>
    candidates.flatMap((name) => findPathIgnoringCase(directory, name) ?? []).slice(0, 1)
  );
  const config = findPathIgnoringCase(directory, "backlog.config.yml");
  const configuredDirectory = config && readYaml(readSource(config), 1, (entry) => entry.readLine("backlog_directory"));
  const backlog = [
    configuredDirectory && joinPath(directory, configuredDirectory),
    findPathIgnoringCase(directory, "backlog"),
    findPathIgnoringCase(directory, ".backlog"),
  ]
    .find((path) => path && statIfPresent(path)?.isDirectory) ??
    (files.length === 0 && isBacklog(directory) && directory);
  const trackerPaths = [...files, ...backlog ? [backlog] : []];
  if (trackerPaths.length === 1) return { path: trackerPaths[0], config };
  if (trackerPaths.length > 1) {
    const importHint = concatHints(
      ...trackerPaths.flatMap((path) => [" or ", citeCommand("import", { path })]).slice(1),
    );
    throw new IstokError(
      "invalid_argument",
      `${directory} contains more than one tracker.`,
      createHint`Name one: ${importHint}.`,
    );
  }
  throw new IstokError(
    "invalid_argument",
    `Found no data of Beads, Backlog.md or Task Master in ${directory}.`,
    findPathIgnoringCase(directory, ".beads")
      ? createHint`Write Beads' database out with \`bd export -o issues.jsonl\`, then run ${
        citeCommand("import", { path: "issues.jsonl" })
      }.`
      : createHint`Name the file or directory to import; ${citeCommand("import", { help: true })} lists the formats.`,
  );
}
