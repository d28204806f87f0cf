import { UsageError } from "../../base/errors.ts";
import { citeArgument, citeCommand, createHint } from "../../base/hints.ts";
import { isSameName, listAllProjects, type Project } from "../../domain/project/projects.ts";
import type { ProjectCheckout } from "../../domain/project/resolve_checkout.ts";
import { getNextTaskNumber } from "../../domain/task/editing.ts";
import type { ImportContent } from "../../importers/detect_format.ts";
import { withRollback } from "../../store/savepoint.ts";
import type { Tx } from "../../store/store.ts";
import type { Bundle } from "../../sync/bundle/format.ts";
import { type ImportReport, incrementCount } from "../../sync/input/report.ts";
import { resolveSymlinks } from "../../system/fs/files.ts";
import { hasCommit } from "../../system/git/commits.ts";
import { registerCheckoutSecrets } from "../../system/secrets/sources.ts";
import { maskDocument } from "../../text/document_masking.ts";
import { writeInBulk } from "../runtime/bulk_write.ts";
import type { ServiceContext } from "../runtime/service_context.ts";

/** Imports `content` in one transaction, which is rolled back if `dryRun`. A tracker requires `targetProject`. */
export async function importContent(
  context: ServiceContext,
  content: ImportContent,
  targetProject: Project | undefined,
  dryRun: boolean,
  callerCheckout?: ProjectCheckout,
): Promise<ImportReport> {
  const runTransaction = (callback: (tx: Tx) => ImportReport): Promise<ImportReport> =>
    writeInBulk(context, (tx) => dryRun ? withRollback(tx, callback) : callback(tx));
  registerCheckoutSecrets(...(await context.read(listAllProjects)).map(({ root }) => root));
  if (content.kind === "tracker") {
    const { importTracker } = await import("../../importers/write.ts");
    return runTransaction((tx) => importTracker(tx, targetProject!, maskDocument(content.tracker)));
  }
  const { withErrorLocation } = await import("../../sync/input/json.ts");
  const { source, document } = content;
  if (content.kind === "evidence") {
    const { readEvidenceFile } = await import("../../reports/evidence_file.ts");
    const { attachEvidence, findCheckoutsByFingerprint } = await import("../ci/attach.ts");
    const file = withErrorLocation(source, () => maskDocument(readEvidenceFile(document)));
    const checkouts = await findCheckoutsByFingerprint(
      context,
      file.fingerprint,
      resolveSymlinks(source.path),
      targetProject?.id,
    );
    return runTransaction((tx) => attachEvidence(tx, file, checkouts, targetProject?.id));
  }
  const { readBundle } = await import("../../sync/bundle/format.ts");
  const { importBundle } = await import("../../sync/bundle/import.ts");
  const { findMissingFiles, writeFiles } = await import("../../sync/bundle/files.ts");
  const bundle = withErrorLocation(source, () => maskDocument(readBundle(document)));
  if (targetProject && bundle.projects.length !== 1) {
    throw new UsageError(
      createHint`${citeArgument("project")} needs a bundle of one project.`,
      createHint`Run ${citeCommand("import")} again without it.`,
    );
  }
  const sameRepository = callerCheckout && await isSameRepository(context, bundle, callerCheckout)
    ? callerCheckout.project
    : undefined;
  return runTransaction((tx) =>
    withErrorLocation(source, () => {
      const report = importBundle(tx, bundle, { explicit: targetProject, sameRepository });
      const files = findMissingFiles(bundle, context.paths);
      if (!dryRun) writeFiles(files);
      incrementCount(report.added, "files", files.length);
      return report;
    })
  );
}

/** Whether the bundle's only project was registered in a clone of the caller's repository. */
async function isSameRepository(
  context: ServiceContext,
  { projects }: Bundle,
  { project, checkout }: ProjectCheckout,
): Promise<boolean> {
  const [incoming] = projects;
  if (projects.length !== 1 || incoming.deleted_at) return false;
  if (incoming.known_commit && await hasCommit(checkout, incoming.known_commit)) return true;
  // The commit may never have been pushed. A project without tasks has nothing that a wrong match could mix in.
  return isSameName(incoming.name, project.name) && await context.read((tx) => getNextTaskNumber(tx, project.id) === 1);
}
