import type { Values } from "../rows/shared_table.ts";
import { isJsonEqual } from "../rows/table.ts";
import { type Change, hashToChangeId } from "./change.ts";
import type { Register, RowLog } from "./row_log.ts";

/** A value that lost a merge. It stays a conflict until a later change writes its register. */
export interface RowConflict {
  /** The same on every machine. */
  id: string;
  register: Register;
  /** The register's values in effect. */
  values: Values;
  /** The edit that puts the other values into effect. */
  otherValues: Values;
  /** The change that has the other values, or that displaced them. */
  change: Change;
}

export function listRowConflicts(rowLog: RowLog): RowConflict[] {
  if (rowLog.changes.length < 2 || rowLog.table.declaration.appendOnly) return [];
  const conflicts = [...listConcurrentWrites(rowLog), ...listDisplacements(rowLog)];
  // Several machines may have written the same losing value, or made the same repair.
  return conflicts
    .filter((conflict, index) =>
      conflicts.findIndex(({ otherValues }) => isJsonEqual(otherValues, conflict.otherValues)) === index
    )
    .map((conflict) => {
      const { register: { field, key }, change } = conflict;
      return { ...conflict, id: hashToChangeId(`${change.row} ${change.id} ${field} ${key}`).slice(8) };
    });
}

function listConcurrentWrites(rowLog: RowLog): Omit<RowConflict, "id">[] {
  return rowLog.listRegisters().flatMap((register) => {
    const [winner, ...losers] = rowLog.listLiveWrites(register);
    if (losers.length === 0) return [];
    const { field, rule: { isConflict = (a, b) => !isJsonEqual(a[field], b[field]) } } = register;
    const values = rowLog.getRegisterValues(register, winner);
    return losers.map((change) => ({
      register,
      values,
      otherValues: rowLog.getRegisterValues(register, change),
      change,
    }))
      .filter(({ otherValues }) => isConflict(values, otherValues));
  });
}

function listDisplacements(rowLog: RowLog): Omit<RowConflict, "id">[] {
  const { rules } = rowLog.table;
  return rowLog.changes.filter(({ displaced }) => displaced).flatMap((change) => {
    const isLive = [...rules].every(([field, rule]) =>
      !(field in change.values) || rule.type === "counter" || rowLog.listLiveWrites({ field, rule }).includes(change)
    );
    if (!isLive) return [];
    const { field, values: displacedValues } = change.displaced!;
    const register = { field, rule: rules.get(field)! };
    const merged = rowLog.computeValues();
    const values = Object.fromEntries([field, ...register.rule.with ?? []].map((name) => [name, merged[name]]));
    const otherValues = register.rule.type === "set"
      ? { [field]: [...new Set([merged[field], displacedValues[field] ?? []].flat())] }
      : displacedValues;
    return isJsonEqual(values[field], otherValues[field]) ? [] : [{ register, values, otherValues, change }];
  });
}
