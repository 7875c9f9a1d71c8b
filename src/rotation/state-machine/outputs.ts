// The Secrets that workloads mount, and whether each matches the state.
import { SecretSnapshot } from './snapshot';
import { Generation, getActiveGeneration, State } from './state';
import { CertificateConfig, getCertificateValidity, CLOCK_SKEW, RENEW_AT, RotatorConfig } from '../config';
import { computeDigest } from '../digest';
import { qualifyKey } from '../names';
import { Output } from '../outputs';
import { formatTime } from '../time';

const LINEAGE = qualifyKey('lineage');
const REVISION = qualifyKey('revision');
const CHECKSUM = qualifyKey('checksum');
const ISSUED_FOR = qualifyKey('issued-for');
const ISSUED_AT = qualifyKey('issued-at');
const EXPIRES_AT = qualifyKey('expires-at');

function computeChecksum(output: Output, data: Record<string, string>): string {
  return computeDigest(output.files.map((file) => data[file]));
}

/** Changes exactly when the Secret's files do. */
export function getStoredChecksum(secret: SecretSnapshot): string {
  return secret.annotations[CHECKSUM];
}

export function isEmpty(secret: SecretSnapshot): boolean {
  return Object.keys(secret.data).length === 0 && !isWrittenByRotator(secret);
}

export function isWrittenByRotator(secret: SecretSnapshot): boolean {
  return LINEAGE in secret.annotations;
}

/** Whether `secret` holds data that did not come from the lineage of `state`. */
export function isForeign(state: State, secret: SecretSnapshot): boolean {
  return !isEmpty(secret) && secret.annotations[LINEAGE] !== state.lineage;
}

/** Whether `secret` was written at a later step than `state` is at. */
export function isAhead(state: State, secret: SecretSnapshot): boolean {
  return secret.annotations[LINEAGE] === state.lineage && Number(secret.annotations[REVISION]) > state.revision;
}

function isIntact(output: Output, secret: SecretSnapshot): boolean {
  return getStoredChecksum(secret) === computeChecksum(output, secret.data);
}

/** Whether the Secret holds, unchanged, what was written for the current step. */
export function isAtStep(state: State, output: Output, secret: SecretSnapshot): boolean {
  return secret.annotations[LINEAGE] === state.lineage && secret.annotations[REVISION] === String(state.revision) && isIntact(output, secret);
}

export function getIssuer(state: State, certificate: CertificateConfig): Generation {
  return getActiveGeneration(state, !certificate.usages.includes('server'));
}

function computeIssuanceDigest(config: RotatorConfig, state: State, certificate: CertificateConfig): string {
  const { usages, commonName, dnsNames, ipAddresses, uris } = certificate;
  const validity = getCertificateValidity(config, certificate);
  return computeDigest(getIssuer(state, certificate).id, config.keyAlgorithm, validity, usages, commonName, dnsNames, ipAddresses, uris);
}

/** Whether the output is a certificate that is absent, corrupt, due, from the wrong CA or not as declared. */
export function needsIssuing(config: RotatorConfig, state: State, output: Output, secret: SecretSnapshot, now: number): boolean {
  const { certificate } = output;
  if (!certificate) return false;
  if (!isIntact(output, secret) || secret.annotations[ISSUED_FOR] !== computeIssuanceDigest(config, state, certificate)) return true;
  const issuedAt = Date.parse(secret.annotations[ISSUED_AT]) / 1000;
  const expiresAt = Date.parse(secret.annotations[EXPIRES_AT]) / 1000;
  if (!(issuedAt <= now + CLOCK_SKEW && expiresAt > 0)) return true;
  // Renewing a certificate that expires with its CA would not extend it.
  return expiresAt < getIssuer(state, certificate).expiresAt && now >= issuedAt + RENEW_AT * getCertificateValidity(config, certificate);
}

/** When a certificate issued now expires: never after its CA. */
export function getCertificateExpiry(config: RotatorConfig, state: State, certificate: CertificateConfig, now: number): number {
  return Math.min(now + getCertificateValidity(config, certificate), getIssuer(state, certificate).expiresAt);
}

export function createIssuanceAnnotations(config: RotatorConfig, state: State, certificate: CertificateConfig, now: number): Record<string, string> {
  return {
    [ISSUED_FOR]: computeIssuanceDigest(config, state, certificate),
    [ISSUED_AT]: formatTime(now),
    [EXPIRES_AT]: formatTime(getCertificateExpiry(config, state, certificate, now)),
  };
}

export function createStepAnnotations(state: State, output: Output, data: Record<string, string>): Record<string, string> {
  return { [LINEAGE]: state.lineage, [REVISION]: String(state.revision), [CHECKSUM]: computeChecksum(output, data) };
}
