import { printError } from './output';
import { EditWarning } from '../blueprint/file-synthesis';
import { formatProblem } from '../common/errors';
import { escapeControlCharacters } from '../common/escape';
import { formatLocation } from '../manifests/input-error';

/** Prints each distinct warning once, followed by the other objects that have it. */
export function printEditWarnings(warnings: readonly EditWarning[]): void {
  for (const [text, [first, ...others]] of Map.groupBy(warnings, formatProblem)) {
    const lines = [
      `${formatLocation(first)}: warning: ${first.object}: ${text}`,
      ...others.map((other) => `  the same warning at ${formatLocation(other)}: ${other.object}`),
    ];
    printError(lines.map(escapeControlCharacters).join('\n'));
  }
}
