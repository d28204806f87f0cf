import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { GRAMMAR_FILES } from "../../src/code/languages/catalog.ts";
import { readTextIfPresent } from "../../src/system/fs/files.ts";
import { getPackageFileUrl } from "../../src/system/runtime.ts";
import { FONT_FILES } from "../build/fonts.ts";
import { bundleEntryPoints } from "../build/stage.ts";
import { listFiles, removePath } from "../support/files.ts";
import { ROOT } from "../support/project.ts";

/** Returns the licenses of Deno and of each npm package that has code, a grammar or a font in the executable. */
export async function buildThirdPartyNotices(): Promise<string> {
  const files = [
    ...await listBundledSources(),
    ...[...GRAMMAR_FILES, ...FONT_FILES].map((file) => fileURLToPath(getPackageFileUrl(file))),
  ];
  const directories = new Set(files.map(getPackageDirectory).filter((directory) => directory !== undefined));
  return ["Istok contains the software below.", buildDenoNotice(), ...[...directories].sort().map(readPackageNotice)]
    .join(`\n\n${"-".repeat(80)}\n`) + "\n";
}

/** Reads the source paths from the comments of an unminified bundle. Most lock file packages are not bundled. */
async function listBundledSources(): Promise<string[]> {
  const directory = Deno.realPathSync(Deno.makeTempDirSync());
  try {
    await bundleEntryPoints(directory);
    return listFiles(directory).flatMap((file) => {
      const comments = Deno.readTextFileSync(join(directory, file)).matchAll(/^\/\/ (.*\/npm\/.*\.[cm]?js(?:on)?)$/gm);
      return [...comments].map(([, source]) => resolve(ROOT, source));
    });
  } finally {
    removePath(directory);
  }
}

/** Deno's cache stores a package in `npm/<registry>/<name>/<version>`. */
function getPackageDirectory(file: string): string | undefined {
  return file.match(/^.*?\/npm\/[^/]+\/(?:@[^/]+\/)?[^/]+\/\d[^/]*/)?.[0];
}

function readPackageNotice(directory: string): string {
  const { name, version, license } = JSON.parse(Deno.readTextFileSync(join(directory, "package.json")));
  const texts = [...Deno.readDirSync(directory)].filter((entry) => /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => readTextIfPresent(join(directory, entry.name))?.trim());
  if (!license && texts.length === 0) throw new Error(`${name} ${version} states no licence, so it cannot be shipped.`);
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}

function buildDenoNotice(): string {
  const projectLicense = Deno.readTextFileSync(join(ROOT, "LICENSE"));
  return [
    `Deno ${Deno.version.deno} (MIT)`,
    "Copyright 2018-2026 the Deno authors",
    projectLicense.slice(projectLicense.indexOf("Permission is hereby granted")).trim(),
    "Deno includes V8 (BSD-3-Clause), SQLite (public domain) and Rust libraries under their own terms. See\n" +
    `https://github.com/denoland/deno/tree/v${Deno.version.deno}`,
  ].join("\n\n");
}
