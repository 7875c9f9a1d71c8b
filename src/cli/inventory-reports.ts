import { Coverage, formatCoverageJson, formatOmissionCounts, formatSkippedText } from './coverage';
import { formatCount, formatJsonArray } from './output';
import { formatTableLines } from './table';
import { escapeControlCharacters } from '../common/escape';
import { InventoryFile, MountedToken, StaticTokenInventory, WorkloadInventory } from '../prediction/inventory';

export interface InventoryResult {
  readonly workloads: Iterable<WorkloadInventory>;
  readonly staticTokens: readonly StaticTokenInventory[];
  readonly coverage: Required<Coverage>;
}

const API_SERVER = '(API server)';
const GKE_METADATA_SERVER = 'GKE metadata server';

function formatDuration(seconds: number): string {
  const [size, unit] = ([[86_400, 'd'], [3600, 'h'], [60, 'm']] as const).find(([length]) => seconds % length === 0) ?? [1, 's'];
  return `${seconds / size}${unit}`;
}

function* formatTable(title: string, header: readonly string[], rows: readonly string[][]): Generator<string> {
  if (rows.length === 0) return;
  yield `${title}\n`;
  yield* formatTableLines(header, rows);
  yield '\n';
}

/** Objects of different clusters can have the same name. */
function formatObject(object: string, context: string | undefined): string {
  return context === undefined ? object : `${context}: ${object}`;
}

function toTokenCells({ audience, askedSeconds, trueSeconds, path, addedBy, unsure, renewed }: MountedToken): string[] {
  const notes = [addedBy && `${unsure ? 'possibly ' : ''}added by ${addedBy}`, !renewed && 'never renewed'];
  return [audience ?? API_SERVER, formatDuration(askedSeconds), formatDuration(trueSeconds), path, notes.filter(Boolean).join(', ')];
}

function toFileCells({ path, source, owner, group, mode, readable }: InventoryFile): string[] {
  return [path, source, mode ? `${owner}:${group}` : '-', mode ?? '-', readable];
}

export function* formatInventoryText({ workloads, staticTokens, coverage }: InventoryResult): Generator<string> {
  const tokens: string[][] = [];
  const files: string[][] = [];
  const roles: string[][] = [];
  for (const { object, context, serviceAccount, role, containers } of workloads) {
    const workload = formatObject(object, context);
    if (role) roles.push([role, workload, '-', serviceAccount, `(${GKE_METADATA_SERVER})`]);
    for (const container of containers) {
      for (const token of container.tokens) {
        tokens.push([workload, container.name, serviceAccount, ...toTokenCells(token)]);
        if (token.role) roles.push([token.role, workload, container.name, serviceAccount, token.path]);
      }
      for (const file of container.files) files.push([workload, container.name, ...toFileCells(file)]);
    }
  }
  yield* formatTable('Tokens', ['WORKLOAD', 'CONTAINER', 'SERVICE ACCOUNT', 'AUDIENCE', 'REQUESTED', 'EFFECTIVE', 'PATH', 'NOTE'], tokens);
  yield* formatTable('Cloud roles', ['ROLE', 'WORKLOAD', 'CONTAINER', 'SERVICE ACCOUNT', 'TOKEN'], [...Map.groupBy(roles, ([role]) => role).values()].flat());
  yield* formatTable('Files', ['WORKLOAD', 'CONTAINER', 'PATH', 'SOURCE', 'OWNER', 'MODE', 'READABLE'], files);
  yield* formatTable('Static tokens', ['SECRET', 'SERVICE ACCOUNT', 'LAST USED', 'WORKLOAD', 'CONTAINER', 'USE'], staticTokens.flatMap((token) => {
    const users = token.holders.length > 0 ? token.holders : [{ object: '-', container: '-', how: '-' }];
    const secretCells = [formatObject(token.object, token.context), token.serviceAccount ?? '-', token.lastUsed ?? '-'];
    return users.map(({ object, container = '-', how }) => [...secretCells, object, container, how]);
  }));
  yield* formatSkippedText(coverage.skipped);
  yield `${formatCount(tokens.length, 'token')} in ${formatCount(coverage.workloads, 'workload')}, and ${formatCount(staticTokens.length, 'static token')}${formatOmissionCounts(coverage)}\n`;
}

export function* formatInventoryJson({ workloads, staticTokens, coverage }: InventoryResult): Generator<string> {
  yield '{"workloads":';
  yield* formatJsonArray(workloads);
  yield ',"staticTokens":';
  yield* formatJsonArray(staticTokens);
  yield ',';
  yield* formatCoverageJson(coverage);
  yield '}\n';
}

/** Mermaid reads `#NN;` as a character, which keeps quotes, markup and directives inert. */
function formatLabel(text: string): string {
  return `"${escapeControlCharacters(text).replace(/[^\p{L}\p{N} ./,()-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

export function* formatInventoryMermaid({ workloads, staticTokens, coverage }: InventoryResult): Generator<string> {
  const ids = new Map<string, string>();
  /** A node with its shape at the first mention, and by its id after that. */
  const formatNode = (text: string, [open, close]: readonly [string, string]): string => {
    const knownId = ids.get(open + text);
    if (knownId) return knownId;
    ids.set(open + text, `n${ids.size}`);
    return `n${ids.size - 1}${open}${formatLabel(text)}${close}`;
  };
  const formatWorkloadNode = (object: string, context?: string): string => formatNode(formatObject(object, context), ['[', ']']);
  const formatAudienceNode = (audience: string | null): string => formatNode(audience ?? API_SERVER, ['([', '])']);
  const formatRoleNode = (role: string): string => formatNode(role, ['{{', '}}']);

  yield 'flowchart LR\n';
  for (const { object, context, role: gkeRole, containers } of workloads) {
    if (gkeRole) yield `  ${formatWorkloadNode(object, context)} -->|${formatLabel(GKE_METADATA_SERVER)}| ${formatRoleNode(gkeRole)}\n`;
    for (const { name, tokens } of containers) {
      for (const { audience, role, trueSeconds, unsure } of tokens) {
        const arrow = unsure ? '-.->' : '-->';
        yield `  ${formatWorkloadNode(object, context)} ${arrow}|${formatLabel(`${name}, ${formatDuration(trueSeconds)}`)}| ${formatAudienceNode(audience)}\n`;
        // The edge starts at the workload, as many roles share one audience.
        if (role) yield `  ${formatWorkloadNode(object, context)} ${arrow}|${formatLabel(`${name} assumes`)}| ${formatRoleNode(role)}\n`;
      }
    }
  }
  for (const { object, context, holders } of staticTokens) {
    const formatSecretNode = (): string => formatNode(formatObject(object, context), ['[(', ')]']);
    yield `  ${formatSecretNode()} ==>|"never expires"| ${formatAudienceNode(null)}\n`;
    for (const user of holders) yield `  ${formatWorkloadNode(user.object, context)} ==>|${formatLabel(user.container ?? user.how)}| ${formatSecretNode()}\n`;
  }
  if (formatOmissionCounts(coverage)) yield `  %% ${formatCount(coverage.workloads, 'workload')} checked${formatOmissionCounts(coverage)}\n`;
  for (const { file, object, reason } of coverage.skipped) yield `  %% skipped ${formatLabel(`${file}${object ? ` (${object})` : ''}, ${reason}`)}\n`;
}
