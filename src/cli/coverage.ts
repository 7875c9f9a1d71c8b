// What a run read and what it left out, as every report of `check` and `inventory` states it.
import { formatCount, formatJsonArray } from './output';
import { escapeControlCharacters } from '../common/escape';
import { InputError } from '../manifests/input-error';
import { SkippedInput } from '../manifests/skipped';

export interface Coverage {
  readonly objects: number;
  /** Pod templates. The pods of one owner count as one. */
  readonly workloads?: number;
  readonly skipped?: readonly SkippedInput[];
  readonly errors: readonly InputError[];
}

const CONTEXT_PREFIX = '<context ';

/** The `file` of a cluster's findings and errors. */
export function formatContextName(context: string): string {
  return `${CONTEXT_PREFIX}${context}>`;
}

/** The skipped inputs, grouped by reason. */
export function* formatSkippedText(skipped: readonly SkippedInput[]): Generator<string> {
  for (const [reason, inputs] of Map.groupBy(skipped, (input) => input.reason)) {
    yield `skipped: ${escapeControlCharacters(reason)}\n`;
    for (const { file, line, object } of inputs) yield `  ${escapeControlCharacters(`${file}${line ? `:${line}` : ''}${object ? `: ${object}` : ''}`)}\n`;
    yield '\n';
  }
}

/** The end of a summary line. Empty if the whole input was read. */
export function formatOmissionCounts({ skipped = [], errors }: Coverage): string {
  const noun = errors.every(({ file }) => !file.startsWith(CONTEXT_PREFIX)) ? 'file' : 'input';
  return (skipped.length > 0 ? `; ${skipped.length} skipped` : '') + (errors.length > 0 ? `; ${formatCount(errors.length, noun)} could not be read` : '');
}

/** The last keys of a JSON report. */
export function* formatCoverageJson({ objects, workloads, skipped = [], errors }: Coverage): Generator<string> {
  yield '"errors":';
  yield* formatJsonArray(errors, ({ message, file, line, column }) => ({ message, file, line, column }));
  yield ',"skipped":';
  yield* formatJsonArray(skipped, ({ file, reason, object }) => ({ file, reason, object }));
  yield `,"checked":${JSON.stringify({ workloads, objects })}`;
}
