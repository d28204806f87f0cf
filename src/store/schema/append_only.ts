/** Returns the SQL for triggers that abort every UPDATE and DELETE on `table`. */
export function buildAppendOnlyTriggers(table: string): string {
  const abortStatement = `BEGIN SELECT RAISE(ABORT, '${table} are never rewritten'); END;`;
  return `CREATE TRIGGER ${table}_stay BEFORE UPDATE ON ${table} ${abortStatement}
CREATE TRIGGER ${table}_remain BEFORE DELETE ON ${table} ${abortStatement}`;
}
