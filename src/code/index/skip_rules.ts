import { KIB, LIMITS } from "../../base/limits.ts";
import { basename } from "../../base/paths.ts";
import { FILE_MODE, isUnreadable, type Scan, type ScannedFile } from "../../system/scan/scan.ts";
import type { SkipReason } from "./reasons.ts";

const SKIPPED_NAME_PATTERNS: [SkipReason, RegExp][] = [
  ["env_file", /^\.env(?:rc)?(?:[._-].*)?$|\.env$|^\.dev\.vars$|\.tf(?:vars|state)(?:\.json|\.backup)?$/],
  ["env_file", /^\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)$|^credentials(?:\.json)?$/],
  ["private_key", /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore)$|^id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?$/],
  ["minified", /[.-]min\.(?:[cm]?js|css)$|\.(?:[cm]?[jt]s|css)\.map$/],
  ["lock_file", /\.lockb?$|^(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$/],
  ["binary", /\.(?:png|jpe?g|gif|webp|ico|pdf|woff2?|[ot]tf|eot|zip|gz|jar|wasm|pyc|mo)$/],
];
const ANY_SKIPPED_NAME = new RegExp(SKIPPED_NAME_PATTERNS.map(([, pattern]) => pattern.source).join("|"));

const DEPENDENCY_DIRECTORY = "node_modules/";
const SNIFFED_BYTES = 8 * KIB;
const KEY_FILE = /^\s*(?:-----BEGIN [A-Z\d ]*PRIVATE KEY|PuTTY-User-Key-File-)/;
const PROSE = /\.(?:md|mdx|markdown|rst|txt|adoc)$/i;
const MIN_BUNDLE_SIZE = 2 * KIB;
const MAX_MEAN_LINE_LENGTH = 500;

/** Returns the skip reason that follows from `path` and the file's metadata, without reading the file. */
export function getSkipReason(path: string, file: ScannedFile): SkipReason | undefined {
  if (file.mode === FILE_MODE.link) return "symlink";
  const name = basename(path).toLowerCase();
  if (ANY_SKIPPED_NAME.test(name)) return SKIPPED_NAME_PATTERNS.find(([, pattern]) => pattern.test(name))![0];
  if (!file.tracked && `/${path}`.includes(`/${DEPENDENCY_DIRECTORY}`)) return "dependency";
  if (file.size > LIMITS.indexedFileBytes) return "too_large";
  return isUnreadable(file) ? "unreadable" : undefined;
}

/** Returns the paths that are indexed only because git tracks them, which a manifest does not record. */
export function listTrackedDependencies({ manifest, files }: Scan): string[] {
  return manifest.listPathsContaining(DEPENDENCY_DIRECTORY).filter((path) => files.get(path)!.tracked);
}

export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

export function isKeyFile(text: string): boolean {
  return KEY_FILE.test(text);
}

export function isProse(path: string): boolean {
  return PROSE.test(path);
}

/** Prose is exempt, since many people write a paragraph as one line. */
export function isMinified(path: string, size: number, lineCount: number): boolean {
  return size >= MIN_BUNDLE_SIZE && size > lineCount * MAX_MEAN_LINE_LENGTH && !isProse(path);
}
