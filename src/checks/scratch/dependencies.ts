import { listDirectory, lstatIfPresent } from "../../system/fs/files.ts";
import { computeStatSignature } from "../../system/scan/stat_signature.ts";
import { hasCacheName, isPathBearingFile, readInstallTime } from "./file_kinds.ts";
import { ensureDirectory, FileWriter } from "./file_writer.ts";
import { Redirection } from "./redirection.ts";

/** The hidden directories of node_modules that hold installed packages. The others belong to tools that write there. */
const PACKAGE_STORE = /^\.(?:pnpm|store|bun|deno)$/;

export type FileVisitor = (source: string, name: string, info: Deno.FileInfo) => void;

/**
 * Mirrors a dependency directory, such as node_modules or a virtualenv. Every directory is real, so that creating,
 * replacing or deleting a file never reaches `source`, and module resolution stays in the scratch checkout.
 * A file is a hard link only if it is as its package manager installed it. One that any tool has written since, and so
 * may write again, is a copy.
 */
export function mirrorDependencies(
  writer: FileWriter,
  source: string,
  destination: string,
  visit: FileVisitor,
  allowsLinks: boolean = true,
): void {
  const mirrorDirectory = (source: string, destination: string, installTime: number, isTopLevel: boolean): void => {
    ensureDirectory(destination);
    const isCache = (name: string): boolean => isTopLevel && name.startsWith(".") && hasCacheName(name);
    const names = new Set(listDirectory(source).filter((name) => name !== ".git" && !isCache(name)));
    // TypeScript's incremental state describes build outputs, which a scratch checkout may not have.
    if (isTopLevel) names.delete(".tmp");
    for (const name of listDirectory(destination)) {
      if (!names.has(name) && !isCache(name) && name !== "__pycache__") writer.remove(`${destination}/${name}`);
    }
    for (const name of names) {
      const [from, to] = [`${source}/${name}`, `${destination}/${name}`];
      const info = lstatIfPresent(from);
      const entryInstallTime = isTopLevel && name.startsWith(".") && !PACKAGE_STORE.test(name) ? 0 : installTime;
      if (info?.isDirectory) mirrorDirectory(from, to, entryInstallTime, name === "node_modules");
      else if (info?.isSymlink) writer.writeLink(to, Deno.readLinkSync(from), from);
      else if (info?.isFile) {
        visit(from, name, info);
        // Python replaces bytecode by renaming, so it is safe to link at any age.
        const isInstalled = info.mtime!.getTime() <= entryInstallTime || name.endsWith(".pyc");
        if (!allowsLinks || !isInstalled || isPathBearingFile(from) || !tryLinkFile(writer, from, to, info)) {
          copyFileIfChanged(writer, from, to, info);
        }
      }
    }
  };
  mirrorDirectory(source, destination, readInstallTime(source), true);
}

/**
 * Copies the dependency directories `paths` from the checkout `sourceRoot` to the checkout `destinationRoot`, with
 * every path that leads to the first redirected. It makes no hard link, since an agent may edit a package in place.
 */
export function copyDependencies(sourceRoot: string, destinationRoot: string, paths: string[]): void {
  const redirection = new Redirection(destinationRoot);
  redirection.add(sourceRoot, destinationRoot);
  // Its records are never saved.
  const writer = new FileWriter(`${destinationRoot}.json`, redirection);
  for (const path of paths) {
    mirrorDependencies(writer, `${sourceRoot}/${path}`, `${destinationRoot}/${path}`, () => {}, false);
  }
}

/** Keeps the mtime, by which build tools and Python's bytecode judge the file. */
export function copyFileIfChanged(writer: FileWriter, source: string, destination: string, info: Deno.FileInfo): void {
  const contentId = String(computeStatSignature(info));
  if (writer.isCurrent(destination, contentId)) return;
  try {
    writer.writeFile(destination, source, info.mode!, info.mtime!, contentId);
  } catch (error) {
    // The user's commands cannot read such a file either.
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
  }
}

/** Returns false if the file system cannot link `source`, as across devices. */
function tryLinkFile(writer: FileWriter, source: string, destination: string, info: Deno.FileInfo): boolean {
  const existing = lstatIfPresent(destination);
  if (existing?.ino === info.ino && existing.dev === info.dev) return true;
  if (info.dev !== writer.device) return false;
  if (existing) writer.remove(destination);
  try {
    Deno.linkSync(source, destination);
    return true;
  } catch {
    return false;
  }
}
