import { isTestPath } from "../../../base/test_paths.ts";
import { detectLanguage } from "../../languages/catalog.ts";

/** `sample` is non-product code, such as examples. `foreign` is vendored or generated, so rarely edited. */
export type FileKind = "source" | "test" | "docs" | "sample" | "foreign" | "data";

const UNPARSED_CODE =
  /\.(swift|scala|dart|exs?|erl|hs|ml|clj[cs]?|lua|zig|nim|jl|r|pl|pm|mm?|astro|sh|bash|ps1|groovy|fs|sol|cu|pyx|elm|tf|s?css|sass|less)$/i;
const DOCS = /\.(mdx?|markdown|rst|adoc|txt|org)$|(^|\/)(readme|contributing)$/i;
const SAMPLE = /(^|\/)(docs?|examples?|samples?|demos?|benchmarks?|benches|playground|fixtures)\/|\.d\.ts$/i;
const FOREIGN = /(^|\/)(_?vendor(ed)?|third[_-]?party|node_modules|dist|generated)\/|[._](pb|pb2|gen|generated)\.\w+$/i;
const RELEASE_NOTES = /(^|\/)(change(log|s)|history|news|releases?|release[_-]notes|whats[_-]?new)[./]/i;
const PYTHON_OR_GO = /\.(py|go)$/;

export function classifyFile(path: string): FileKind {
  if (FOREIGN.test(path)) return "foreign";
  if (isTest(path)) return "test";
  // Release notes match every task but are relevant to none.
  if (DOCS.test(path)) return RELEASE_NOTES.test(path) ? "data" : "docs";
  if (!detectLanguage(path) && !UNPARSED_CODE.test(path)) return "data";
  return SAMPLE.test(path) ? "sample" : "source";
}

/** Python and Go tests are identified by file name, and a package called `test` is often product code. */
function isTest(path: string): boolean {
  return path.startsWith("testing/") || isTestPath(PYTHON_OR_GO.test(path) ? path.replace("/test/", "/") : path);
}

/** Returns the non-source file kinds that `title` requests. */
export function parseRequestedKinds(title: string): FileKind[] {
  const kinds: FileKind[] = [];
  if (/\b(tests?|testing|flaky|coverage)\b/i.test(title)) kinds.push("test");
  if (/\b(docs?|document(ation)?|readme|guide|tutorial|contributing)\b/i.test(title)) kinds.push("docs");
  if (/\b(changelog|release notes|ci|workflow|dockerfile|makefile|ya?ml|toml|html)\b/i.test(title)) {
    kinds.push("data");
  }
  return kinds;
}

/** "Add a test for …", "docs: …" or "Flaky test in …", but not "Crash when a test is skipped". */
const TARGET_PHRASE =
  /^\W*(?:(?:add|write|update|improve|extend|fix|remove|delete|rewrite|clarify|correct)\b.{0,60}|(?:flaky|failing|missing) .*|(?:document|tests? for)\b|[\w ()-]{2,20}[:\]])/i;

const FORMAT_NAME = /\b(ya?ml|toml|html)\b/gi;

/** Like `parseRequestedKinds`, but a bug report that merely mentions tests, docs or a format does not ask to change them. */
export function parseTargetKinds(title: string): FileKind[] {
  const targetKinds = parseRequestedKinds(TARGET_PHRASE.exec(title)?.[0] ?? "");
  return parseRequestedKinds(title.replace(FORMAT_NAME, "")).filter((kind) =>
    kind === "data" || targetKinds.includes(kind)
  );
}
