import { join } from "node:path";
import { computeSha256, copyFile, packArchive } from "../support/files.ts";
import { ROOT } from "../support/project.ts";

/** Writes `istok-<target>.tar.gz` and its `.sha256`, which `install.sh` downloads, into `outputDirectory`. */
export async function packRelease(
  binary: string,
  notices: string,
  target: string,
  outputDirectory: string,
): Promise<string> {
  const name = `istok-${target}`;
  const contentDirectory = join(outputDirectory, name);
  const archive = `${contentDirectory}.tar.gz`;
  copyFile(binary, join(contentDirectory, "istok"));
  copyFile(join(ROOT, "LICENSE"), join(contentDirectory, "LICENSE"));
  Deno.writeTextFileSync(join(contentDirectory, "THIRD_PARTY_NOTICES.txt"), notices);
  await packArchive(contentDirectory, archive);
  Deno.writeTextFileSync(`${archive}.sha256`, `${computeSha256(Deno.readFileSync(archive))}  ${name}.tar.gz\n`);
  return archive;
}
