import truncate from "cli-truncate";
import stringWidth from "string-width";

const COLUMN_SEPARATOR = "  ";
const MIN_COLUMN_WIDTH = 16;

/** Renders aligned columns within `width`. Truncates the widest columns first and omits empty columns. */
export function renderTable(headers: string[], rows: string[][], width: number): string {
  if (rows.length === 0) return "";
  const nonEmptyColumns = rows[0].map((_, column) => column).filter((column) => rows.some((row) => row[column]));
  const table = [...headers.some(Boolean) ? [headers] : [], ...rows]
    .map((row) => nonEmptyColumns.map((column) => (row[column] ?? "").replace(/\s+/g, " ")));
  const widths = nonEmptyColumns.map((_, column) =>
    table.reduce((maxWidth, row) => Math.max(maxWidth, stringWidth(row[column])), 0)
  )
    .map((columnWidth) => Math.min(columnWidth, width));
  let excess = widths.reduce((sum, columnWidth) => sum + columnWidth + COLUMN_SEPARATOR.length, 0) - width;
  for (; excess > 0 && Math.max(...widths) > MIN_COLUMN_WIDTH; excess--) widths[widths.indexOf(Math.max(...widths))]--;
  const formatCell = (cell: string, column: number): string => {
    const displayed = stringWidth(cell) > widths[column] ? truncate(cell, widths[column]) : cell;
    return displayed + " ".repeat(Math.max(0, widths[column] - stringWidth(displayed)));
  };
  return table.map((row) => row.map(formatCell).join(COLUMN_SEPARATOR).trimEnd()).join("\n");
}
