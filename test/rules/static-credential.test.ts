import { AWS_ROLE, createWorkload, testRule, withAnnotations, withEnv } from './cases';

const withKeyFile = (volume: object) => withEnv({ GOOGLE_APPLICATION_CREDENTIALS: '/google/key.json' }, {
  volumes: [{ name: 'google', ...volume }], mounts: [{ name: 'google', mountPath: '/google' }],
});

testRule('static-credential', [
  ...['AWS_ACCESS_KEY_ID', 'AZURE_CLIENT_SECRET', 'VAULT_TOKEN'].map((name): any => [name, withEnv({ [name]: 'hunter2' }), new RegExp(`^info containers\\[0\\].env\\[0\\]: (?!.*hunter2).*${name}`)]),
  ["Google's key in a Secret", withKeyFile({ secret: { secretName: 'google' } }), /^info .*Google Cloud/],
  ["Google's federation file in a ConfigMap", withKeyFile({ configMap: { name: 'google' } })],
  ['an empty variable', withEnv({ AWS_ACCESS_KEY_ID: '' })],
  ['an S3-compatible store', withEnv({ AWS_ACCESS_KEY_ID: 'minio', AWS_ENDPOINT_URL: 'http://minio' })],
  ['a credential that identity-overridden reports', [withAnnotations(AWS_ROLE), createWorkload(withEnv({ AWS_ACCESS_KEY_ID: 'AKIA' }))]],
]);
