import { IstokError } from "../base/errors.ts";
import type { Database } from "./database.ts";

/** "ISTK", stored in SQLite's application_id header field, which identifies the program that owns a file. */
export const APPLICATION_ID = 0x4953544b;

/** The number of migrations. It is a constant so that opening an up-to-date database imports none of them. */
export const FORMAT_VERSION = 2;

/** Returns the format version of `database`. Throws if it is greater than `supported`. */
export function requireSupportedVersion(database: Database, supported: number = FORMAT_VERSION): number {
  const version = database.value<number>("PRAGMA user_version")!;
  if (version <= supported) return version;
  throw new IstokError(
    "incompatible_database",
    `Cannot use ${database.path}: it has format ${version}, and this Istok reads up to ${supported}. It was left untouched.`,
    "Upgrade Istok, check with `istok version`, and restart any agent or service that still runs the old one.",
    { database: database.path, version, supported },
  );
}
