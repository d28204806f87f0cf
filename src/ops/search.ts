import { citeArgument, createHint } from "../base/hints.ts";
import { KIB } from "../base/limits.ts";
import type { SearchResults } from "../code/ranking/snippets/results.ts";
import { formatList, getByteLength, pluralize, truncateToLine } from "../text/format.ts";
import { joinLines, joinParagraphs } from "../views/layout.ts";
import { formatSnippetLocation, renderSnippets } from "../views/snippets.ts";
import type { Style } from "../views/style.ts";
import { PAGE } from "./fields/common.ts";
import { globField, integerField, lineField, listField, makeRequired, textField } from "./framework/fields.ts";
import { defineOperation } from "./framework/operation.ts";

const DEFAULT_LIMIT = 10;
/** Leaves enough of an MCP response to list the results that do not fit. */
const MAX_CODE_BYTES = 8 * KIB;

export default defineOperation({
  summary: "Search the code, comments, docs and configuration",
  details: "Words match in any form and inside identifiers. Definitions, exact identifiers and text in double " +
    "quotes come first. The index is brought up to date before every search.",
  examples: [
    'istok search "retry failed uploads"',
    "istok search parseConfig --path src --language typescript",
    `istok search '"connection refused"'`,
  ],
  effect: "read",
  core: {
    description: "Search code and docs. Returns numbered source, best first.",
    arguments: {
      query: 'Words, identifiers or "exact text"',
      limit: "Max rows",
      path: "Paths or globs",
      dir: "Worktree path",
    },
  },
  input: {
    query: makeRequired(textField("Words, identifiers or quoted text", { positional: "QUERY" })),
    limit: integerField(`Maximum results; default ${DEFAULT_LIMIT}`, { max: 1000 }),
    offset: PAGE.offset,
    path: listField(globField("Only this file, directory or glob", { aliases: ["paths"] })),
    language: listField(lineField("Only this language or extension, such as go or md", { aliases: ["languages"] })),
  },
  async run({ query, limit = DEFAULT_LIMIT, offset = 0, path, language }, context): Promise<SearchResults> {
    const [{ searchCheckout }, scope] = await Promise.all([
      import("../services/code/search.ts"),
      context.resolveQueryScope(),
    ]);
    return searchCheckout(context, scope, { query, limit, offset, paths: path, languages: language });
  },
  view(searchResults, style, { path, language }): string {
    return joinParagraphs(
      searchResults.results.length + searchResults.other_files.length > 0
        ? renderSearchResults(searchResults, style)
        : style.hint(`Nothing matches. Try other words${path || language ? ", or fewer filters" : ""}.`),
      searchResults.unread_files > 0 &&
        style.hint(
          createHint`${
            pluralize(searchResults.unread_files, "more file")
          } may have it inside a word or as punctuation: narrow the search with ${citeArgument("path")}.`,
        ),
    );
  },
});

function renderSearchResults({ results, other_files }: SearchResults, style: Style): string {
  let remainingBytes = style.reader === "model" ? MAX_CODE_BYTES : Infinity;
  const displayed = results.filter((result) =>
    (remainingBytes -= getByteLength(renderSnippets([result], style)) + 2) >= 0
  );
  const omittedLocations = results.slice(displayed.length).map(formatSnippetLocation);
  return joinParagraphs(
    renderSnippets(displayed, style),
    joinLines(
      omittedLocations.length > 0 &&
        `Omitted for size; read them in the files: ${style.truncate(formatList(omittedLocations, 20), KIB)}`,
      other_files.length > 0 &&
        style.colorize("quiet", `Also matching: ${truncateToLine(other_files.join(", "), 600)}`),
    ),
  );
}
