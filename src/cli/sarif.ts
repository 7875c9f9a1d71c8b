// SARIF 2.1.0, with the properties that GitHub code scanning requires.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PROGRAM } from './command';
import { formatFieldKey, LocatedFinding } from './findings';
import { formatJsonArray } from './output';
import { CheckResult } from './reports';
import { version } from './version';
import { IGNORE_ANNOTATION } from '../kubernetes/ignore-annotation';
import { Position } from '../manifests/input-error';
import { RULES } from '../validation/rules';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** The nearest directory at or above `directory` that has a `.git`. */
function findRepositoryRoot(directory: string): string | undefined {
  if (existsSync(join(directory, '.git'))) return directory;
  return dirname(directory) === directory ? undefined : findRepositoryRoot(dirname(directory));
}

/** Code scanning resolves a relative URI against the repository root. */
function toUri(file: string, root: string): string {
  const path = relative(root, file);
  const segments = path.split(sep);
  return isAbsolute(path) || segments[0] === '..' ? pathToFileURL(file).href : segments.map(encodeURIComponent).join('/');
}

/** SARIF parses `[text](target)` as a link and `{0}` as a placeholder. */
function toMessage(text: string): object {
  return { text: text.replace(/\[(?=[^[]*\]\()|\](?=\()/g, '\\$&').replace(/\{\d+\}/g, '{$&}') };
}

function listRuleDescriptors(): object[] {
  return RULES.map(({ id, severity, summary }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary}.` },
    help: { text: `${summary}. Each alert states its fix, and docs/rules.md of ${PROGRAM} explains the rule. To accept a finding, annotate the object with ${IGNORE_ANNOTATION}${id} and a reason.` },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
}

/** Suppressed findings are omitted, because code scanning ignores a result's `suppressions` and would open an alert. */
export function* formatSarifReport({ findings, errors, skipped = [], unusedSuppressions = [], workloads, objects }: CheckResult): Generator<string> {
  const root = findRepositoryRoot(process.cwd()) ?? '.';
  const uris = new Map<string, string>();
  const getUri = (file: string): string => uris.getOrInsertComputed(file, () => toUri(file, root));
  const toPhysicalLocation = ({ file, line = 1, column = 1 }: { file: string } & Partial<Position>): object => {
    return { artifactLocation: { uri: getUri(file) }, region: { startLine: line, startColumn: column, endLine: line, endColumn: column + 1 } };
  };

  const occurrenceCounts = new Map<string, number>();
  /** Independent of the line, so that an alert stays open, or dismissed, when its object moves. */
  const getFingerprint = ({ rule, file, object, original }: LocatedFinding): string => {
    const digest = hash('sha256', JSON.stringify([rule, getUri(file), object, formatFieldKey(original)])).slice(0, 16);
    occurrenceCounts.set(digest, (occurrenceCounts.get(digest) ?? 0) + 1);
    return `${digest}:${occurrenceCounts.get(digest)}`;
  };
  const toResult = (finding: LocatedFinding): object => ({
    ruleId: finding.rule,
    ruleIndex: RULES.findIndex(({ id }) => id === finding.rule),
    level: LEVELS[finding.severity],
    message: toMessage(`${finding.object}: ${finding.message}. Fix: ${finding.fix}.`),
    locations: [{ physicalLocation: toPhysicalLocation(finding), logicalLocations: [{ fullyQualifiedName: finding.object, kind: 'resource' }] }],
    partialFingerprints: { primaryLocationLineHash: getFingerprint(finding) },
  });

  const toNotification = (level: string, text: string, location: { file: string; object?: string }): object => {
    return { level, message: toMessage(location.object ? `${location.object}: ${text}` : text), locations: [{ physicalLocation: toPhysicalLocation(location) }] };
  };
  const invocation = {
    executionSuccessful: errors.length === 0,
    toolExecutionNotifications: [
      ...errors.map((error) => toNotification('error', error.message, error)),
      ...unusedSuppressions.map((unused) => toNotification('warning', unused.message, unused)),
      ...skipped.map((input) => toNotification('note', `skipped: ${input.reason}`, input)),
    ],
  };
  const run = {
    tool: { driver: { name: PROGRAM, version, rules: listRuleDescriptors() } },
    invocations: [invocation],
    properties: { checked: { workloads, objects } },
    columnKind: 'utf16CodeUnits',
  };

  yield '{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json","version":"2.1.0","runs":[';
  yield `${JSON.stringify(run).slice(0, -1)},"results":`;
  yield* formatJsonArray(findings.filter(({ suppressed }) => !suppressed), toResult);
  yield '}]}\n';
}
