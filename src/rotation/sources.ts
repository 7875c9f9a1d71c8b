// What workloads mount. Each source lists its keys, so a pod waits to start until the rotator has filled the Secret.
import { CredentialKind } from './config';
import { getCertificateOutput, Output, getSignerOutput, getTrustOutput } from './outputs';
import { VolumeProjection } from '../../imports/k8s';

function toProjection({ name, files }: Output): VolumeProjection {
  return { secret: { name, items: files.map((file) => ({ key: file, path: file })) } };
}

/** A CA's `ca.crt`, a signing key's `jwks.json`, or a shared secret's `current` and `accepted`. */
export function createTrustSource(kind: CredentialKind, credential: string): VolumeProjection {
  return toProjection(getTrustOutput(kind, credential));
}

/** A signing key's `signing-key.pem`, `signing-key.json`, `key-id` and `jwks.json`. */
export function createSignerSource(credential: string): VolumeProjection {
  return toProjection(getSignerOutput(credential));
}

/** A certificate's `tls.crt`, `tls.key` and `ca.crt`. */
export function createCertificateSource(certificate: string): VolumeProjection {
  return toProjection(getCertificateOutput(certificate));
}
