import {
  AWS_ROLE, AZURE_CLIENT, AZURE_USE, createCustomResource, createKustomization, createLivePod, createPatch, createServiceAccount, createToken,
  createWorkload, GKE_ROLE, ROLE_ARN, testRule, VAULT_INJECT, withAnnotations, withEnv,
} from './cases';

const RULE = 'identity-not-applied';
const LABELLED = { podMetadata: { labels: AZURE_USE } };

describe('keys of a ServiceAccount', () => testRule(RULE, [
  ...[
    'eks.amazon.com/role-arn', 'eks.amazonaws.com/roleArn', 'eks.amazonaws.com/role', 'iam.amazonaws.com/role-arn', 'eks\\.amazonaws\\.com/role-arn', 'EKS.amazonaws.com/role-arn',
    'azure.workload.identity/clientid', 'azure.workload.identity.io/client-id', 'iam.gke.io/service-account', 'iam.gke.io/gcp-serviceaccount',
  ].map((key): any => [`the typo ${key}`, [withAnnotations({ [key]: 'x' })], /^error metadata.annotations.*is not the key/]),
  ...[
    'iam.amazonaws.com/role', 'tke.cloud.tencent.com/role-arn', 'eks.amazonaws.com/audience', 'azure.workload.identity/tenant-id', 'iam.gke.io/return-principal-id-as-email',
  ].map((key): any => [`the unrelated key ${key}`, [withAnnotations({ [key]: 'x' })]]),
  ['a typo beside the correct key', [withAnnotations({ 'eks.amazon.com/role-arn': ROLE_ARN, ...AWS_ROLE })]],
  ['a label', [createServiceAccount({}, { labels: AZURE_CLIENT })], /^error metadata.labels.*move it to metadata.annotations of the ServiceAccount/],
  ['a key beside annotations', [createServiceAccount({}, { annotations: null, ...AWS_ROLE })], /^error metadata.eks/],
  ['annotations beside metadata', [createServiceAccount({ annotations: GKE_ROLE })], /^error annotations.iam/],
  ['annotations as a list', [withAnnotations([AWS_ROLE])], /^error metadata.annotations\[0\]/],
  ['annotations as a string', [createServiceAccount({}, { annotations: `eks.amazonaws.com/role-arn=${ROLE_ARN}` })], /^error metadata.annotations: /],
  ['a key that helm --set has split', [withAnnotations({ eks: { amazonaws: { 'com/role-arn': ROLE_ARN } } })], /^error .*as one key/],
  ['a boolean value', [withAnnotations({ ...AWS_ROLE, 'eks.amazonaws.com/sts-regional-endpoints': true })], /^error .*is not a string/],
  ['an empty value', [withAnnotations({ 'eks.amazonaws.com/role-arn': null })], /^warning .*is empty/],
  ...['arn:aws:iam::111122223333:policy/web', 'arn:aws:iam::1.11122223333e+11:role/web', 'arn:aws:iam:::role/web', `"${ROLE_ARN}"`]
    .map((arn): any => [`the ARN ${arn}`, [withAnnotations({ 'eks.amazonaws.com/role-arn': arn })], /^error .*the token exchange fails/]),
  ...['${ROLE_ARN}', 'arn:aws:iam::<ACCOUNT>:role/web', 'web'].map((arn): any => [`the placeholder or role name ${arn}`, [withAnnotations({ 'eks.amazonaws.com/role-arn': arn })]]),
  ["Azure's resource ID", [withAnnotations({ 'azure.workload.identity/client-id': '/subscriptions/1/x' })], /^error .*resource ID/],
  ["Google's member syntax", [withAnnotations({ 'iam.gke.io/gcp-service-account': 'serviceAccount:web@shop.iam.gserviceaccount.com' })], /^error/],
]));

describe("a ServiceAccount's key on a workload", () => testRule(RULE, [
  ...[AWS_ROLE, AZURE_CLIENT, GKE_ROLE].flatMap((annotations): any[] => ['metadata', 'podMetadata'].map((field) => [
    `${Object.keys(annotations)[0]} in ${field}`, [createServiceAccount(), createWorkload({ [field]: { annotations } })], /^error .*reads it only in metadata.annotations of the ServiceAccount/,
  ])),
  ['the ServiceAccount has it too', [withAnnotations(AWS_ROLE), createWorkload({ podMetadata: { annotations: AWS_ROLE } })]],
  ['the ServiceAccount is not in the input', { podMetadata: { annotations: AWS_ROLE } }, /^info/],
  ['the pod projects the token itself', [createServiceAccount(), createWorkload({ podMetadata: { annotations: AWS_ROLE }, sources: [createToken({ audience: 'sts.amazonaws.com' })] })]],
  ["kube2iam's annotation", [createServiceAccount(), createWorkload({ podMetadata: { annotations: { 'iam.amazonaws.com/role': 'web' } } })]],
]));

describe('AWS', () => testRule(RULE, [
  ['a live pod that the webhook missed', [withAnnotations(AWS_ROLE), createLivePod()], /^error .*did not mutate this pod/],
  ['a live pod that it mutated', [withAnnotations(AWS_ROLE), createLivePod(withEnv({ AWS_ROLE_ARN: ROLE_ARN }))]],
  ['a completed pod', [withAnnotations(AWS_ROLE), createLivePod({}, 'Succeeded')]],
  ['a live pod whose containers it skips', [withAnnotations(AWS_ROLE), createLivePod({ podMetadata: { annotations: { 'eks.amazonaws.com/skip-containers': 'app' } } })]],
  ['the token variable without the role', [withAnnotations(AWS_ROLE), createWorkload(withEnv({ AWS_WEB_IDENTITY_TOKEN_FILE: '/id/token' }))], /^warning .*does not set AWS_ROLE_ARN/],
]));

describe('Azure', () => testRule(RULE, [
  ['a complete configuration', [withAnnotations(AZURE_CLIENT), createWorkload(LABELLED)]],
  ['no label', [withAnnotations(AZURE_CLIENT), createWorkload()], /^warning spec.template.metadata.labels: /],
  ['the label on the ServiceAccount', [createServiceAccount({}, { labels: AZURE_USE }), createWorkload()], /^warning/],
  ['the label on the Deployment', [withAnnotations(AZURE_CLIENT), createWorkload({ metadata: { labels: AZURE_USE } })], /^error metadata.labels/],
  ['the label as an annotation', { podMetadata: { annotations: AZURE_USE } }, /^error .*metadata.labels of the pod template/],
  ['the label as a boolean', { podMetadata: { labels: { 'azure.workload.identity/use': true } } }, /^error .*not a string/],
  ['the label in upper case', { podMetadata: { labels: { 'azure.workload.identity/use': 'True' } } }, /^error .*selects only "true"/],
  ['the label misspelled', { podMetadata: { labels: { 'azure.workload-identity/use': 'true' } } }, /^error/],
  ['the label turned off', [withAnnotations(AZURE_CLIENT), createWorkload({ podMetadata: { labels: { 'azure.workload.identity/use': 'false' } } })]],
  ['no label, and a token of its own', [withAnnotations(AZURE_CLIENT), createWorkload(withEnv({ AZURE_FEDERATED_TOKEN_FILE: '/id/token' }))]],
  ['no label, and another workload has it', [withAnnotations(AZURE_CLIENT), createWorkload(), createWorkload({ ...LABELLED, metadata: { name: 'api' } })], /^info .*Deployment\/api/],
  ['no label, and a SecretStore uses the ServiceAccount', [
    withAnnotations(AZURE_CLIENT), createWorkload(), createCustomResource('external-secrets.io/SecretStore', { serviceAccountRef: { name: 'web' } }),
  ], /^info/],
  ['no label, and a CSI volume', [withAnnotations(AZURE_CLIENT), createWorkload({ volumes: [{ name: 'vault', csi: { driver: 'secrets-store.csi.k8s.io' } }] })], /^info/],
  ['no label, and a patch adds it', [withAnnotations(AZURE_CLIENT), createWorkload(), createPatch({}, { labels: AZURE_USE })], /^info .*overlay/],
  ['no client ID', [createServiceAccount(), createWorkload(LABELLED)], /^warning .*has no azure.workload.identity\/client-id/],
  ['the client ID in a variable', [createServiceAccount(), createWorkload(withEnv({ AZURE_CLIENT_ID: 'id' }, LABELLED))]],
  ['no client ID, and a JSON patch adds it', [
    createServiceAccount(), createWorkload(LABELLED), createKustomization({ patches: [{ patch: 'path: /metadata/annotations/azure.workload.identity~1client-id' }] }),
  ], /^info/],
  ['a live pod that the webhook missed', [createLivePod(LABELLED)], /^error .*did not mutate it/],
  ['the proxy sidecar with hostNetwork', {
    podMetadata: { labels: AZURE_USE, annotations: { 'azure.workload.identity/inject-proxy-sidecar': 'true' } }, spec: { hostNetwork: true },
  }, /^error hostNetwork/],
]));

describe('GKE', () => testRule(RULE, [
  ['hostNetwork', [withAnnotations(GKE_ROLE), createWorkload({ spec: { hostNetwork: true } })], /^error hostNetwork: .*acts as the node/],
  ['hostNetwork without the annotation', [createServiceAccount(), createWorkload({ spec: { hostNetwork: true } })]],
]));

describe('Vault', () => {
  const annotate = (annotations: object) => ({ podMetadata: { annotations: { ...VAULT_INJECT, ...annotations } } });

  testRule(RULE, [
    ['a complete configuration', annotate({})],
    ['the annotations on the Deployment', { metadata: { annotations: VAULT_INJECT } }, /^error metadata.annotations.vault/],
    ['a misspelled key', { podMetadata: { annotations: { 'vault.hashicorp.com/agent-injector': 'true' } } }, /^error/],
    ['a value that is not a boolean', annotate({ 'vault.hashicorp.com/agent-inject': 'yes' }), /^error .*not a boolean/],
    ['a secret without the request', { podMetadata: { annotations: { 'vault.hashicorp.com/agent-inject-secret-db': 'db' } } }, /^warning/],
    ['no role', annotate({ 'vault.hashicorp.com/role': undefined }), /^warning .*no vault.hashicorp.com\/role/],
    ["no role, and the agent's own configuration", annotate({ 'vault.hashicorp.com/role': undefined, 'vault.hashicorp.com/agent-configmap': 'agent' })],
    ['a copied status', annotate({ 'vault.hashicorp.com/agent-inject-status': 'injected' }), /^error/],
    ['kube-system', { ...annotate({}), metadata: { namespace: 'kube-system' } }, /^error/],
    ['a live pod without the agent', [createLivePod(annotate({}))], /^error .*added no agent/],
    ['a live pod with the agent', [createLivePod({ ...annotate({}), spec: { initContainers: [{ name: 'vault-agent-init', image: 'vault' }] } })]],
  ]);
});
