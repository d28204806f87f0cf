import { getBareRepositoryPath } from "../../../system/git/worktrees.ts";
import type { MigrationStep } from "./migration_step.ts";

export const BARE_REPOSITORY_STEPS: MigrationStep[] = [
  // Local to this machine: identifies the project after the worktree at its root has been removed.
  "ALTER TABLE projects ADD COLUMN bare_path TEXT;",
  (connection) => {
    const update = connection.prepare("UPDATE projects SET bare_path = ? WHERE id = ?");
    for (const { id, root } of connection.prepare("SELECT id, root FROM projects WHERE root IS NOT NULL").all()) {
      update.run(getBareRepositoryPath(String(root)), id);
    }
  },
];
