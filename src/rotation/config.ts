// The settings that synthesis passes to the rotator. Durations are in seconds.
import { CA_BUNDLE_KINDS, ObjectRef } from './object-ref';

export const CREDENTIAL_KINDS = ['CertificateAuthority', 'SigningKey', 'SharedSecret'] as const;
export type CredentialKind = typeof CREDENTIAL_KINDS[number];

export const KEY_ALGORITHMS = ['ECDSA_P256', 'ECDSA_P384', 'RSA_2048', 'RSA_3072'] as const;
export type KeyAlgorithmName = typeof KEY_ALGORITHMS[number];

export const CERTIFICATE_USAGES = ['server', 'client'] as const;
export type CertificateUsageName = typeof CERTIFICATE_USAGES[number];

export const ROLLOUT_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;

/** A workload to restart whenever its files change. */
export type RolloutTarget = ObjectRef<typeof ROLLOUT_KINDS[number]>;

/** An object whose `caBundle` fields receive the trust bundle. */
export type CaBundleTarget = ObjectRef<typeof CA_BUNDLE_KINDS[number]>;

export interface CertificateConfig {
  /** The name of its Secret. */
  readonly name: string;
  /** Absent for the credential's own namespace. */
  readonly namespace?: string;
  readonly usages: CertificateUsageName[];
  readonly commonName?: string;
  readonly dnsNames?: string[];
  readonly ipAddresses?: string[];
  readonly uris?: string[];
  readonly validity?: number;
}

export interface RotatorConfig {
  readonly kind: CredentialKind;
  readonly name: string;
  readonly validity: number;
  readonly prepareAt: number;
  readonly overlap: number;
  readonly propagationDelay: number;
  readonly interval: number;
  readonly manual: boolean;
  readonly keyAlgorithm: KeyAlgorithmName;
  readonly certificates: CertificateConfig[];
  readonly rollouts: RolloutTarget[];
  /** The other namespaces that receive a copy of the trust Secret. */
  readonly trustNamespaces?: string[];
  readonly caBundleTargets?: CaBundleTarget[];
  /** The name of the TLS Secret that supplies the CA. */
  readonly importFrom?: string;
}

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The maximum difference between clocks. Certificates are backdated by this much. */
export const CLOCK_SKEW = 5 * MINUTE;

/** The fraction of its validity after which a certificate is renewed. */
export const RENEW_AT = 0.8;

export function getCertificateValidity(config: RotatorConfig, certificate: CertificateConfig): number {
  return certificate.validity ?? Math.min(90 * DAY, config.validity);
}

/** The duration of a rotation in which every step just misses a run, one run fails and nothing blocks a step. */
export function getMaxRotationDuration(config: RotatorConfig): number {
  const waitCount = config.manual ? 3 : 2;
  // A wait starts only when a later run has observed that the rollouts are finished.
  const runCount = 2 + waitCount * (config.rollouts.length > 0 ? 2 : 1);
  return (waitCount - 1) * config.propagationDelay + config.overlap + runCount * config.interval;
}

/** The namespaces other than the credential's own in which the rotator accesses objects. */
export function listOtherNamespaces({ certificates, rollouts, trustNamespaces = [] }: RotatorConfig): string[] {
  return [...new Set([...trustNamespaces, ...[...certificates, ...rollouts].flatMap(({ namespace }) => namespace ?? [])])].sort();
}
