import { UsageError } from "../../base/errors.ts";
import { createGlobMatcher } from "../../base/globs.ts";
import { citeArgument, createHint } from "../../base/hints.ts";
import type { CheckoutIndex } from "../../code/index/location.ts";
import { LANGUAGES } from "../../code/languages/catalog.ts";
import { resolvePathInCheckout } from "./checkout_path.ts";

/** Maps language names to extensions, for names that are not an extension or that have several. */
const EXTENSIONS = new Map(Object.entries({
  ...Object.fromEntries(Object.entries(LANGUAGES).map(([name, { extensions }]) => [name, extensions])),
  "typescript": [...LANGUAGES.typescript.extensions, "tsx"],
  "c": ["c", "h"],
  "c++": LANGUAGES.cpp.extensions,
  "c#": LANGUAGES.csharp.extensions,
  "golang": ["go"],
  "markdown": ["md", "mdx", "markdown"],
  "shell": ["sh", "bash", "zsh"],
  "text": ["txt"],
  "yaml": ["yaml", "yml"],
}));
const KNOWN_EXTENSIONS = new Set([...EXTENSIONS.values()].flat());

/** Returns a predicate for indexed paths under one of `paths` and in one of `languages`. Undefined matches all. */
export async function buildPathFilter(
  directory: string,
  index: CheckoutIndex,
  paths: string[] | undefined,
  languages: string[] | undefined,
): Promise<(path: string) => boolean> {
  const files = [...index.files.keys()];
  const extensions = languages && new Set(languages.flatMap((name) => resolveExtensions(name, files)));
  const filesPerPath = await Promise.all(
    (paths ?? []).map((requestedPath) => findFilesUnder(directory, index.root, requestedPath, files)),
  );
  const matchingFiles = paths && new Set(filesPerPath.flat());
  return (path) => (matchingFiles?.has(path) ?? true) && (extensions?.has(getExtension(path)) ?? true);
}

async function findFilesUnder(
  directory: string,
  checkout: string,
  requestedPath: string,
  files: string[],
): Promise<string[]> {
  const path = await resolvePathInCheckout(directory, checkout, requestedPath);
  const containedFiles = files.filter((file) => !path || `${file}/`.startsWith(`${path}/`));
  if (containedFiles.length > 0) return containedFiles;
  const globMatches = files.filter(createGlobMatcher([path]));
  return globMatches.length > 0 ? globMatches : files.filter(createGlobMatcher([requestedPath]));
}

function resolveExtensions(language: string, files: string[]): string[] {
  const name = language.toLowerCase().replace(/^\./, "");
  const languageExtensions = EXTENSIONS.get(name);
  if (languageExtensions) return languageExtensions;
  if (KNOWN_EXTENSIONS.has(name) || files.some((file) => getExtension(file) === name)) return [name];
  throw new UsageError(
    `"${language}" is neither a language nor the extension of an indexed file.`,
    createHint`Give ${citeArgument("language")} an extension, or one of: ${[...EXTENSIONS.keys()].join(", ")}.`,
    { field: "language" },
  );
}

/** Returns the lowercase extension of `path`, or its base name if it has none, such as `Dockerfile`. */
function getExtension(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("."), path.lastIndexOf("/")) + 1).toLowerCase();
}
