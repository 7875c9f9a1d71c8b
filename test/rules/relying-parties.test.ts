// Hand-written manifests for each relying party, with the layouts spelled out as their users copy them.
import { createServiceAccount, API, createApiToken, Parts, testRule, createToken, createWorkload, withEnv } from './cases';
import { APP, getFindings } from '../support';

const PROVIDER = '//iam.googleapis.com/projects/123/locations/global/workloadIdentityPools/clusters/providers/production';
const AGENT = { AWS_CONTAINER_CREDENTIALS_FULL_URI: 'http://169.254.170.23/v1/credentials' };
const AZURE_LABEL = { labels: { 'azure.workload.identity/use': 'true' } };
const IRSA_ACCOUNT = createServiceAccount({}, { annotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::111122223333:role/web' } });

const AWS = { name: 'aws-iam-token', directory: '/var/run/secrets/eks.amazonaws.com/serviceaccount', path: 'token', audience: 'sts.amazonaws.com' };
const EKS = { name: 'eks-pod-identity-token', directory: '/var/run/secrets/pods.eks.amazonaws.com/serviceaccount', path: 'eks-pod-identity-token', audience: 'pods.eks.amazonaws.com' };
const AZURE = { name: 'azure-identity-token', directory: '/var/run/secrets/azure/tokens', path: 'azure-identity-token', audience: 'api://AzureADTokenExchange' };

const withToken = ({ name, directory, path, audience }: typeof AWS): Parts => ({
  volumes: [{ name, projected: { sources: [createToken({ audience, path })] } }],
  mounts: [{ name, mountPath: directory }],
});

const createCredentialFile = (file: string) => JSON.stringify({ type: 'external_account', audience: PROVIDER, credential_source: { file } });

/** A pod with a token at /id/token and Google's credential file in a ConfigMap. */
const createGoogleObjects = (audience: string | undefined, tokenFile = '/id/token', related = createServiceAccount()) => [
  related,
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'google' }, data: { 'config.json': createCredentialFile(tokenFile) } },
  createWorkload(withEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/google/config.json' }, {
    sources: [createToken({ audience })], volumes: [{ name: 'google', configMap: { name: 'google' } }], mounts: [{ name: 'google', mountPath: '/google' }],
  })),
];

const READERS: Record<string, [audience: string, pod: (audience: string) => object[]]> = {
  'AWS STS': [AWS.audience, (audience) => [createWorkload(withEnv({ AWS_WEB_IDENTITY_TOKEN_FILE: '/id/token' }, { sources: [createToken({ audience })] }))]],
  'EKS Pod Identity': [EKS.audience, (audience) => [createWorkload(withEnv({ ...AGENT, AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: '/id/token' }, { sources: [createToken({ audience })] }))]],
  'Microsoft Entra ID': [AZURE.audience, (audience) => [createWorkload(withEnv({ AZURE_FEDERATED_TOKEN_FILE: '/id/token' }, { sources: [createToken({ audience })] }))]],
  'Google Cloud': [`https:${PROVIDER}`, createGoogleObjects],
  'Vault': ['vault', (audience) => [createWorkload(withEnv({ VAULT_JWT_FILE: '/id/token' }, { sources: [createToken({ audience })] }))]],
};

describe.each(Object.entries(READERS))('where %s reads', (title, [own, pod]) => {
  test.each([own, 'an-audience-of-its-own'])('a token for %s has no finding', (audience) => {
    expect(getFindings(pod(audience))).toEqual([]);
  });

  test.each(Object.values(READERS).map(([audience]) => audience).filter((audience) => audience !== own))('a token for %s is a mismatch', (audience) => {
    expect(getFindings(pod(audience))).toMatchObject([{ rule: 'token-audience-mismatch', severity: 'error', message: expect.stringContaining(`${title} rejects`) }]);
  });
});

describe('token-audience-mismatch', () => testRule('token-audience-mismatch', [
  ['the automounted token where AWS reads', withEnv({ AWS_WEB_IDENTITY_TOKEN_FILE: `${API}/token` }, { spec: { automountServiceAccountToken: true } }), /^error containers\[0\].env\[0\]/],
  ["another relying party's token under the name that the AWS webhook reuses", [IRSA_ACCOUNT, createWorkload(withToken({ ...AWS, audience: 'vault' }))], /^error volumes\[1\].*audience/],
  ["a sovereign cloud's audience", withEnv({ AZURE_FEDERATED_TOKEN_FILE: '/id/token' }, { sources: [createToken({ audience: `${AZURE.audience}USGov` })] })],
  ["Google's provider without its scheme", createGoogleObjects(PROVIDER)],
  ['a token for another Google provider', createGoogleObjects(`https:${PROVIDER}-2`), /^error .*set the audience to "https:\/\/iam.*production"/],
  ['an API token where Google reads', createGoogleObjects(undefined), /^error/],
  ['an API token where Vault reads', withEnv({ VAULT_JWT_FILE: '/id/token' }, { sources: [createApiToken()] })],
  ['an API token for a credential endpoint that is not the agent', withEnv(
    { AWS_CONTAINER_CREDENTIALS_FULL_URI: 'http://localhost:9911/', AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: '/id/token' }, { sources: [createApiToken()] },
  )],
  ["Google's file in a pod annotation", withEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/id/config.json' }, {
    podMetadata: { annotations: { google: createCredentialFile('/id/token') } },
    sources: [createToken({ audience: AWS.audience }), { downwardAPI: { items: [{ path: 'config.json', fieldRef: { fieldPath: "metadata.annotations['google']" } }] } }],
  }), /^error .*Google Cloud rejects/],
]));

describe('token-file-missing', () => {
  const irsa = { AWS_WEB_IDENTITY_TOKEN_FILE: `${AWS.directory}/token` };
  const azure = { AZURE_FEDERATED_TOKEN_FILE: `${AZURE.directory}/${AZURE.path}` };
  const withSkipList = (names: string) => ({ podMetadata: { annotations: { 'eks.amazonaws.com/skip-containers': names } } });
  const unbacked = withEnv(irsa, { mounts: [{ name: AWS.name, mountPath: AWS.directory }] });
  const googleWebhook = '/var/run/secrets/sts.googleapis.com/serviceaccount/token';

  testRule('token-file-missing', [
    ["AWS's path, which its webhook mounts", [IRSA_ACCOUNT, createWorkload(withEnv(irsa))]],
    ["AWS's path with a ServiceAccount that does not call the webhook", [createServiceAccount(), createWorkload(withEnv(irsa))], /^error .*nothing is mounted/],
    ["AWS's path with a ServiceAccount that is not in the input", withEnv(irsa), /^info/],
    ['so many variables set that the webhook mounts nothing', [IRSA_ACCOUNT, createWorkload(withEnv({ ...irsa, AWS_REGION: 'eu-west-1', AWS_STS_REGIONAL_ENDPOINTS: 'regional' }))], /^error/],
    ['a container that the webhook skips', [IRSA_ACCOUNT, createWorkload(withEnv(irsa, withSkipList('logs,app')))], /^error/],
    ['a space in the skip list, for which the webhook does not skip', [IRSA_ACCOUNT, createWorkload(withEnv(irsa, withSkipList('logs, app')))]],
    ["another file name in the volume that AWS's webhook reuses", [IRSA_ACCOUNT, createWorkload(withToken({ ...AWS, path: 'jwt' }))], /^error .*set by the AWS webhook/],
    ["Pod Identity's path, which the webhook mounts for an association", withEnv({ ...AGENT, AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: `${EKS.directory}/${EKS.path}` })],
    ["Pod Identity's directory with IRSA's file name", withEnv({ ...AGENT, AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: `${EKS.directory}/token` }), /^error .*does not hold/],
    ["Azure's label alone", { podMetadata: AZURE_LABEL }],
    ["Azure's path without the label", withEnv(azure), /^error/],
    ["Azure's old path, left to the webhook", withEnv(azure, { podMetadata: AZURE_LABEL }), /^info .*from version 1.6.0 on/],
    ["Azure's old path, mounted by the pod", withEnv(azure, { podMetadata: AZURE_LABEL, ...withToken(AZURE) })],
    ["Azure's new path", withEnv({ AZURE_FEDERATED_TOKEN_FILE: '/var/run/secrets/azure/wi/token/azure-identity-token' }, { podMetadata: AZURE_LABEL }), /^info/],
    ["Azure's new path with only AWS's webhook", [IRSA_ACCOUNT, createWorkload(withEnv({ AZURE_FEDERATED_TOKEN_FILE: '/var/run/secrets/azure/wi/token/azure-identity-token' }))], /^error/],
    ["a token that Google's file names and no mount has", createGoogleObjects(PROVIDER, '/var/run/service-account/token'), /^error .*the credential file in GOOGLE_APPLICATION_CREDENTIALS/],
    ["Google's variable naming the token", withEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/id/token' }), /^error .*the token itself/],
    ["Google's variable naming a file that may be in the image", withEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/etc/key.json' })],
    ["a token that a webhook for Google's federation mounts", createGoogleObjects(PROVIDER, googleWebhook, createServiceAccount({}, { annotations: { 'cloud.google.com/workload-identity-provider': 'p' } })), /^info/],
    ['a mount that names no volume', withEnv(irsa, { mounts: [{ name: 'aws', mountPath: AWS.directory }] }), /^error .*the volume "aws", which does not exist/],
    ["a Pod's mount of the volume that the webhook adds", [IRSA_ACCOUNT, { apiVersion: 'v1', kind: 'Pod', ...createWorkload(unbacked).spec.template }]],
    ["a Deployment's, which is rejected before the webhook sees a pod", [IRSA_ACCOUNT, createWorkload(unbacked)], /^error .*does not exist/],
    ["a custom resource's, whose controller may add it", [{ ...createWorkload(unbacked), apiVersion: 'example.com/v1', kind: 'Runner' }]],
    ["Vault's token under another name", withEnv({ VAULT_JWT_FILE: '/id/jwt' }), /^error/],
    ["the token that Vault's injected agent writes", withEnv({ VAULT_TOKEN_FILE: '/vault/secrets/token' })],
  ]);
});

describe('a variable from envFrom', () => {
  const createVariableSource = (name: string, data: object, kind = 'ConfigMap') => ({ apiVersion: 'v1', kind, metadata: { name }, data });
  const from = (name: string, prefix?: string) => ({ configMapRef: { name }, prefix });
  const withEnvFrom = (envFrom: object[], parts: Parts = {}) => createWorkload({ ...parts, container: { envFrom, ...parts.container } });
  const WRONG = createVariableSource('wrong', { AWS_WEB_IDENTITY_TOKEN_FILE: '/id/jwt' });
  const RIGHT = createVariableSource('right', { AWS_WEB_IDENTITY_TOKEN_FILE: '/id/token' });

  testRule('token-file-missing', [
    ['names no file', [WRONG, withEnvFrom([from('wrong')])], /^error containers\[0\].envFrom\[0\]: .*"\/id\/jwt"/],
    ['names the token', [RIGHT, withEnvFrom([from('right')])]],
    ['has a prefix', [createVariableSource('short', { TOKEN_FILE: '/nowhere' }), withEnvFrom([from('short', 'AZURE_FEDERATED_')])], /^error .*AZURE_FEDERATED_TOKEN_FILE/],
    ['is overridden by env', [WRONG, withEnvFrom([from('wrong')], withEnv({ AWS_WEB_IDENTITY_TOKEN_FILE: '/id/token' }))]],
    ['is overridden by the webhook', [IRSA_ACCOUNT, WRONG, withEnvFrom([from('wrong')])]],
    ['is overridden by a later ConfigMap', [WRONG, RIGHT, withEnvFrom([from('wrong'), from('right')])]],
    ['overrides an earlier ConfigMap', [WRONG, RIGHT, withEnvFrom([from('right'), from('wrong')])], /^error containers\[0\].envFrom\[1\]/],
    ['is overridden by a later Secret', [WRONG, createVariableSource('s', { AWS_WEB_IDENTITY_TOKEN_FILE: 'eA==' }, 'Secret'), withEnvFrom([from('wrong'), { secretRef: { name: 's' } }])]],
    ['may be overridden by what is not in the input', [WRONG, withEnvFrom([from('wrong'), from('unseen')])], /^info .*ConfigMap "unseen"/],
    ['overrides an earlier source that is not in the input', [WRONG, withEnvFrom([from('unseen'), from('wrong')])], /^error/],
    ["is not read from a Secret's values", [createVariableSource('s', WRONG.data, 'Secret'), withEnvFrom([{ secretRef: { name: 's' } }])]],
    ['completes the pair that the AWS webhook leaves', [IRSA_ACCOUNT, RIGHT, withEnvFrom([from('right')], withEnv({ AWS_ROLE_ARN: 'arn' }))]],
    ['stands among entries of the wrong type', [WRONG, withEnvFrom([{}, { configMapRef: 'a', prefix: 1 }, from('wrong')])], /^error/],
  ]);

  testRule('token-audience-mismatch', [
    ["leads to another relying party's token", [RIGHT, withEnvFrom([from('right')], { sources: [createToken({ audience: 'vault' })] })], /^error .*AWS STS rejects/],
    ["names an endpoint that is not Pod Identity's agent", [
      createVariableSource('local', { AWS_CONTAINER_CREDENTIALS_FULL_URI: 'http://localhost:9911/', AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: '/id/token' }),
      withEnvFrom([from('local')], { sources: [createApiToken()] }),
    ]],
  ]);
});

describe("a webhook's expiry annotation", () => {
  const AZURE_KEY = 'azure.workload.identity/service-account-token-expiration';
  const AWS_KEY = 'eks.amazonaws.com/token-expiration';
  const createAzureParts = (text: string, parts?: Parts): Parts => ({
    podMetadata: { ...AZURE_LABEL, annotations: { [AZURE_KEY]: text } }, ...parts,
  });
  const azureAccount = createServiceAccount({}, { annotations: { [AZURE_KEY]: '600' } });
  const createAwsObjects = (onAccount?: string, onPod?: string, parts?: Parts) => [
    createServiceAccount({}, { annotations: { 'eks.amazonaws.com/role-arn': 'arn', [AWS_KEY]: onAccount } }), createWorkload({ podMetadata: { annotations: { [AWS_KEY]: onPod } }, ...parts }),
  ];

  testRule('token-lifetime', [
    ['Azure: under an hour', createAzureParts('3599'), /^error .*annotations.azure.*of the pod is "3599", so the Azure webhook rejects the pod; .*from 3600 to 86400/],
    ['Azure: over a day', createAzureParts('86401'), /^error/],
    ['Azure: a duration', createAzureParts('1h'), /^error/],
    ["Azure: beside the pod's own token", createAzureParts('600', withToken(AZURE)), /^error/],
    ['Azure: on the ServiceAccount', [azureAccount, createWorkload({ podMetadata: AZURE_LABEL })], /^error .*of the ServiceAccount "web" is "600"/],
    ["Azure: the pod's overrides the ServiceAccount's", [azureAccount, createWorkload(createAzureParts('3600'))]],
    ['Azure: a day', createAzureParts('86400')],
    ['Azure: without the label', [azureAccount, createWorkload()]],
    ['AWS: a duration', createAwsObjects('1h'), /^warning serviceAccountName: .*ignores, so the token lasts 86400 s/],
    ["AWS: a duration on the pod leaves the ServiceAccount's", createAwsObjects('7200', '1h'), /^warning .*the token lasts 7200 s/],
    ['AWS: a week', createAwsObjects('604800'), /^warning .*more than a day/],
    ["AWS: the pod's overrides the ServiceAccount's", createAwsObjects('604800', '3600')],
    ['AWS: too short, which it raises', createAwsObjects('60')],
    ["AWS: beside the pod's own token", createAwsObjects('1h', undefined, withToken(AWS))],
  ]);
});

describe('mount-conflict', () => testRule('mount-conflict', [
  ["the AWS webhook's layout", [IRSA_ACCOUNT, createWorkload(withToken(AWS))]],
  ["the volume name in the AWS webhook's README", [IRSA_ACCOUNT, createWorkload(withToken({ ...AWS, name: 'aws-token' }))], /^error .*name the volume "aws-iam-token"/],
  ['the same name where no webhook acts', [createServiceAccount(), createWorkload(withToken({ ...AWS, name: 'aws-token' }))]],
  ["a foreign volume under the AWS webhook's name", [IRSA_ACCOUNT, createWorkload({ volumes: [{ name: AWS.name, emptyDir: {} }] })], /^error .*does not hold its token/],
  ["Pod Identity's layout", withEnv(AGENT, withToken(EKS))],
  ["Pod Identity's path under another name", withEnv(AGENT, withToken({ ...EKS, name: 'mine' })), /^error .*name the volume "eks-pod-identity-token"/],
  ["Azure's layout", { podMetadata: AZURE_LABEL, ...withToken(AZURE) }],
  ["Azure's file under another volume name", { podMetadata: AZURE_LABEL, ...withToken({ ...AZURE, name: 'mine', directory: '/azure' }) }, /^info .*which does not exist.*before 1.6.0/],
  ["another file under Azure's volume name", { podMetadata: AZURE_LABEL, ...withToken({ ...AZURE, path: 'token' }) }, /^info .*so the pod is rejected.*before 1.6.0/],
  ['a mount where Azure mounts from 1.6.0 on', { podMetadata: AZURE_LABEL, mount: { mountPath: '/var/run/secrets/azure/wi' } }, /^error .*1.6.0/],
  ["Azure's path in a container that it skips", {
    podMetadata: { ...AZURE_LABEL, annotations: { 'azure.workload.identity/skip-containers': `logs; ${APP.name}` } }, mount: { mountPath: AZURE.directory },
  }],
]));
