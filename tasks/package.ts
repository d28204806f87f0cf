/** Packs the binary from `deno task compile`, with its licenses and checksum, into `dist/release`. */
import { join } from "node:path";
import { packRelease } from "./release/archive.ts";
import { buildThirdPartyNotices } from "./release/notices.ts";
import { getBinaryPath, parseTargetFlag } from "./release/target.ts";
import { DIST } from "./support/project.ts";

const target = parseTargetFlag();
const archive = await packRelease(getBinaryPath(target), await buildThirdPartyNotices(), target, join(DIST, "release"));
console.log(`Packed ${archive}`);
