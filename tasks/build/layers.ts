/** The two archives inside `dist/istok`. Each contains one content-addressed directory and is unpacked only once. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { statIfPresent } from "../../src/system/fs/files.ts";
import { STAGED_DIRECTORIES } from "../../src/system/runtime.ts";
import { computeSha256, copyFile, listFiles, packArchive, removePath } from "../support/files.ts";
import { DIST } from "../support/project.ts";
import { STAGING_DIRECTORY } from "./stage.ts";

export interface Layer {
  name: string;
  archive: Uint8Array;
}

const ARCHIVES = join(DIST, "layers");

/** Creates the layer with Deno and the grammars, which is large and rarely changes. */
export function createRuntimeLayer(): Promise<Layer> {
  const digest = computeSha256(Deno.version.deno, Deno.build.target, hashStagedDirectory(STAGED_DIRECTORIES.packages));
  return createLayer("runtime", digest, (directory) => {
    copyFile(Deno.execPath(), join(directory, "deno"));
    copyStaged(STAGED_DIRECTORIES.packages, directory);
  });
}

/** Creates the layer with the bundles and a symlink to the grammars, so that it unpacks to the staged layout. */
export function createAppLayer(runtime: Layer): Promise<Layer> {
  const parts = [STAGED_DIRECTORIES.app, STAGED_DIRECTORIES.ui].filter((part) =>
    statIfPresent(join(STAGING_DIRECTORY, part))
  );
  return createLayer("build", computeSha256(runtime.name, ...parts.map(hashStagedDirectory)), (directory) => {
    for (const part of parts) copyStaged(part, directory);
    Deno.symlinkSync(`../${runtime.name}/${STAGED_DIRECTORIES.packages}`, join(directory, STAGED_DIRECTORIES.packages));
  });
}

/** Compression takes seconds, so the latest archive of each `kind` is cached for the next build. */
async function createLayer(kind: string, digest: string, populate: (directory: string) => void): Promise<Layer> {
  const name = `${kind}-${digest.slice(0, 16)}`;
  const cacheDirectory = join(ARCHIVES, kind);
  const archive = join(cacheDirectory, `${name}.tar.gz`);
  if (!statIfPresent(archive)) {
    removePath(cacheDirectory);
    populate(join(cacheDirectory, name));
    await packArchive(join(cacheDirectory, name), archive);
  }
  return { name, archive: Deno.readFileSync(archive) };
}

function copyStaged(part: string, directory: string): void {
  cpSync(join(STAGING_DIRECTORY, part), join(directory, part), { recursive: true });
}

function hashStagedDirectory(part: string): string {
  const directory = join(STAGING_DIRECTORY, part);
  return computeSha256(...listFiles(directory).flatMap((file) => [file, Deno.readFileSync(join(directory, file))]));
}
