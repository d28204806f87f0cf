import { type ExternalComment, type ExternalTask, formatSection, joinParagraphs } from "./tracker.ts";
import { normalizeName, TrackerRecord } from "./tracker_record.ts";

const MARKER = /^\s*<!--\s*(?:SECTION:)?(\w+):(BEGIN|END)\s*-->\s*$/i;
const HEADING = /^## +(\S.*)/;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;

const HEADINGS_BY_MARKER = new Map([
  ["description", "Description"],
  ["ac", "Acceptance Criteria"],
  ["dod", "Definition of Done"],
  ["plan", "Implementation Plan"],
  ["notes", "Implementation Notes"],
  ["final_summary", "Final Summary"],
  ["comments", "Comments"],
]);

const CANONICAL_HEADINGS = new Map(
  [...HEADINGS_BY_MARKER.values()].map((heading) => [normalizeName(heading), heading]),
);

type Body = Pick<ExternalTask, "description" | "acceptance_criteria" | "notes" | "comments">;

/** Maps the sections of a task's Markdown to fields. Sections with no corresponding field go into the notes. */
export function readBody(markdown: string): Body {
  const sections = parseSections(markdown);
  const consumeSection = (heading: string): string => {
    const text = sections.get(heading) ?? "";
    sections.delete(heading);
    return text;
  };
  const comments = parseComments(sections.get("Comments") ?? "");
  if (comments) consumeSection("Comments");
  return {
    description: consumeSection("Description"),
    acceptance_criteria: consumeSection("Acceptance Criteria"),
    comments: comments ?? [],
    notes: joinParagraphs(...[...sections].map(([heading, text]) => formatSection(heading, text))),
  };
}

/** A section is delimited by a pair of markers, or else starts at a heading. */
function parseSections(markdown: string): Map<string, string> {
  const lines = markdown.split("\n");
  const markers = lines.map((line) => MARKER.exec(line)?.slice(1).map((part) => part.toLowerCase()) ?? []);
  const lastEndIndexes = new Map(markers.flatMap(([name, side], index) => side === "end" ? [[name, index]] : []));
  const sections = new Map<string, string[]>();
  let [heading, openMarker, fence] = ["Description", "", ""];
  for (const [index, line] of lines.entries()) {
    const [name, side] = markers[index];
    const isOutside = !openMarker && !fence;
    const title = isOutside && HEADING.exec(line)?.[1].trim();
    if (title) heading = CANONICAL_HEADINGS.get(normalizeName(title.replace(/\(optional\)$/i, ""))) ?? title;
    else if (openMarker && name === openMarker && side === "end") openMarker = "";
    else if (isOutside && name) {
      if (side === "begin") heading = HEADINGS_BY_MARKER.get(name) ?? heading;
      if (side === "begin" && lastEndIndexes.get(name)! > index) openMarker = name;
    } else {
      const fenceDelimiter = openMarker ? undefined : FENCE.exec(line)?.[1];
      if (fenceDelimiter) fence = !fence ? fenceDelimiter : fenceDelimiter.startsWith(fence) ? "" : fence;
      (sections.get(heading) ?? sections.set(heading, []).get(heading)!).push(line);
    }
  }
  return new Map([...sections].map(([heading, lines]) => [heading, lines.join("\n").trim()]));
}

/** Each comment is `name: value` lines followed by its text, delimited by `---` or, in older files, by markers. */
function parseComments(section: string): ExternalComment[] | undefined {
  const blocks = section.split(/^<!-- COMMENT:(?:BEGIN|END) -->$/im);
  const parts = blocks.length === 1 ? section.split(/^[ \t]*---[ \t]*$/m) : blocks.flatMap((block) => {
    const [head, ...paragraphs] = block.trim().split("\n\n");
    return paragraphs.length > 0 ? [head, paragraphs.join("\n\n")] : head ? ["", head] : [];
  });
  if (parts.length % 2 === 1 && parts.pop()!.trim()) return undefined;
  const comments = [];
  for (let index = 0; index < parts.length; index += 2) {
    const fields = parts[index].split("\n").filter((line) => line.trim()).map((line) => /^(\w+):(.*)/.exec(line));
    if (fields.includes(null)) return undefined;
    const entry = new TrackerRecord(Object.fromEntries(fields.map((field) => field!.slice(1))));
    comments.push({
      author: entry.readLine("author"),
      created_at: entry.readTime("created"),
      text: parts[index + 1].trim(),
    });
  }
  return comments;
}
