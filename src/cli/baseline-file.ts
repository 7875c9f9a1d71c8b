import { existsSync, statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { DataFile } from './data-file';
import { formatFieldKey, LocatedFinding } from './findings';
import { catchInputError, InputError } from '../manifests/input-error';
import { replaceFiles } from '../manifests/replace-files';
import { BaselineEntry, formatBaseline, matchBaseline, parseBaseline } from '../validation/baseline';

/** Throws an InputError. */
export function readBaselineFile(path: string): BaselineEntry[] {
  const dataFile = new DataFile(path);
  return dataFile.validate(() => parseBaseline(dataFile.value));
}

/** Stores the findings that are not suppressed, and returns their entries. Throws an InputError instead of overwriting another kind of file. */
export function writeBaselineFile(path: string, findings: readonly LocatedFinding[]): BaselineEntry[] {
  const stats = existsSync(path) && statSync(path);
  if (stats && (!stats.isFile() || (stats.size > 0 && catchInputError(() => readBaselineFile(path)) instanceof InputError))) {
    throw new InputError('exists and is not a valid baseline; delete it, or give --write-baseline another path', path);
  }
  const entries = findings.filter(({ suppressed }) => !suppressed).map(toBaselineEntry);
  replaceFiles(new Map([[path, formatBaseline(entries)]]));
  return entries;
}

/** Marks the findings that `baseline` covers as suppressed. */
export function applyBaseline(baseline: readonly BaselineEntry[], findings: readonly LocatedFinding[]): LocatedFinding[] {
  const active = findings.filter(({ suppressed }) => !suppressed);
  const covered = new Set(matchBaseline(baseline, active.map(toBaselineEntry)).values().map((index) => active[index]));
  return findings.map((finding) => covered.has(finding) ? { ...finding, suppressed: 'in the baseline' } : finding);
}

function toBaselineEntry({ rule, object, severity, file, context, original }: LocatedFinding): BaselineEntry {
  const field = formatFieldKey(original);
  return { rule, object, field, severity, context, file: context === undefined ? relative('.', file).replaceAll(sep, '/') : undefined };
}
