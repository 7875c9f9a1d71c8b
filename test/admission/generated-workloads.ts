// Random workloads around the boundaries of the rules that admission enforces. The API server accepts nearly all of them.
import fc from 'fast-check';
import { WORKLOAD_KINDS, wrapTemplate } from './pods';
import { ADMISSION_RULES } from '../../src/admission/options';
import { API } from '../rules/cases';

export const GENERATED_ISSUER = 'https://oidc.example.com/object/variables.id';

const pick = fc.constantFrom<any[]>;
/** Undefined, except once in `odds` times. */
const generateRarely = (odds: number, arbitrary: fc.Arbitrary<any>) => fc.oneof({ weight: odds - 1, arbitrary: fc.constant(undefined) }, arbitrary);
const list = (arbitrary: fc.Arbitrary<any>, minLength: number, maxLength: number) => fc.array(arbitrary, { minLength, maxLength });

const path = fc.oneof(
  { weight: 24, arbitrary: pick('token', 'token', 'jwt', 'ca.crt', 'sub/token', 'sub/deep/key', 'sub', 'sub-2', './token', 'sub//token', 'sub/', 'a:b "c"', 'jeton-é') },
  pick('.', './..data', 'é'.repeat(128), 'x'.repeat(255)),
);
const mode = pick(0o644, 0o444, 0o440, 0o400, 0o600, 0o640, 0o040, 0o404, 0, 0o777, 400, 440, 444, 500, 511);
const generateItems = (fields: object) => {
  return fc.uniqueArray(fc.record({ ...fields, path, mode: generateRarely(6, mode) }), { minLength: 1, maxLength: 2, selector: (item) => item.path });
};
const keyItems = generateRarely(2, generateItems({ key: fc.constant('key') }));
const downwardAPI = fc.record({ items: generateRarely(2, generateItems({ fieldRef: fc.constant({ fieldPath: 'metadata.name' }) })) });
const token = fc.record({
  serviceAccountToken: fc.record({
    path: fc.oneof(fc.constant('token'), path),
    audience: pick(
      undefined, '', 'store', 'vault', 'sts.amazonaws.com', 'api://AzureADTokenExchange', 'pods.eks.amazonaws.com',
      'https://kubernetes.default.svc', 'kubernetes.default.svc.cluster.local', 'kubernetes.default.svc.example', GENERATED_ISSUER,
    ),
    expirationSeconds: pick(undefined, 600, 3600, 3606, 3607, 100_000),
  }),
});
const source = fc.oneof(
  { weight: 3, arbitrary: token },
  fc.record({ secret: fc.record({ name: fc.constant('tls'), items: keyItems }) }),
  fc.record({ configMap: fc.record({ name: fc.constant('settings'), items: keyItems }) }),
  fc.record({ downwardAPI }),
);
const defaultMode = generateRarely(3, mode);
const volume = fc.oneof(
  { weight: 6, arbitrary: fc.record({ projected: fc.record({ defaultMode, sources: fc.option(list(source, 1, 3), { nil: undefined }) }) }) },
  { weight: 2, arbitrary: fc.record({ secret: fc.record({ secretName: fc.constant('tls'), defaultMode, items: keyItems }) }) },
  fc.record({ configMap: fc.record({ name: fc.constant('settings'), defaultMode, items: keyItems }) }),
  fc.record({ downwardAPI }),
  fc.constant({ emptyDir: {} }),
);

const subPath = fc.oneof(
  fc.record({ subPath: pick('token', 'sub', 'sub/', './token', '.', '..data', '..data/token', 'tok', 'ca.crt', 'sub/token') }),
  fc.record({ subPathExpr: pick('token', '$(TOKEN)', '$(OTHER)', '$(POD)', '$(UNSET)', 'sub/$(TOKEN)', '$(DOT)', 'a$$b', '$$(OTHER)') }),
);
const SUBPATH_VARIABLES = [
  { name: 'OTHER', value: 'token' }, { name: 'OTHER', value: 'other' }, { name: 'TOKEN', value: 'token' }, { name: 'DOT', value: '.' },
  { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
];
const ids = {
  runAsUser: generateRarely(2, pick(0, 1000, 1000, 2000)),
  runAsGroup: generateRarely(4, pick(0, 1000)),
  runAsNonRoot: generateRarely(3, fc.boolean()),
};
const container = fc.record({
  mounts: list(fc.record({ volumeIndex: fc.nat(2), mountPath: pick('/id', '/id', '/id/sub', '/var/run/id/', '/token', API), part: generateRarely(3, subPath) }), 0, 3),
  tokenVariable: generateRarely(2, fc.record({
    name: pick('AZURE_FEDERATED_TOKEN_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE', 'AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE', 'VAULT_TOKEN_FILE', 'STORE_TOKEN_FILE'),
    value: pick('/id/token', '/id/token', '/id/sub/token', '/run/id/token', '/id//..data/token', '/token', 'id/token', `${API}/token`),
  })),
  securityContext: generateRarely(2, fc.record({
    ...ids,
    privileged: generateRarely(8, fc.boolean()),
    capabilities: generateRarely(2, fc.record({ drop: pick(['ALL'], ['dac_override'], ['NET_RAW']), add: generateRarely(4, pick(['DAC_READ_SEARCH'], ['CHOWN'])) })),
  })),
});

const suppression = fc.dictionary(pick(...ADMISSION_RULES.map(({ id }) => `cdk8s-workload-identity/ignore-${id}`)), pick('accepted', 'accepted', ' ', ''), { maxKeys: 3 });
const WINDOWS_AFFINITY = {
  nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/os', operator: 'In', values: ['windows'] }] }] } },
};

const workload = fc.record({
  kind: fc.oneof(fc.constant('Pod'), pick(...WORKLOAD_KINDS)),
  volumes: list(volume, 1, 3),
  firstName: generateRarely(10, pick('kube-api-access-x7k2p', 'kube-api-access-short-lived')),
  containers: list(container, 1, 3),
  serviceAccountName: pick(undefined, 'web'),
  automountServiceAccountToken: pick(undefined, true, false),
  securityContext: generateRarely(2, fc.record({
    ...ids, fsGroup: generateRarely(5, pick(0, 2000)), supplementalGroups: generateRarely(5, pick([0], [5])),
  })),
  scheduling: generateRarely(10, pick({ nodeSelector: { 'kubernetes.io/os': 'windows' } }, { nodeSelector: { 'kubernetes.io/os': 'linux' } }, { affinity: WINDOWS_AFFINITY })),
  azureExpiration: generateRarely(8, pick('3600', '+86400', '3599', '86401', '1h', '', '99999999999999999999')),
  azureLabel: pick('true', 'true', 'false'),
  objectAnnotations: generateRarely(5, suppression),
  podAnnotations: generateRarely(5, suppression),
}).map(({ kind, firstName, scheduling, azureExpiration, azureLabel, objectAnnotations, podAnnotations, ...spec }) => {
  const volumes = spec.volumes.map((fields, index) => ({ name: (index === 0 && firstName) || `volume-${index}`, ...fields }));
  const containers = spec.containers.map(({ mounts, securityContext, tokenVariable }, index) => ({
    name: `app-${index}`,
    image: 'app',
    securityContext,
    env: [...SUBPATH_VARIABLES, ...tokenVariable ? [tokenVariable] : []],
    volumeMounts: mounts.filter((mount: any) => mount === mounts.find(({ mountPath }: any) => mountPath === mount.mountPath))
      .map(({ volumeIndex, mountPath, part }: any) => ({ name: volumes[volumeIndex % volumes.length].name, mountPath, ...part })),
  }));
  const metadata = {
    labels: azureExpiration === undefined ? {} : { 'azure.workload.identity/use': azureLabel },
    annotations: { ...podAnnotations, 'azure.workload.identity/service-account-token-expiration': azureExpiration },
  };
  const template = { metadata, spec: { ...spec, ...scheduling, volumes, containers: containers.slice(0, 2), initContainers: containers.slice(2) } };
  return JSON.parse(JSON.stringify(wrapTemplate(kind, template, kind === 'Pod' ? {} : { annotations: objectAnnotations })));
});

export const generateWorkloads = (count: number, seed: number) => fc.sample(workload, { numRuns: count, seed });
