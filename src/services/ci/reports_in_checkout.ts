import { isWithinDirectory } from "../../base/paths.ts";
import type { GeneratedFiles } from "../../domain/evidence/generated_files.ts";
import { formatManifestEntry } from "../../system/scan/manifest.ts";
import type { Scan } from "../../system/scan/scan.ts";

/** Adds `reports` (symlink-resolved paths) to a copy of `generatedFiles`, so that they affect no fingerprint. */
export function addReportsToGeneratedFiles(
  generatedFiles: GeneratedFiles,
  scan: Scan,
  reports: string[],
): GeneratedFiles {
  const merged = new Map(generatedFiles);
  for (const report of reports.filter((path) => isWithinDirectory(scan.root, path))) {
    const path = report.slice(scan.root.length + 1);
    const file = scan.files.get(path);
    if (file && !file.tracked) merged.set(path, formatManifestEntry(file)!);
  }
  return merged;
}
