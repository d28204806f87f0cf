import { copyDatabase } from "./backup.ts";
import type { Database } from "./database.ts";
import { APPLICATION_ID, requireSupportedVersion } from "./format.ts";
import { CONTEXT_TABLES } from "./schema/context.ts";
import { FORMAT_2_STEPS } from "./schema/format_2/index.ts";
import type { MigrationStep } from "./schema/format_2/migration_step.ts";
import { HOOK_TABLES } from "./schema/hooks.ts";
import { KNOWLEDGE_TABLES } from "./schema/knowledge.ts";
import { PROJECT_TABLES } from "./schema/projects.ts";
import { RUN_TABLES } from "./schema/runs.ts";
import { TASK_TABLES } from "./schema/tasks.ts";

type Migration = readonly MigrationStep[];

/** Migration N upgrades format N - 1 to N. A released migration never changes; FORMAT_VERSION is their count. */
export const MIGRATIONS: readonly Migration[] = [
  [PROJECT_TABLES, TASK_TABLES, RUN_TABLES, CONTEXT_TABLES, KNOWLEDGE_TABLES, HOOK_TABLES],
  FORMAT_2_STEPS,
];

/** Applies the pending migrations in one transaction, so that a crash leaves the old format intact. */
export function applyMigrations(database: Database, migrations: readonly Migration[] = MIGRATIONS): void {
  database.write(() => {
    const version = requireSupportedVersion(database, migrations.length);
    if (version === migrations.length) return;
    if (version > 0) copyDatabase(database, `${database.path}.format-${version}.backup`);
    for (const step of migrations.slice(version).flat()) {
      if (typeof step === "string") database.exec(step);
      else step(database.connection);
    }
    database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${migrations.length}`);
  });
}
