// The `sources` of an identity: their schema, and the projections that they compile to.
import * as v from 'valibot';
import { choice, duration, fields, flag, labels, list, mode, name, optional, required, text } from './fields';
import { ROTATING_SOURCES, Rotation } from './rotation';
import { DownwardAPIVolumeFile, VolumeProjection } from '../../imports/k8s';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { createKeysSource, createPodCertificateSource, createTrustBundleSource } from '../kubernetes/projection-sources';

const path = required(text, 'The file\'s path in the volume.');
const fileMode = optional(mode, 'The file\'s mode, such as 0444. Default: the volume\'s.');
const mayBeMissing = optional(flag, 'Whether the pod may start while it is missing. Default: false.');

const keys = fields({
  name: required(name, 'The object\'s name, in each pod\'s namespace.'),
  items: optional(list(fields({
    key: required(text, 'The key in the object.'),
    path: optional(text, 'The file\'s path in the volume. Default: the key.'),
    mode: fileMode,
  })), 'The keys to project. Default: all.'),
  optional: mayBeMissing,
});

const downwardItem = fields({
  path,
  field: optional(text, 'A field of the pod, such as metadata.labels or metadata.labels[\'app\'].'),
  resource: optional(text, 'A resource of a container, such as limits.memory.'),
  container: optional(name, 'The container that has the resource.'),
  divisor: optional(text, 'The unit of the resource, such as 1m or 1Mi. Default: "1".'),
  mode: fileMode,
});

const KINDS = {
  secret: optional(keys, 'The keys of a Secret.'),
  configMap: optional(keys, 'The keys of a ConfigMap.'),
  downwardApi: optional(list(downwardItem), 'Facts about the pod.'),
  serviceAccountToken: optional(fields({
    audience: required(text, 'The service that may accept the token.'),
    path,
    expiration: optional(duration, 'How long each token is valid, from 10m to 24h. Default: 1h.'),
  }), 'A further token.'),
  clusterTrustBundle: optional(fields({
    path,
    name: optional(name, 'The one bundle to project.'),
    signerName: optional(name, 'The signer whose bundles are joined.'),
    labels: optional(labels, 'Labels that the signer\'s bundles must have.'),
    optional: mayBeMissing,
  }), 'CA certificates from ClusterTrustBundles.'),
  podCertificate: optional(fields({
    signerName: required(name, 'The signer, such as example.com/workloads.'),
    keyType: optional(choice(['ECDSAP256', 'ECDSAP384', 'ECDSAP521', 'ED25519', 'RSA3072', 'RSA4096']), 'The kind of key. Default: ECDSAP256.'),
    maxExpiration: optional(duration, 'The certificate\'s maximum lifetime, from 1h to 91d.'),
    credentialBundlePath: optional(text, 'One file with the key and the chain. Default: credentials.pem.'),
    keyPath: optional(text, 'A file with the key alone.'),
    certificateChainPath: optional(text, 'A file with the chain alone.'),
  }), 'A key and certificate that the kubelet gets from a signer.'),
  ...ROTATING_SOURCES,
};

export const source = v.pipe(
  fields(KINDS),
  v.check((kinds) => Object.keys(kinds).length > 0, `names no source; give one of ${Object.keys(KINDS).join(', ')}`),
  v.check((kinds) => Object.keys(kinds).length < 2, 'names several sources; start each with a dash of its own'),
  v.metadata({ minProperties: 1, maxProperties: 1 }),
);

export type SourceEntry = v.InferOutput<typeof source>;

/** @throws ValidationError */
export function toProjection(entry: SourceEntry, rotation: Rotation): VolumeProjection {
  const { secret, configMap, downwardApi, serviceAccountToken: token, clusterTrustBundle, podCertificate } = entry;
  if (secret) return createKeysSource('secret', secret.name, secret);
  if (configMap) return createKeysSource('configMap', configMap.name, configMap);
  if (downwardApi) return { downwardAPI: { items: downwardApi.map(toDownwardApiFile) } };
  if (token) return { serviceAccountToken: { audience: token.audience, expirationSeconds: token.expiration, path: token.path } };
  if (clusterTrustBundle) return createTrustBundleSource(clusterTrustBundle);
  if (podCertificate) return createPodCertificateSource(podCertificate);
  return rotation.resolveSource(entry)!.projection;
}

function toDownwardApiFile(item: v.InferOutput<typeof downwardItem>): DownwardAPIVolumeFile {
  const { field, resource, container, divisor } = item;
  if (field !== undefined && (resource ?? container ?? divisor) === undefined) {
    return { path: item.path, fieldRef: { fieldPath: field }, mode: item.mode };
  }
  if (field === undefined && resource !== undefined && container !== undefined) {
    return { path: item.path, resourceFieldRef: { containerName: container, resource, divisor }, mode: item.mode };
  }
  return throwValidationError(`it is unclear what the file ${quote(item.path)} holds`, 'give either field, or resource and container');
}
