import { validateClusterSettings } from '../../src/kubernetes/cluster';
import { defineAwsIdentity } from '../../src/relying-parties/aws';
import { defineAzureIdentity } from '../../src/relying-parties/azure';
import { ServiceAccountRef, IdentityFactory } from '../../src/relying-parties/definition';
import { defineEksPodIdentity } from '../../src/relying-parties/eks-pod-identity';
import { defineGcpIdentity } from '../../src/relying-parties/gcp';
import { defineGkeIdentity } from '../../src/relying-parties/gke';
import { defineServiceIdentity } from '../../src/relying-parties/service';
import { defineVaultIdentity } from '../../src/relying-parties/vault';

const issuer = 'https://oidc.example.com/id/1';
const roleArn = 'arn:aws:iam::111122223333:role/uploader';
const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const POOL = 'projects/123/locations/global/workloadIdentityPools/clusters';
const provider = `${POOL}/providers/production`;

const RELYING_PARTIES = {
  aws: [defineAwsIdentity, { roleArn }],
  eks: [defineEksPodIdentity, { roleArn, clusterName: 'production' }],
  azure: [defineAzureIdentity, { clientId: GUID, tenantId: GUID }],
  gcp: [defineGcpIdentity, { provider }],
  gke: [defineGkeIdentity, { projectId: 'my-project', projectNumber: '123' }],
  vault: [defineVaultIdentity, { role: 'checkout' }],
  service: [defineServiceIdentity, { audience: 'ledger', oidcReceiver: true }],
} satisfies Record<string, [IdentityFactory<any>, object]>;
type Name = keyof typeof RELYING_PARTIES;

const defineIdentity = (name: Name, options: object = {}) => (RELYING_PARTIES[name][0] as IdentityFactory<any>)('id', { ...RELYING_PARTIES[name][1], ...options });
const toRefs = (...paths: string[]): ServiceAccountRef[] => paths.map((path) => ({ namespace: path.split('/')[0], name: path.split('/')[1], issuer }));
const createValues = (
  name: Name, serviceAccounts: ServiceAccountRef[], options?: object,
) => defineIdentity(name, options).createTrustDocuments!(serviceAccounts).map(({ value }): any => value);
const WEB = toRefs('shop/web');

test.each<[Name, object, RegExp]>([
  ['aws', { roleArn: undefined }, /roleArn is missing; set it to the ARN of an IAM role/],
  ...['uploader', 'arn:aws:iam::1111:role/a', 'arn:aws:iam::111122223333:user/a', 'arn:aws:iam::111122223333:role/', 'arn:aws:iam::111122223333:role/*', `${roleArn}\n`,
    `${roleArn}${'x'.repeat(64)}`, 'arn:aws:iam:eu-west-1:111122223333:role/a', 'arn:gcp:iam::111122223333:role/a', 7].map((bad): [Name, object, RegExp] => ['aws', { roleArn: bad }, /roleArn is .*, which is not the ARN of an IAM role; write it like/]),
  ['aws', { region: 'cn-north-1' }, /partition aws-cn, where a role of aws does not exist/],
  ['aws', { roleArn: roleArn.replace('aws', 'aws-us-gov'), region: 'us-east-1' }, /a role of aws-us-gov does not exist/],
  ['aws', { region: 'eu-west-1a' }, /not an AWS region/],
  ['aws', { sessionName: 'my session' }, /not a session name/],
  ['aws', { audience: 'a'.repeat(256) }, /256 characters, which AWS STS rejects/],
  ['aws', { tokenEnv: 'AWS_ROLE_ARN' }, /sets to something else/],
  ['aws', { volumeName: 'mine', mountPath: '/run/secrets/eks.amazonaws.com/serviceaccount/' }, /would reject the pod/],
  ['eks', { roleArn: 'uploader' }, /not the ARN/],
  ['eks', { clusterName: 'prod*' }, /not the name of an EKS cluster/],
  ['azure', { clientId: GUID.slice(1) }, /clientId is .* not a GUID/],
  ['azure', { tenantId: GUID.slice(1) }, /tenantId is .* not a GUID/],
  ['azure', { tenantId: 'common' }, /not a GUID or the tenant's domain/],
  ['azure', { expiration: 3599 }, /3599 s.*use at least 3600 s/],
  ['azure', { cloud: 'toString' }, /unknown; use one of public, us-government, china/],
  ['azure', { authorityHost: 'http://login.example.com' }, /not an https URL/],
  ['gcp', { provider: provider.replace('123', 'my-project') }, /with the project's number/],
  ['gcp', { provider: POOL }, /provider is .* not/],
  ['gcp', { provider: provider.replace('clusters', 'gcp-clusters') }, /provider is .* not/],
  ['gcp', { serviceAccountEmail: 'a/../b@my-project.iam.gserviceaccount.com' }, /not the email address/],
  ['gke', { projectId: '123456789' }, /not the id of a Google Cloud project/],
  ['gke', { projectId: 'example.com:my-project' }, /workloadPool is missing/],
  ['gke', { projectNumber: 123 }, /as a string/],
  ['vault', { role: 'a/b' }, /not the name of a Vault role/],
  ['vault', { policies: 'read' }, /not a list/],
  ['vault', { policies: ['read,root'] }, /not the name of one Vault policy/],
  ['vault', { authMethod: 'oidc' }, /use one of kubernetes, jwt/],
  ['vault', { authPath: 'k8s' }, /set authMethod too/],
  ['vault', { authPath: 'auth/k8s', authMethod: 'jwt' }, /not the path of an auth method below auth/],
  ['azure', { managedIdentityId: GUID }, /not the resource ID of a user-assigned managed identity/],
  ['aws', { trustPolicyQuota: 100 }, /trustPolicyQuota is 100/],
  ['eks', { trustPolicyQuota: '4096' }, /trustPolicyQuota is "4096"/],
  ['service', { tokenReviewer: { namespace: 'shop', name: 'default' } }, /"default" ServiceAccount/],
])('%s rejects %j', (name, options, expected) => {
  expect(() => defineIdentity(name, options)).toThrow(expected);
});

test.each(['oidc.example.com', 'http://oidc.example.com', 'https://oidc.example.com?a=b', 'https://*.example.com', 'https://oidc.example.com/ ', ''])('the issuer %j is rejected', (bad) => {
  expect(() => validateClusterSettings({ issuer: bad })).toThrow(/is not an https URL/);
});

describe.each(Object.keys(RELYING_PARTIES) as Name[])('the documents of %s', (name) => {
  test.each<[string, ServiceAccountRef[], RegExp]>([
    ['no ServiceAccount', [], /attached to no workload/],
    ['the default ServiceAccount', toRefs('shop/web', 'shop/default'), /"default" ServiceAccount.*give the workload a ServiceAccount of its own/],
    ['an unknown namespace', [{ name: 'web', issuer }], /namespace .* is unknown; set the namespace/],
    ['a wildcard as a name', toRefs('shop/*'), /cannot exist/],
    ['a wildcard as a namespace', toRefs('sh*/web'), /cannot exist/],
  ])('are rejected for %s', (_, serviceAccounts, expected) => {
    expect(() => createValues(name, serviceAccounts)).toThrow(expected);
  });

  test('do not depend on the order or repeats of the ServiceAccounts', () => {
    expect(defineIdentity(name).createTrustDocuments!(toRefs('shop/b', 'shop/a', 'shop/b'))).toEqual(defineIdentity(name).createTrustDocuments!(toRefs('shop/a', 'shop/b')));
  });

  test('need the issuer only if they name it', () => {
    const createWithoutIssuer = () => createValues(name, [{ namespace: 'shop', name: 'web' }]);
    if (JSON.stringify(createValues(name, WEB)).includes('oidc.example.com')) expect(createWithoutIssuer).toThrow(/needs the cluster's issuer.*set issuer/);
    else expect(createWithoutIssuer()).toEqual(createValues(name, WEB));
  });
});

const TWO_CLUSTERS = [...WEB, { namespace: 'shop', name: 'api', issuer: 'https://other.example.com' }];

test.each<Name>(['eks', 'gcp', 'vault', 'service'])('%s rejects the ServiceAccounts of two clusters', (name) => {
  expect(() => createValues(name, TWO_CLUSTERS)).toThrow(/different issuers/);
});

describe('the rules for an issuer', () => {
  const createFor = (name: Name, url: string) => () => createValues(name, [{ ...WEB[0], issuer: url }]);

  test.each([
    'kubernetes.default.svc.cluster.local', 'kubernetes.default.svc', 'kubernetes.default', 'localhost', 'api.internal/id', '10.0.0.1:6443', '172.31.0.1', '[fd00::1]',
  ])('AWS and Azure cannot fetch the keys of %s, and Google can be given them', (host) => {
    for (const name of ['aws', 'azure'] as const) expect(createFor(name, `https://${host}`)).toThrow(/has a private host.*--service-account-issuer/);
    for (const name of ['gcp', 'vault', 'service'] as const) expect(createFor(name, `https://${host}`)).not.toThrow();
  });

  test.each<[Name, string, RegExp | undefined]>([
    ['aws', 'https://oidc.example.com:6443', /has a port/],
    ['azure', 'https://oidc.example.com:6443', undefined],
    ['aws', 'https://172.32.0.1/a.local', undefined],
    ['aws', 'https://oidc.example.com/'.padEnd(255, 'a'), undefined],
    ['aws', 'https://oidc.example.com/'.padEnd(256, 'a'), /256 characters, and IAM allows 255/],
    ['azure', 'https://oidc.example.com/'.padEnd(601, 'a'), /601 characters, and Entra ID allows 600/],
    ['azure', `https://westeurope.oic.prod-aks.azure.com/${GUID}/${GUID}/`, undefined],
    ['azure', `https://westeurope.oic.prod-aks.azure.com/${GUID}/${GUID}`, /lacks the trailing slash/],
    ['gcp', 'https://oidc.eks.eu-west-1.amazonaws.com/id/A1/', /has a trailing slash/],
  ])('%s with %s', (name, url, expected) => {
    if (expected) expect(createFor(name, url)).toThrow(expected);
    else expect(createFor(name, url)).not.toThrow();
  });
});

describe('AWS', () => {
  test.each<Name>(['aws', 'eks'])('a trust policy of %s may have 2,048 characters, or the stated quota', (name) => {
    const padding = toRefs(...[...'abcdef'].map((letter) => `shop/${letter.repeat(name === 'aws' ? 240 : 253)}`));
    const getLength = (nameLength: number, options?: object) => {
      return JSON.stringify(createValues(name, [...padding, ...toRefs(`shop/${'z'.repeat(nameLength)}`)], options)[0]).length;
    };
    const maxNameLength = 2048 - getLength(1) + 1;
    expect(getLength(maxNameLength)).toBe(2048);
    expect(() => getLength(maxNameLength + 1)).toThrow(/2049 characters, over the quota of 2048.*trustPolicyQuota/);
    expect(getLength(maxNameLength + 1, { trustPolicyQuota: 4096 })).toBe(2049);
  });

  test.each([
    ['aws', 'eu-west-1'], ['aws-cn', 'cn-north-1'], ['aws-us-gov', 'us-gov-west-1'], ['aws-eusc', 'eusc-de-east-1'],
    ['aws-iso', 'us-iso-east-1'], ['aws-iso-b', 'us-isob-east-1'], ['aws-iso-e', 'eu-isoe-west-1'], ['aws-iso-f', 'us-isof-south-1'],
  ])('the partition %s has its own provider and the same audience', (partition, region) => {
    const options = { roleArn: `arn:${partition}:iam::111122223333:role/a/path/uploader`, region };
    expect(defineIdentity('aws', options).identity).toMatchObject({ token: { audience: 'sts.amazonaws.com' }, env: { AWS_REGION: region, AWS_DEFAULT_REGION: region } });
    expect(createValues('aws', WEB, options)[0].Statement[0].Principal).toEqual({ Federated: `arn:${partition}:iam::111122223333:oidc-provider/oidc.example.com/id/1` });
  });

  test('each cluster has a statement with its own ServiceAccounts', () => {
    expect(createValues('aws', [...TWO_CLUSTERS, ...toRefs('bank/web')], { audience: 'mine' })[0].Statement.map(({ Condition }: any) => Condition.StringEquals)).toEqual([
      { 'oidc.example.com/id/1:aud': 'mine', 'oidc.example.com/id/1:sub': ['system:serviceaccount:bank:web', 'system:serviceaccount:shop:web'] },
      { 'other.example.com:aud': 'mine', 'other.example.com:sub': 'system:serviceaccount:shop:api' },
    ]);
  });

  test("a provider that is not the issuer's is rejected", () => {
    expect(() => createValues('aws', WEB, { oidcProviderArn: 'arn:aws:iam::111122223333:oidc-provider/other.example.com' })).toThrow(/not the provider for the issuer/);
  });

  test("Pod Identity trusts no name in another's namespace", () => {
    const [policy, ...associations] = createValues('eks', toRefs('bank/api', 'shop/web', 'shop/cart'));
    expect(policy.Statement.map(({ Condition }: any) => Object.values(Condition.StringEquals))).toEqual([['production', 'bank', 'api'], ['production', 'shop', ['cart', 'web']]]);
    expect(associations.map(({ namespace, serviceAccount }) => `${namespace}/${serviceAccount}`)).toEqual(['bank/api', 'shop/cart', 'shop/web']);
  });

  test("Pod Identity needs the cluster's name only for its documents", () => {
    const { identity, createTrustDocuments } = defineIdentity('eks', { clusterName: undefined, ipv6: true });
    expect(identity!.env!.AWS_CONTAINER_CREDENTIALS_FULL_URI).toBe('http://[fd00:ec2::23]/v1/credentials');
    expect(() => createTrustDocuments!(WEB)).toThrow(/set clusterName/);
  });
});

describe('Azure', () => {
  test.each([
    ['us-government', 'https://login.microsoftonline.us/', 'api://AzureADTokenExchangeUSGov'],
    ['china', 'https://login.chinacloudapi.cn/', 'api://AzureADTokenExchangeChina'],
  ])('both ends follow the cloud %s', (cloud, host, audience) => {
    expect(defineIdentity('azure', { cloud }).identity).toMatchObject({ token: { audience }, env: { AZURE_AUTHORITY_HOST: host } });
    expect(createValues('azure', WEB, { cloud })[0].audiences).toEqual([audience]);
  });

  test("the issuer's trailing slash is kept", () => {
    expect(createValues('azure', [{ ...WEB[0], issuer: `${issuer}/` }])[0].issuer).toBe(`${issuer}/`);
  });

  test('credentials have distinct names that Entra ID accepts', () => {
    const serviceAccounts = [...toRefs('a-b/c', 'a/b-c', 'a/b.c', `a/${'x'.repeat(200)}1`, `a/${'x'.repeat(200)}2`), { ...toRefs('a/b-c')[0], issuer: 'https://other.example.com' }];
    const names = new Set(createValues('azure', serviceAccounts).map(({ name }) => name));
    expect([...names]).toEqual(serviceAccounts.map(() => expect.stringMatching(/^[a-z0-9][\w-]{2,119}$/)));
  });

  test('more credentials than a client can have are rejected', () => {
    const serviceAccounts = toRefs(...Array.from({ length: 21 }, (_, i) => `shop/web-${i}`));
    expect(createValues('azure', serviceAccounts.slice(1))).toHaveLength(20);
    expect(() => createValues('azure', serviceAccounts)).toThrow(/allows a client 20/);
  });
});

describe('Google', () => {
  test.each(['//iam.googleapis.com/', 'https://iam.googleapis.com/'])('the provider may start with %s', (prefix) => {
    expect(defineIdentity('gcp', { provider: prefix + provider }).identity).toEqual(defineIdentity('gcp').identity);
  });

  test("an allowed audience changes the token's and not the file's", () => {
    const { token, podAnnotations } = defineIdentity('gcp', { audience: 'mine' }).identity!;
    expect([token!.audience, JSON.parse(Object.values(podAnnotations!)[0]).audience]).toEqual(['mine', `//iam.googleapis.com/${provider}`]);
  });

  test('a subject that is too long for Google is rejected', () => {
    expect(createValues('gcp', toRefs(`shop/${'x'.repeat(100)}`))[0].members).toHaveLength(1);
    expect(() => createValues('gcp', toRefs(`shop/${'x'.repeat(101)}`))).toThrow(/128 characters, and Google accepts 127/);
  });

  test('without impersonation, GKE needs no annotation and binds the principal', () => {
    expect(defineIdentity('gke').serviceAccountAnnotations).toBeUndefined();
    expect(createValues('gke', WEB)).toEqual([{ members: ['principal://iam.googleapis.com/projects/123/locations/global/workloadIdentityPools/my-project.svc.id.goog/subject/ns/shop/sa/web'] }]);
    expect(() => createValues('gke', WEB, { projectNumber: undefined })).toThrow(/set projectNumber/);
  });
});

describe('Vault', () => {
  test('a kubernetes role that would trust more ServiceAccounts than are bound to the identity is rejected', () => {
    const serviceAccounts = toRefs('bank/api', 'shop/web');
    expect(() => createValues('vault', serviceAccounts)).toThrow(/would also trust "bank\/web"/);
    expect(createValues('vault', serviceAccounts, { authMethod: 'jwt' })).toMatchObject([{ bound_claims: { sub: ['system:serviceaccount:bank:api', 'system:serviceaccount:shop:web'] } }]);
  });

  test('one name in several namespaces fits one role, which carries the audience', () => {
    expect(createValues('vault', toRefs('bank/web', 'shop/web'), { audience: 'bao' })).toMatchObject([
      { bound_service_account_names: ['web'], bound_service_account_namespaces: ['bank', 'shop'], audience: 'bao' },
      { bound_audiences: ['bao'] },
    ]);
  });
});

test("the user's own service has documents only for the receivers that it names", () => {
  expect(createValues('service', toRefs('shop/default'), { oidcReceiver: false })).toEqual([]);
  expect(createValues('service', WEB, { oidcReceiver: false, tokenReviewer: { namespace: 'bank', name: 'ledger' } })).toMatchObject([
    { audience: 'ledger', subjects: ['system:serviceaccount:shop:web'] },
    { items: [{ rules: [{ resources: ['tokenreviews'], verbs: ['create'] }] }, { subjects: [{ namespace: 'bank', name: 'ledger' }] }] },
  ]);
});
