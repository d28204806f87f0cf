export const INPUT_TABLES = `
-- Local to this machine. JSON: the manifests of the ignored files and link targets, and of the enclosing repository.
ALTER TABLE validations ADD COLUMN inputs TEXT;
-- The name of the file, beside the database, that has the entries of a large manifest.
ALTER TABLE manifests ADD COLUMN file TEXT;
DROP INDEX whole_manifests;
CREATE INDEX manifests_by_checkout ON manifests (checkout);

-- Local to this machine: the paths that a command has been seen to write in consecutive runs.
CREATE TABLE write_sets (
  project_id TEXT, command TEXT, paths TEXT NOT NULL, PRIMARY KEY (project_id, command)
) STRICT;
`;
