// A baseline lists the findings that existed when it was written, so that only new ones fail a check.
import { isAtLeast, SEVERITIES, SeverityName } from './rule';
import { throwValidationError } from '../common/errors';
import { isObject, quote, readObject } from '../common/values';

export const BASELINE_VERSION = 1;

/** Identifies a finding without its line or message, which change with edits and releases. This is stored data. */
export interface BaselineEntry {
  readonly rule: string;
  readonly object: string;
  /** The field path within the pod template, with names instead of list indexes. */
  readonly field: string;
  readonly severity: SeverityName;
  /** For a finding in a file. */
  readonly file?: string;
  /** For a finding in a cluster. */
  readonly context?: string;
}

/** JSON with one sorted entry on each line, so that a diff shows only the entries that changed. */
export function formatBaseline(entries: readonly BaselineEntry[]): string {
  const lines = entries.map(({ file, context, object, rule, field, severity }) => `\n    ${JSON.stringify({ file, context, object, rule, field, severity })}`);
  return `{\n  "baselineVersion": ${BASELINE_VERSION},\n  "findings": [${lines.sort().join(',')}\n  ]\n}\n`;
}

/** @throws ValidationError with the path of the invalid field */
export function parseBaseline(value: unknown): BaselineEntry[] {
  const fix = 'create one with --write-baseline';
  const { baselineVersion, findings } = readObject(value);
  if (baselineVersion === undefined) throwValidationError('is not a baseline', fix, []);
  if (baselineVersion !== BASELINE_VERSION) {
    throwValidationError(`has baselineVersion ${quote(baselineVersion)}, and this release reads version ${BASELINE_VERSION}`, 'upgrade the package', ['baselineVersion']);
  }
  if (!Array.isArray(findings)) throwValidationError('has findings that are not a list', fix, ['findings']);
  const invalidIndex = findings.findIndex((entry) => {
    return !isObject(entry) || !SEVERITIES.includes(entry.severity) || [entry.rule, entry.object, entry.field].some((text) => typeof text !== 'string');
  });
  if (invalidIndex !== -1) throwValidationError('has an entry without a valid rule, object, field and severity', 'restore or delete the entry', ['findings', invalidIndex]);
  return findings;
}

/**
 * The indexes of the `findings` that `baseline` covers. An entry covers one finding of at most its severity:
 * the one in its own file or, as objects move between files, one in any other.
 */
export function matchBaseline(baseline: readonly BaselineEntry[], findings: readonly BaselineEntry[]): Set<number> {
  const matchedIndexes = new Set<number>();
  let unmatchedEntries = baseline;
  for (const requireSameFile of [true, false]) {
    const getKey = ({ rule, object, field, context, file }: BaselineEntry): string => {
      return JSON.stringify([rule, object, field, context, requireSameFile && file]);
    };
    const entriesByKey = Map.groupBy(unmatchedEntries, getKey);
    // The most severe finding takes the most severe entry, which is the last of its list.
    entriesByKey.forEach((entries) => entries.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)));
    for (const severity of SEVERITIES.toReversed()) {
      findings.forEach((finding, index) => {
        if (finding.severity !== severity || matchedIndexes.has(index)) return;
        const entries = entriesByKey.get(getKey(finding));
        if (!entries?.length || !isAtLeast(entries.at(-1)!.severity, severity)) return;
        entries.pop();
        matchedIndexes.add(index);
      });
    }
    unmatchedEntries = [...entriesByKey.values()].flat();
  }
  return matchedIndexes;
}
