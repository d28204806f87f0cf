import type { DatabaseSync } from "node:sqlite";

/** SQL, or a function for a change that SQL cannot express. */
export type MigrationStep = string | ((connection: DatabaseSync) => void);
