import { createApiAccess, createProjectedVolume, createWorkloadIdentity } from '../../src/kubernetes/identity';
import { createPodCertificateSource } from '../../src/kubernetes/projection-sources';
import { validateGatedSources, validateIdentity } from '../../src/validation/identity';

const createSecretSource = (path: string, mode?: number) => ({ secret: { name: 'keys', items: [{ key: 'key', path, mode }] } });
const VALID_SOURCE = createSecretSource('key');

test.each<[object, unknown[]]>([
  [{ expiration: 60 }, ['expiration']],
  [{ mountPath: 'relative' }, ['mountPath']],
  [{ volumeName: 'kube-api-access-x' }, ['volumeName']],
  [{ mode: 0o1000 }, ['mode']],
  [{ tokenPath: '../token' }, ['tokenPath']],
  [{ tokenEnv: '1' }, ['tokenEnv']],
  [{ audience: ' ' }, ['audience']],
  [{ sources: [VALID_SOURCE, { secret: { name: '' } }] }, ['sources', 1]],
  [{ sources: [VALID_SOURCE, createSecretSource('/absolute')] }, ['sources', 1]],
  [{ sources: [VALID_SOURCE, createSecretSource('other', 0o1000)] }, ['sources', 1]],
  [{ sources: [createSecretSource('token')] }, ['sources', 0]],
])('the problem of %j is at %j', (options, fieldPath) => {
  expect(validateIdentity(createWorkloadIdentity('store', { audience: 'store', ...options }))).toMatchObject([{ fieldPath }]);
});

test.each([['API access', createApiAccess], ['a projected volume', createProjectedVolume]])("in %s, the index counts only the user's sources", (_, createIdentity) => {
  expect(validateIdentity(createIdentity('files', { sources: [VALID_SOURCE, createSecretSource('..')] }))).toMatchObject([{ fieldPath: ['sources', 1] }]);
  const gated = createIdentity('files', { sources: [VALID_SOURCE, { clusterTrustBundle: { name: 'a', path: 'a' } }] });
  expect(validateGatedSources(gated, {})).toMatchObject([{ fieldPath: ['sources', 1] }]);
});

test.each([
  ['kubernetes.io/kube-apiserver-client-pod', 86_400, 0],
  ['kubernetes.io/kube-apiserver-client-pod', 86_401, 1],
  ['pods.kubernetes.io/signer', 86_401, 1],
  ['not-kubernetes.io/signer', 86_401, 0],
])('a pod certificate from %s of %i s has %i problems', (signerName, maxExpiration, problemCount) => {
  const problems = validateIdentity(createProjectedVolume('tls', { sources: [createPodCertificateSource({ signerName, maxExpiration })] }));
  expect(problems.map(({ fix }) => fix)).toEqual(Array(problemCount).fill(expect.stringContaining('24 hours')));
});
