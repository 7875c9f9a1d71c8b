// The checksum file that each writer keeps in a trust directory. `sha256sum --check` reads it, and skips its comments.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { escapeCharacter } from './format';
import { OutputOwner } from './output-owner';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { TrustFormatName, TrustRecord } from '../relying-parties/trust-record';

const CHECKSUM_FILE = '.written';
const CHECKSUM_LINE = /^([0-9a-f]{64}) {2}((?:\w[\w.-]*\/)*\w[\w.-]*\.json)$/gm;
const CONTRIBUTION_LINE = /^# Contribution: (.*)$/gm;
const CONTRIBUTION_VERSION = 1;

/** What one blueprint or app adds to a trust directory. */
export interface TrustContribution {
  readonly format: TrustFormatName;
  readonly records: readonly TrustRecord[];
}

export function getChecksumFileName(writerName: string | undefined): string {
  return writerName === undefined ? CHECKSUM_FILE : `${CHECKSUM_FILE}-${writerName}`;
}

/** The text of each checksum file in the directory, by name. */
export function readChecksumFiles(directory: string): Map<string, string> {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return new Map(names
    .filter((name) => name === CHECKSUM_FILE || name.startsWith(`${CHECKSUM_FILE}-`))
    .map((name) => [name, readFileSync(join(directory, name), 'utf8')]));
}

export function formatChecksumFile(files: ReadonlyMap<string, string>, contribution: TrustContribution, owner?: OutputOwner): string {
  const json = JSON.stringify({ version: CONTRIBUTION_VERSION, ...contribution }).replace(/[^ -~]/g, escapeCharacter);
  const lines = [...owner ? [`# ${owner}`] : [], ...[...files].map(([file, text]) => `${hashText(text)}  ${file}`), `# Contribution: ${json}`];
  return `${lines.join('\n')}\n`;
}

/** The hash of each listed file. */
export function parseChecksums(text: string): Map<string, string> {
  return new Map(text.matchAll(CHECKSUM_LINE).map(([, hash, file]) => [file, hash]));
}

/**
 * Undefined for a checksum file of 0.1.0, which has none.
 *
 * @throws ValidationError as skipping an unreadable contribution would remove its grants from the Terraform module
 */
export function parseContribution(text: string, path: string): TrustContribution | undefined {
  const lines = [...text.matchAll(CONTRIBUTION_LINE)];
  if (lines.length === 0) return undefined;
  const throwDamaged = (): never => throwValidationError(
    `${quote(path)} is damaged or has a merge conflict, so the index and the Terraform module cannot be updated`,
    'restore it, or synthesize its blueprint or app again first',
  );
  let contribution;
  try {
    contribution = JSON.parse(lines[0][1]);
  } catch {
    throwDamaged();
  }
  if (contribution?.version > CONTRIBUTION_VERSION) throwValidationError(`${quote(path)} was written by a newer release`, 'upgrade cdk8s-workload-identity');
  return lines.length === 1 && Array.isArray(contribution?.records) ? contribution : throwDamaged();
}

export function hashText(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
