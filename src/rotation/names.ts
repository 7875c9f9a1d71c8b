// The names of a credential's objects, labels, annotations and files. Clusters store these, so they never change.

export const getStateSecretName = (credential: string): string => `${credential}-state`;

/** The Secret with what every peer must accept: the trust bundle, the public keys or the shared values. */
export const getTrustSecretName = (credential: string): string => `${credential}-trust`;

export const getSignerSecretName = (credential: string): string => `${credential}-signer`;

/** The name of the CronJob, and of its ServiceAccount, Role, RoleBinding and settings. */
export const getRotatorName = (credential: string): string => `${credential}-rotator`;

/** The limit for a credential's name, as a CronJob's name has at most 52 characters. */
export const MAX_NAME_LENGTH = 52 - getRotatorName('').length;

/** The ConfigMap with the rotator's program. */
export const getProgramName = (credential: string): string => `${getRotatorName(credential)}-program`;

/** The ConfigMap in which the rotator reports its status. It also records that the credential has been created. */
export const getStatusName = (credential: string): string => `${credential}-status`;

/** The ConfigMap in which release 0.1.0 recorded that the credential had been created. */
export const getMarkerName = (credential: string): string => `${credential}-created`;

export const EVENT_REASONS = ['Created', 'Reset', 'Trusted', 'Offered', 'Switched', 'Completed', 'Refused', 'Stalled'] as const;
export type EventReason = typeof EVENT_REASONS[number];

/** Each reason has one Event with a fixed name, so that RBAC can list them all. */
export const getEventName = (credential: string, reason: EventReason): string => `${getStatusName(credential)}.${reason.toLowerCase()}`;

/** Adds the project's prefix to a label or annotation key. */
export const qualifyKey = (name: string): string => `cdk8s-workload-identity/${name}`;

/** The annotation that requests a phase, on the state Secret or the status ConfigMap. */
export const REQUEST_ANNOTATION = qualifyKey('rotate');

/** The label on every object of a credential. Its value is the credential's name. */
export const CREDENTIAL_LABEL = qualifyKey('credential');

/** The label that gives the credential's namespace, on every object that the rotator creates. */
export const CREDENTIAL_NAMESPACE_LABEL = qualifyKey('credential-namespace');

/** Whether `manifest` was generated for a rotating credential. */
export function isRotatorObject(manifest: { metadata?: { labels?: Record<string, unknown> } }): boolean {
  return manifest.metadata?.labels?.[CREDENTIAL_LABEL] !== undefined;
}

export const FILES = {
  trustBundle: 'ca.crt',
  certificate: 'tls.crt',
  certificateKey: 'tls.key',
  publicKeys: 'jwks.json',
  signingKey: 'signing-key.pem',
  signingJwk: 'signing-key.json',
  keyId: 'key-id',
  current: 'current',
  accepted: 'accepted',
} as const;
