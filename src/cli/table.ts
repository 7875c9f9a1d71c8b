import { escapeControlCharacters } from '../common/escape';

/** A longer cell overflows its column instead of widening every row. */
const MAX_COLUMN_WIDTH = 80;

/** The lines of a table with aligned columns. Control characters in a cell are escaped. */
export function* formatTableLines(header: readonly string[], rows: readonly (readonly string[])[]): Generator<string> {
  const lines = [header, ...rows].map((cells) => cells.map(escapeControlCharacters));
  const widths = header.map((_, column) => lines.reduce((width, cells) => Math.max(width, Math.min(cells[column].length, MAX_COLUMN_WIDTH)), 0));
  for (const cells of lines) yield `${cells.map((cell, column) => cell.padEnd(widths[column])).join('  ').trimEnd()}\n`;
}
