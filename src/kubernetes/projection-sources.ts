// Projection sources from the constructs' options and the blueprints' keys, with their defaults. Durations are in seconds.
import { VolumeProjection } from '../../imports/k8s';

export interface KeysOptions {
  readonly items?: readonly { readonly key: string; readonly path?: string; readonly mode?: number }[];
  readonly optional?: boolean;
}

export interface TrustBundleOptions {
  readonly path: string;
  readonly name?: string;
  readonly signerName?: string;
  readonly labels?: Record<string, string>;
  readonly optional?: boolean;
}

export interface PodCertificateOptions {
  readonly signerName: string;
  readonly keyType?: string;
  readonly maxExpiration?: number;
  readonly credentialBundlePath?: string;
  readonly keyPath?: string;
  readonly certificateChainPath?: string;
}

export function createKeysSource(kind: 'secret' | 'configMap', name: string, { items, optional }: KeysOptions = {}): VolumeProjection {
  return { [kind]: { name, items: items?.map(({ key, path, mode }) => ({ key, path: path ?? key, mode })), optional } };
}

export function createTrustBundleSource({ path, name, signerName, labels, optional }: TrustBundleOptions): VolumeProjection {
  // To Kubernetes an absent selector matches no bundle, and an empty one matches all.
  const labelSelector = labels || signerName ? { matchLabels: labels } : undefined;
  return { clusterTrustBundle: { name, signerName, labelSelector, optional, path } };
}

export function createPodCertificateSource(options: PodCertificateOptions): VolumeProjection {
  const { signerName, keyType = 'ECDSAP256', maxExpiration, keyPath, certificateChainPath } = options;
  const credentialBundlePath = options.credentialBundlePath ?? (keyPath ?? certificateChainPath ? undefined : 'credentials.pem');
  return { podCertificate: { signerName, keyType, maxExpirationSeconds: maxExpiration, credentialBundlePath, keyPath, certificateChainPath } };
}
