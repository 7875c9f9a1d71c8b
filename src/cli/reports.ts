// The text and JSON reports of `check`.
import { Coverage, formatCoverageJson, formatOmissionCounts, formatSkippedText } from './coverage';
import { LocatedFinding } from './findings';
import { Colorize, createColorizer, formatCount, formatJsonArray } from './output';
import { UnusedSuppression } from './unused-suppressions';
import { escapeControlCharacters } from '../common/escape';
import { formatLocation } from '../manifests/input-error';
import { SEVERITIES } from '../validation/rule';

export interface CheckResult extends Coverage {
  readonly findings: readonly LocatedFinding[];
  readonly unusedSuppressions?: readonly UnusedSuppression[];
}

const COLORS = { error: 'red', warning: 'yellow', info: 'blue' } as const;
/** A value that `quote` wrote into a message, or a list of them. */
const QUOTED_VALUES = /"(?:[^"\\]|\\.)*"(?:, "(?:[^"\\]|\\.)*")*/g;

/** Findings by severity and rule, then unused suppressions, skipped inputs, counts by rule and a summary line. */
export function* formatTextReport(result: CheckResult, colorize: Colorize = createColorizer()): Generator<string> {
  const { findings, objects, workloads, skipped = [], unusedSuppressions = [] } = result;
  const active = findings.filter(({ suppressed }) => !suppressed);
  const bySeverity = Map.groupBy(active, ({ severity }) => severity);
  const ruleGroups = SEVERITIES.toReversed().flatMap((severity) => groupBy(bySeverity.get(severity) ?? [], ({ rule }) => rule));

  for (const sameFix of ruleGroups.flatMap((group) => groupBy(group, ({ fix }) => fix))) {
    for (const similar of groupBy(sameFix, ({ message }) => message.replace(QUOTED_VALUES, '""'))) yield* formatSimilarFindings(similar, colorize);
    yield `  ${colorize('green', 'fix:')} ${escapeControlCharacters(sameFix[0].fix)}\n\n`;
  }
  for (const unused of unusedSuppressions) {
    yield `${escapeControlCharacters(`${formatLocation(unused)}: unused suppression${unused.object ? ` in ${unused.object}` : ''}`)}\n  ${escapeControlCharacters(unused.message)}\n\n`;
  }
  yield* formatSkippedText(skipped);

  const countWidth = String(active.length).length;
  for (const { 0: { severity, rule }, length } of ruleGroups) {
    yield `${String(length).padStart(countWidth)}  ${colorize(COLORS[severity], severity.padEnd('warning'.length))}  ${rule}\n`;
  }
  const [infoCount, warningCount, errorCount] = SEVERITIES.map((severity) => bySeverity.get(severity)?.length ?? 0);
  const suppressed = findings.length > active.length ? `, ${findings.length - active.length} suppressed` : '';
  const checked = workloads === undefined ? '' : `; ${formatCount(workloads, 'workload')} checked`;
  yield `${formatCount(errorCount, 'error')}, ${formatCount(warningCount, 'warning')}, ${infoCount} info${suppressed} in ${formatCount(objects, 'object')}${checked}${formatOmissionCounts(result)}\n`;
}

/** Findings whose messages differ only in quoted values: the first in full, and the others on one line each. */
function* formatSimilarFindings([first, ...others]: readonly LocatedFinding[], colorize: Colorize): Generator<string> {
  const location = colorize('bold', escapeControlCharacters(formatLocation(first)));
  yield `${location}: ${colorize(COLORS[first.severity], first.severity)} [${first.rule}] ${escapeControlCharacters(first.object)}\n  ${escapeControlCharacters(first.message)}\n`;
  if (others.length === 0) return;
  yield `  and ${others.length} more:\n`;
  const firstValues = first.message.match(QUOTED_VALUES) ?? [];
  for (const finding of others) {
    const values = (finding.message.match(QUOTED_VALUES) ?? []).filter((value, index) => value !== firstValues[index]);
    yield `    ${escapeControlCharacters(`${formatLocation(finding)}: ${finding.object}${values.length > 0 ? ` (${values.join('; ')})` : ''}`)}\n`;
  }
}

function groupBy(findings: readonly LocatedFinding[], getKey: (finding: LocatedFinding) => string): LocatedFinding[][] {
  return [...Map.groupBy(findings, getKey).values()];
}

export function* formatJsonReport(result: CheckResult): Generator<string> {
  const toJson = ({ rule, severity, message, fix, file, line, column, context, object, suppressed }: LocatedFinding): object => {
    return { rule, severity, message, fix, file, line, column, context, object, reason: suppressed };
  };
  yield '{"findings":';
  yield* formatJsonArray(result.findings.filter(({ suppressed }) => !suppressed), toJson);
  yield ',"suppressed":';
  yield* formatJsonArray(result.findings.filter(({ suppressed }) => suppressed), toJson);
  yield ',"unusedSuppressions":';
  yield* formatJsonArray(result.unusedSuppressions ?? []);
  yield ',';
  yield* formatCoverageJson(result);
  yield '}\n';
}
