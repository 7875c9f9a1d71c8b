// Rotating credentials as plain data. The keys are the constructs' props, which document them; durations are in seconds.
import {
  CaBundleTarget, CertificateConfig, CertificateUsageName, CredentialKind, DAY, KeyAlgorithmName, MINUTE, RolloutTarget, RotatorConfig,
} from './config';
import { describeRef, ObjectKind, ObjectRef } from './object-ref';
import { Toleration } from '../../imports/k8s';
import { omitUndefined } from '../common/values';

export interface CertificateDeclaration {
  /** The name of its Secret. */
  readonly name: string;
  /** Default: the credential's. */
  readonly namespace?: string;
  /** Default: `server` if it has DNS names or IP addresses, else `client`. */
  readonly usages?: readonly CertificateUsageName[];
  /** Default: `name`. */
  readonly commonName?: string;
  readonly dnsNames?: readonly string[];
  readonly ipAddresses?: readonly string[];
  readonly uris?: readonly string[];
  /** Default: 90 days, or the CA's validity if that is less. */
  readonly validity?: number;
}

export interface CredentialDeclaration {
  readonly kind: CredentialKind;
  /** The prefix of the names of its objects. */
  readonly name: string;
  readonly namespace?: string;
  readonly validity?: number;
  /** A fraction of the validity, between 0 and 1. */
  readonly prepareAt?: number;
  readonly overlap?: number;
  readonly propagationDelay?: number;
  readonly interval?: number;
  readonly kubeletSyncPeriod?: number;
  readonly manual?: boolean;
  readonly rollouts?: readonly RolloutTarget[];
  readonly image?: string;
  /** The names of Secrets. */
  readonly imagePullSecrets?: readonly string[];
  readonly podLabels?: Record<string, string>;
  readonly podAnnotations?: Record<string, string>;
  readonly nodeSelector?: Record<string, string>;
  readonly tolerations?: readonly Toleration[];
  /** Not for a shared secret. */
  readonly keyAlgorithm?: KeyAlgorithmName;
  /** The namespaces that receive the trust Secret. Not for a shared secret. */
  readonly trustNamespaces?: readonly string[];
  /** Only for a certificate authority. */
  readonly certificates?: readonly CertificateDeclaration[];
  /** Only for a certificate authority. */
  readonly caBundleTargets?: readonly CaBundleTarget[];
  /** Only for a certificate authority. */
  readonly importFrom?: string;
}

export const DEFAULTS = {
  validity: 365 * DAY,
  prepareAt: 0.8,
  overlap: DAY,
  propagationDelay: 10 * MINUTE,
  interval: 10 * MINUTE,
  kubeletSyncPeriod: MINUTE,
  keyAlgorithm: 'ECDSA_P256',
  image: 'node:26-alpine',
} as const;

/** Order and duplicates are not significant in these lists, so neither may cause a new certificate. */
function toSortedSet<T>(values: readonly T[] | undefined): T[] | undefined {
  return values?.length ? [...new Set(values)].sort() : undefined;
}

/** The settings omit the credential's own namespace, so that they stay valid when a deployment tool overrides it. */
function toOtherNamespace(namespace: string | undefined, ownNamespace: string | undefined): string | undefined {
  return namespace === ownNamespace ? undefined : namespace;
}

function toUniqueRefs<Kind extends ObjectKind>(targets: readonly ObjectRef<Kind>[], ownNamespace?: string): ObjectRef<Kind>[] {
  const refs = targets.map(({ kind, name, namespace }) => omitUndefined({ kind, name, namespace: toOtherNamespace(namespace, ownNamespace) }));
  return [...new Map(refs.map((ref) => [describeRef(ref), ref])).values()];
}

function toCertificateConfig(certificate: CertificateDeclaration, ownNamespace?: string): CertificateConfig {
  const { name, namespace, usages, commonName, dnsNames, ipAddresses, uris, validity } = certificate;
  return omitUndefined({
    name,
    namespace: toOtherNamespace(namespace, ownNamespace),
    usages: toSortedSet(usages) ?? [dnsNames?.length || ipAddresses?.length ? 'server' : 'client'],
    commonName,
    dnsNames: toSortedSet(dnsNames),
    ipAddresses: toSortedSet(ipAddresses),
    uris: toSortedSet(uris),
    validity,
  });
}

/** Applies the defaults to `declaration`. */
export function toRotatorConfig(declaration: CredentialDeclaration): RotatorConfig {
  const { namespace, caBundleTargets } = declaration;
  return omitUndefined({
    kind: declaration.kind,
    name: declaration.name,
    validity: declaration.validity ?? DEFAULTS.validity,
    prepareAt: declaration.prepareAt ?? DEFAULTS.prepareAt,
    overlap: declaration.overlap ?? DEFAULTS.overlap,
    propagationDelay: declaration.propagationDelay ?? DEFAULTS.propagationDelay,
    interval: declaration.interval ?? DEFAULTS.interval,
    manual: declaration.manual ?? false,
    keyAlgorithm: declaration.keyAlgorithm ?? DEFAULTS.keyAlgorithm,
    certificates: declaration.certificates?.map((certificate) => toCertificateConfig(certificate, namespace)) ?? [],
    rollouts: toUniqueRefs(declaration.rollouts ?? [], namespace),
    trustNamespaces: toSortedSet(declaration.trustNamespaces?.filter((other) => other !== namespace)),
    caBundleTargets: caBundleTargets?.length ? toUniqueRefs(caBundleTargets) : undefined,
    importFrom: declaration.importFrom,
  });
}
