// Counts the lines that masking changes in the files of git repositories, and measures its speed.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { KIB, MIB } from "../../src/base/limits.ts";
import { readBlobs, readCommitTree } from "../../src/system/git/objects.ts";
import { maskFileText } from "../../src/text/masking.ts";

const MAX_FILE_BYTES = 256 * KIB;
const TEST_PATH = /test|spec|fixture|example|\.(?:md|rst|txt)$/i;

const { values: options, positionals: repositories } = parseArgs({
  options: { files: { type: "string", default: "500" }, verbose: { type: "boolean" } },
  allowPositionals: true,
});
const totals = { files: 0, lines: 0, maskedLines: 0, maskedTestLines: 0, bytes: 0, cpuMicroseconds: 0 };

for (const repository of repositories) {
  // Sorting by the hash of the path gives the same sample in every run.
  const sample = [...await readCommitTree(repository, "HEAD")]
    .map(([path, { objectId }]) => ({ path, objectId, order: createHash("sha256").update(path).digest("hex") }))
    .sort((a, b) => a.order < b.order ? -1 : 1).slice(0, Number(options.files));
  const blobs = await readBlobs(repository, sample.map(({ objectId }) => objectId));
  for (const { path, objectId } of sample) {
    const blob = blobs.get(objectId);
    if (blob && blob.length <= MAX_FILE_BYTES && !blob.includes(0)) {
      measureFile(basename(repository), path, new TextDecoder().decode(blob));
    }
  }
}
const { files, lines, maskedLines, maskedTestLines, bytes, cpuMicroseconds } = totals;
console.log(`${repositories.length} repositories, ${files} files, ${lines} lines`);
console.log(
  `${maskedLines} lines masked (${
    (maskedLines / lines * 1e6).toFixed(1)
  } per million), ${maskedTestLines} of them in tests and docs`,
);
console.log(`${(bytes / MIB / cpuMicroseconds * 1e6).toFixed(0)} MiB per CPU-second`);

function measureFile(repository: string, path: string, text: string): void {
  const startUsage = process.cpuUsage();
  const maskedText = maskFileText(path, text);
  const { user, system } = process.cpuUsage(startUsage);
  const [originalLines, resultLines] = [text.split("\n"), maskedText.split("\n")];
  totals.files++;
  totals.lines += originalLines.length;
  totals.bytes += text.length;
  totals.cpuMicroseconds += user + system;
  for (const [index, line] of originalLines.entries()) {
    if (line === resultLines[index]) continue;
    totals.maskedLines++;
    if (TEST_PATH.test(path)) totals.maskedTestLines++;
    const start = Math.max(0, resultLines[index].indexOf("[REDACTED]") - 50);
    if (options.verbose) console.log(`${repository}/${path}:${index + 1}\t${line.slice(start, start + 110).trim()}`);
  }
}
