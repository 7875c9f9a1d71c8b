import { AWS_ROLE, AZURE_CLIENT, AZURE_USE, createLivePod, createServiceAccount, createWorkload, GKE_ROLE, ROLE_ARN, testRule, withAnnotations, withEnv } from './cases';

const AWS = withAnnotations(AWS_ROLE);
const LABELLED = { podMetadata: { labels: AZURE_USE } };
const KEYS = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: { AWS_ACCESS_KEY_ID: 'AKIA' } };
const TOKEN_FILE = { AWS_WEB_IDENTITY_TOKEN_FILE: '/id/token' };

testRule('identity-overridden', [
  ['an access key, whose value is not printed', [AWS, createWorkload(withEnv({ AWS_ACCESS_KEY_ID: 'AKIA' }))], /^warning containers\[0\].env\[0\]: (?!.*AKIA).*AWS_ACCESS_KEY_ID/],
  ['an access key from envFrom', [AWS, KEYS, createWorkload({ container: { envFrom: [{ secretRef: { name: 'keys' } }] } })], /^warning containers\[0\].envFrom\[0\]/],
  ['an access key beside a projected token', withEnv({ AWS_ACCESS_KEY_ID: 'AKIA', ...TOKEN_FILE }), /^warning/],
  ['an optional Secret that is not in the input', [
    AWS, createWorkload({ container: { env: [{ name: 'AWS_ACCESS_KEY_ID', valueFrom: { secretKeyRef: { name: 'keys', key: 'id', optional: true } } }] } }),
  ], /^info/],
  ['a shared credentials file', [AWS, createWorkload(withEnv({ AWS_SHARED_CREDENTIALS_FILE: '/credentials' }))], /^info .*depends on the SDK/],
  ['an empty access key', [AWS, createWorkload(withEnv({ AWS_ACCESS_KEY_ID: '' }))]],
  ['an access key and no identity', [createServiceAccount(), createWorkload(withEnv({ AWS_ACCESS_KEY_ID: 'AKIA' }))]],
  ['a container that the webhook skips', [AWS, createWorkload(withEnv({ AWS_ACCESS_KEY_ID: 'AKIA' }, { podMetadata: { annotations: { 'eks.amazonaws.com/skip-containers': 'app' } } }))]],
  ["a live pod with the annotation's old role", [AWS, createLivePod(withEnv({ AWS_ROLE_ARN: `${ROLE_ARN}-old`, ...TOKEN_FILE }))], /^warning .*recreate the pod/],
  ["a live pod with the annotation's role", [AWS, createLivePod(withEnv({ AWS_ROLE_ARN: ROLE_ARN, ...TOKEN_FILE }))]],
  ["Azure's client secret", withEnv({ AZURE_CLIENT_SECRET: 'x' }, LABELLED), /^warning .*AZURE_CLIENT_SECRET/],
  ['an empty client ID, which the webhook keeps', [withAnnotations(AZURE_CLIENT), createWorkload(withEnv({ AZURE_CLIENT_ID: '' }, LABELLED))], /^warning .*AZURE_CLIENT_ID ""/],
  ["Google's key file on GKE", [withAnnotations(GKE_ROLE), createWorkload(withEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/key.json' }))], /^warning .*GKE/],
]);
