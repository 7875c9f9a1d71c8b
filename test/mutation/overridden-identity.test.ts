import { IDENTITY } from './support';
import { ObjectLookup, summarizeObject } from '../../src/kubernetes/referenced-objects';
import { AWS_IRSA, AZURE, EKS_POD_IDENTITY, RelyingParty, VAULT } from '../../src/kubernetes/vendors';
import { findWorkloads } from '../../src/kubernetes/workload';
import { editWorkload } from '../../src/mutation/edit';
import { defineGkeIdentity } from '../../src/relying-parties/gke';
import { APP, createDeployment } from '../support';

const KEY = 'AWS_ACCESS_KEY_ID';
const SECRETS: Record<string, object> = { filled: { [KEY]: 'x', ACCESS_KEY_ID: 'x' }, empty: { [KEY]: '' }, unrelated: { other: 'x' } };
const lookup: ObjectLookup = (kind, name) => SECRETS[name] && summarizeObject({ apiVersion: 'v1', kind, stringData: SECRETS[name] });

const createEnv = (variables: Record<string, string>) => ({ env: Object.entries(variables).map(([name, value]) => ({ name, value })) });
const createKeyRef = (name: string, optional?: boolean) => ({ env: [{ name: KEY, valueFrom: { secretKeyRef: { name, key: KEY, optional } } }] });
const createEnvFrom = (...names: string[]) => ({ envFrom: names.map((name) => ({ secretRef: { name } })) });

function attach(relyingParty: RelyingParty, container: object, podMetadata = {}) {
  const deployment = createDeployment({ containers: [{ ...APP, ...container }, { ...APP, name: 'other', ...createEnv({ [KEY]: 'x' }) }] }, {}, podMetadata);
  return editWorkload(deployment, { attachments: [{ identity: { ...IDENTITY, relyingParty }, containers: ['app'] }] }, {}, lookup);
}

test.each<[string, RelyingParty]>([
  [KEY, AWS_IRSA],
  [KEY, EKS_POD_IDENTITY],
  ['AWS_WEB_IDENTITY_TOKEN_FILE', EKS_POD_IDENTITY],
  ['AZURE_CLIENT_SECRET', AZURE],
  ['AZURE_CLIENT_CERTIFICATE_PATH', AZURE],
  ['AZURE_PASSWORD', AZURE],
  ['VAULT_TOKEN', VAULT],
])('%s fails the edit unless it is empty, and the error omits its value', (variable, relyingParty) => {
  expect(() => attach(relyingParty, createEnv({ [variable]: 'hunter2' }))).toThrow(new RegExp(`^container "app" also has ${variable}(?!.*hunter2)`));
  expect(() => attach(relyingParty, createEnv({ [variable]: '' }))).not.toThrow();
});

test.each([
  ['a required key of a Secret outside the input', createKeyRef('absent')],
  ['an optional key that exists', createKeyRef('filled', true)],
  ['envFrom', createEnvFrom('empty', 'filled', 'unrelated')],
  ['envFrom with a prefix', { envFrom: [{ prefix: 'AWS_', secretRef: { name: 'filled' } }] }],
])('%s overrides the identity', (_, container) => {
  expect(() => attach(AWS_IRSA, container)).toThrow(KEY);
});

test.each<[string, RelyingParty, object]>([
  ['an empty key', AWS_IRSA, createKeyRef('empty')],
  ['an optional key that does not exist', AWS_IRSA, createKeyRef('unrelated', true)],
  ['an optional key of a Secret outside the input', AWS_IRSA, createKeyRef('absent', true)],
  ['envFrom a Secret outside the input', AWS_IRSA, createEnvFrom('absent')],
  ['envFrom that a later entry empties', AWS_IRSA, createEnvFrom('filled', 'empty')],
  ['envFrom that env empties', AWS_IRSA, { ...createEnvFrom('filled'), ...createEnv({ [KEY]: '' }) }],
  ["another cloud's variable", AZURE, createEnv({ [KEY]: 'x' })],
  ['a secret that AZURE_TOKEN_CREDENTIALS excludes', AZURE, createEnv({ AZURE_CLIENT_SECRET: 'x', AZURE_TOKEN_CREDENTIALS: 'WorkloadIdentityCredential' })],
  ['vault:login', VAULT, createEnv({ VAULT_TOKEN: 'vault:login' })],
])('%s does not override the identity', (_, relyingParty, container) => {
  expect(() => attach(relyingParty, container)).not.toThrow();
});

test('a pod annotation with a reason permits an override', () => {
  const attachWithReason = (reason: string) => attach(AWS_IRSA, createEnv({ [KEY]: 'x' }), { annotations: { 'cdk8s-workload-identity/ignore-identity-overridden': reason } });
  expect(() => attachWithReason('the key is for MinIO')).not.toThrow();
  expect(() => attachWithReason(' ')).toThrow(KEY);
});

test("GKE's identity is overridden only if every app container has a credential file", () => {
  const overriding = { ...APP, ...createEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/key.json' }) };
  const { validateWorkload } = defineGkeIdentity('gke', { projectId: 'my-project' });
  const validateContainers = (containers: object[]) => validateWorkload!(findWorkloads(createDeployment({ containers }))[0]);
  expect(() => validateContainers([overriding])).toThrow('also has GOOGLE_APPLICATION_CREDENTIALS');
  expect(() => validateContainers([overriding, { ...APP, name: 'other' }])).not.toThrow();
});
