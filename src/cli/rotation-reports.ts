// The text and JSON output of `rotation`.
import { formatCount, formatJsonArray } from './output';
import { ClusterError, Credential, CredentialList, formatCredentialId } from './rotation-clusters';
import { RequestResult } from './rotation-requests';
import { formatTableLines } from './table';
import { escapeControlCharacters } from '../common/escape';

const ID_HEADER = ['CONTEXT', 'NAMESPACE', 'NAME'];
const EMPTY_CELL = '-';

export function* formatStatusText({ credentials, errors }: CredentialList): Generator<string> {
  const unhealthy = credentials.filter(({ problems }) => problems.length > 0);
  if (credentials.length > 0) {
    const header = [...ID_HEADER, 'KIND', 'PHASE', 'HEALTH', 'EXPIRES', 'NEXT STEP'];
    yield* formatTableLines(header, credentials.map(({ context, namespace, name, status, problems }) => {
      const health = problems.map(({ type }) => type).join(',') || 'OK';
      const request = status?.unreadRequest;
      const nextStep = request === undefined ? status?.nextStep : `read the request "${request}"`;
      return [context, namespace, name, status?.kind, status?.phase, health, status?.expiresAt, nextStep].map((cell) => cell ?? EMPTY_CELL);
    }));
    yield '\n';
  }
  const details = credentials.flatMap((credential) => listDetails(credential).map((detail) => `${formatCredentialId(credential)}: ${detail}`));
  for (const line of details) yield `${escapeControlCharacters(line)}\n`;
  if (details.length > 0) yield '\n';
  yield `${formatCount(credentials.length, 'credential')}, ${unhealthy.length} unhealthy${errors.length > 0 ? `, ${formatCount(errors.length, 'error')}` : ''}\n`;
}

function listDetails({ problems, status }: Credential): string[] {
  return [
    ...problems.map(({ type, message }) => `${type}: ${message}`),
    ...status?.refused ? [`note: a request was refused at ${status.refused}`] : [],
    ...status?.skippedNamespaces ? [`note: skipped namespaces: ${status.skippedNamespaces}`] : [],
  ];
}

export function* formatResultsText(results: readonly RequestResult[]): Generator<string> {
  if (results.length === 0) return;
  const header = [...ID_HEADER, 'PHASE', 'OUTCOME', 'DETAIL'];
  yield* formatTableLines(header, results.map(({ credential: { context, namespace, name, status }, outcome, message }) => {
    return [context, namespace, name, status?.phase ?? EMPTY_CELL, outcome, message];
  }));
}

export function formatStatusJson({ credentials, errors }: CredentialList): Generator<string> {
  return formatJsonReport(credentials.map(toCredentialJson), errors);
}

export function formatResultsJson(results: readonly RequestResult[], errors: readonly ClusterError[]): Generator<string> {
  const credentials = results.map(({ credential, outcome, message }) => ({ ...toCredentialJson(credential), result: { outcome, message } }));
  return formatJsonReport(credentials, errors);
}

function toCredentialJson({ context, namespace, name, status, problems }: Credential): object {
  return { context, namespace, name, healthy: problems.length === 0, problems, ...status, version: undefined };
}

function* formatJsonReport(credentials: readonly object[], errors: readonly ClusterError[]): Generator<string> {
  yield '{"credentials":';
  yield* formatJsonArray(credentials);
  yield ',"errors":';
  yield* formatJsonArray(errors);
  yield '}\n';
}
