import { Chart, Duration, Lazy, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  ApiAccessVolume, ClusterProfile, DownwardApiField, PodCertificateKeyType, ProjectedVolume, ProjectionSource,
  ResourceField, SecurePod, WorkloadIdentityVolume,
} from '../../src';
import { APP, getPodSpecs, createRawDeployment } from '../support';

let chart: Chart;
beforeEach(() => chart = Testing.chart());

const createIdentity = (props: object = {}, id = 'identity') => new WorkloadIdentityVolume(chart, id, { audience: 'store', ...props });

function synthWith(...identities: ProjectedVolume[]) {
  new SecurePod(chart, 'pod', { containers: [APP], identities });
  return getPodSpecs(chart)[0];
}

test('all six sources', () => {
  ClusterProfile.set(chart, { kubernetesVersion: '1.37' });
  const spec = synthWith(new ProjectedVolume(chart, 'files', {
    mountPath: '/files',
    sources: [
      ProjectionSource.fromSecret(new kplus.Secret(chart, 'keys'), { items: [{ key: 'a', path: 'keys/a', mode: 0o444 }], optional: true }),
      ProjectionSource.fromConfigMap(kplus.ConfigMap.fromConfigMapName(chart, 'imported', 'settings')),
      ProjectionSource.fromDownwardApi([
        { path: 'team', field: DownwardApiField.label('example.com/team') },
        { path: 'cpu', field: DownwardApiField.resource(ResourceField.CPU_LIMIT, { container: 'app', divisor: '1m' }), mode: 0o444 },
      ]),
      ProjectionSource.fromServiceAccountToken({ audience: 'store', path: 'token' }),
      ProjectionSource.fromClusterTrustBundle({ signerName: 'example.com/s', path: 'ca.pem' }),
      ProjectionSource.fromPodCertificate({ signerName: 'example.com/s', keyType: PodCertificateKeyType.ED25519, maxExpiration: Duration.hours(2) }),
    ],
  }));
  expect(spec.volumes[0].projected.sources).toEqual([
    { secret: { name: expect.stringContaining('keys'), items: [{ key: 'a', path: 'keys/a', mode: 0o444 }], optional: true } },
    { configMap: { name: 'settings' } },
    {
      downwardAPI: {
        items: [
          { path: 'team', fieldRef: { fieldPath: "metadata.labels['example.com/team']" } },
          { path: 'cpu', resourceFieldRef: { containerName: 'app', resource: 'limits.cpu', divisor: '1m' }, mode: 0o444 },
        ],
      },
    },
    { serviceAccountToken: { audience: 'store', expirationSeconds: 3600, path: 'token' } },
    { clusterTrustBundle: { signerName: 'example.com/s', labelSelector: {}, path: 'ca.pem' } },
    { podCertificate: { signerName: 'example.com/s', keyType: 'ED25519', maxExpirationSeconds: 7200, credentialBundlePath: 'credentials.pem' } },
  ]);
  expect(Testing.synth(chart)).toMatchSnapshot();
});

test('an identity with its defaults, beside API access', () => {
  const store = createIdentity({ tokenEnv: 'STORE_TOKEN_FILE' }, 'StoreIdentity');
  const api = new ApiAccessVolume(chart, 'api');
  const spec = synthWith(store, api);
  expect([store.tokenFile, store.pathOf('./a'), api.tokenFile]).toEqual([
    '/var/run/secrets/identities/store-identity/token', '/var/run/secrets/identities/store-identity/a', '/var/run/secrets/kubernetes.io/serviceaccount/token',
  ]);
  expect(spec.containers[0].env).toEqual([{ name: 'STORE_TOKEN_FILE', value: store.tokenFile }]);
  expect(spec.containers[0].volumeMounts).toEqual([
    { name: 'store-identity', mountPath: store.mountPath, readOnly: true }, { name: 'api', mountPath: api.mountPath, readOnly: true },
  ]);
  expect(spec.volumes.map(({ projected }: any) => [projected.defaultMode, projected.sources[0].serviceAccountToken])).toEqual([
    [0o440, { audience: 'store', expirationSeconds: 3600, path: 'token' }], [0o440, { expirationSeconds: 3600, path: 'token' }],
  ]);
  expect(Testing.synth(chart)).toMatchSnapshot();
});

test.each([[720, 3600], [1800, 9000], [50_000, 86_400]])('with a grace period of %i s the default expiry is %i s', (terminationGracePeriodSeconds, seconds) => {
  createIdentity().attachTo(createRawDeployment(chart, { terminationGracePeriodSeconds }));
  expect(getPodSpecs(chart)[0].volumes[0].projected.sources[0].serviceAccountToken.expirationSeconds).toBe(seconds);
});

test('a lazy audience is resolved, and checked then', () => {
  let audience = 'late';
  synthWith(createIdentity({ audience: Lazy.any({ produce: () => audience }) }));
  expect(getPodSpecs(chart)[0].volumes[0].projected.sources[0].serviceAccountToken.audience).toBe('late');
  audience = '';
  expect(() => Testing.synth(chart)).toThrow('the audience is empty');
});

test('a path that the kubelet would expand reaches the variable as it is', () => {
  expect(synthWith(createIdentity({ mountPath: '/a$(HOME)', tokenEnv: 'T' })).containers[0].env[0].value).toBe('/a$$(HOME)/token');
});

const createItemSources = (path: string) => [ProjectionSource.fromConfigMapName('c', { items: [{ key: 'k', path }] })];

test.each<[object, string]>([
  [{ audience: '' }, 'the audience is empty'],
  [{ audience: ' ' }, 'the audience is empty'],
  [{ audience: undefined }, 'the audience is empty'],
  [{ audience: 'store\n' }, 'white space'],
  [{ expiration: Duration.seconds(599) }, 'the expiration is 599 s; use whole seconds from 600'],
  [{ expiration: Duration.seconds(86_401) }, 'the expiration is 86401 s'],
  [{ expiration: Duration.millis(900_500) }, 'the expiration is 900.5 s'],
  [{ expiration: Duration.seconds(3607) }, 'for a year; use 3600 s'],
  [{ expiration: 3600 }, '3600 is not a Duration'],
  [{ tokenPath: '/token' }, 'is absolute'],
  [{ tokenPath: 'a/../../token' }, 'has a ".." in it'],
  [{ tokenPath: '' }, 'is empty'],
  [{ tokenPath: 'a', sources: createItemSources('a') }, 'both written to "a"'],
  [{ tokenPath: 'a', sources: createItemSources('./a') }, 'both written to "a"'],
  [{ tokenPath: 'a', sources: createItemSources('a/b') }, 'needs the directory "a"'],
  [{ mountPath: 'var/run/id' }, 'is not absolute'],
  [{ mountPath: '/id/../etc' }, 'has a ".."'],
  [{ mountPath: '/var/run/' }, 'would hide'],
  [{ volumeName: 'Bad_Name' }, 'is invalid'],
  [{ volumeName: 'kube-api-access-1' }, 'is reserved'],
  [{ volumeName: 'aws-iam-token' }, 'is reserved'],
  [{ volumeName: 'istio-token' }, 'is reserved'],
  [{ mode: 440 }, 'or 0o440 in TypeScript'],
  [{ tokenEnv: 'A=B' }, 'not a name for an environment variable'],
  [{ sources: [ProjectionSource.fromSecretName('s', { items: [] })] }, 'reads as every key'],
  [{ sources: [ProjectionSource.fromServiceAccountToken({ audience: '', path: 'other' })] }, 'the audience is empty'],
  [{ sources: [ProjectionSource.fromDownwardApi([{ path: 'l', field: DownwardApiField.label("a'b") }])] }, 'cannot hold the field'],
  [{ sources: [ProjectionSource.fromClusterTrustBundle({ path: 'ca' })] }, 'by name or by signer'],
  [{ sources: [ProjectionSource.fromPodCertificate({ signerName: 'example.com/s', keyPath: 'key' })] }, 'no key with its certificate'],
])('bad props are rejected at once (%#)', (props, cause) => {
  const make = () => createIdentity(props);
  expect(make).toThrow(new RegExp(`^test/identity: .*${cause.replace(/[.$()]/g, '\\$&')}`));
});

describe('rejected at synthesis', () => {
  test('a token on a key that the ConfigMap gains later', () => {
    const settings = new kplus.ConfigMap(chart, 'settings');
    const store = createIdentity({ sources: [ProjectionSource.fromConfigMap(settings)] });
    settings.addData('token', 'x');
    expect(() => synthWith(store)).toThrow(/^test\/pod: a token and key "token" of ConfigMap .*\[path-conflict\]/);
  });

  test('two identities at one mount path', () => {
    expect(() => synthWith(createIdentity({ mountPath: '/var/run/id' }), createIdentity({ mountPath: '/run/id/' }, 'other'))).toThrow(/^test\/pod: .*hides.*\[mount-conflict\]/);
  });

  test('two identities with one volume name', () => {
    expect(() => synthWith(createIdentity(), createIdentity({ audience: 'b', volumeName: 'identity' }, 'other'))).toThrow('already has another volume named "identity"');
  });

  test('two identities that set one variable', () => {
    expect(() => synthWith(createIdentity({ tokenEnv: 'T' }), createIdentity({ tokenEnv: 'T' }, 'other'))).toThrow('"other" sets T in container "app"');
  });

  test('a resource of a container that the pod lacks', () => {
    const field = DownwardApiField.hugePages('2Mi', { container: 'ap' });
    expect(() => synthWith(createIdentity({ sources: [ProjectionSource.fromDownwardApi([{ path: 'pages', field }])] }))).toThrow('"ap", which the pod does not have');
  });

  test('a ConfigMap of another namespace', () => {
    const settings = new kplus.ConfigMap(chart, 'settings', { metadata: { namespace: 'a' } });
    new SecurePod(chart, 'pod', { metadata: { namespace: 'b' }, containers: [APP], identities: [createIdentity({ sources: [ProjectionSource.fromConfigMap(settings)] })] });
    expect(() => Testing.synth(chart)).toThrow('which a pod in "b" cannot mount');
  });

  test.each([[{}, /before 1\.37.*declare/], [{ kubernetesVersion: '1.34' }, /dropped by Kubernetes 1\.34/]])('a gated source with the profile %j', (profile, cause) => {
    ClusterProfile.set(chart, profile);
    expect(() => synthWith(createIdentity({ sources: [ProjectionSource.fromClusterTrustBundle({ name: 'roots', path: 'ca' })] }))).toThrow(cause);
  });
});

test('a volume with no sources is rejected', () => {
  expect(() => new ProjectedVolume(chart, 'empty', {})).toThrow('test/empty: the volume has no sources');
});

test('sources that JavaScript gives as null are no sources', () => {
  new SecurePod(chart, 'pod', { containers: [{ image: 'app' }], identities: [createIdentity({ sources: null })] });
  expect(getPodSpecs(chart)[0].volumes[0].projected.sources).toEqual([{ serviceAccountToken: { audience: 'store', expirationSeconds: 3600, path: 'token' } }]);
});

test.each(['NFC', 'NFD'])('an id in the Unicode form %s gives the same volume name', (form) => {
  expect(synthWith(createIdentity({}, 'r\u00e9sum\u00e9-store'.normalize(form))).volumes[0].name).toBe('r-sum--store');
});
