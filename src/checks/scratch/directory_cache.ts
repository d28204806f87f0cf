import { listDirectory } from "../../system/fs/files.ts";
import { readFileStat } from "../../system/scan/stat_reader.ts";
import type { StatSignature } from "../../system/scan/stat_signature.ts";

/** Lists a directory again only if its stat signature has changed, since a verification syncs the same tree often. */
export class DirectoryCache {
  readonly #listings = new Map<string, { signature: StatSignature; names: string[] }>();

  listNames(directory: string): readonly string[] {
    const { statSignature: signature, isRacy } = readFileStat(directory);
    const cached = this.#listings.get(directory);
    if (cached?.signature === signature) return cached.names;
    const names = listDirectory(directory);
    if (isRacy) this.#listings.delete(directory);
    else this.#listings.set(directory, { signature, names });
    return names;
  }
}
