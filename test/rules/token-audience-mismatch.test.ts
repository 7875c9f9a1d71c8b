import { API, createApiToken, testRule, createToken } from './cases';

const AWS = { env: [{ name: 'AWS_WEB_IDENTITY_TOKEN_FILE', value: '/id/token' }] };

testRule('token-audience-mismatch', [
  ["AWS's token in the API-access directory", { sources: [createToken({ audience: 'sts.amazonaws.com' })], mount: { mountPath: API } }, /^error .*audience: .*the API server rejects/],
  ['an API token where AWS reads', { sources: [createApiToken()], container: AWS }, /^error .*set the audience to "sts.amazonaws.com"/],
  ['an unfamiliar audience in the API-access directory', { mount: { mountPath: API } }],
  ['an unfamiliar audience where AWS reads', { container: AWS }],
  ["AWS's token where AWS reads", { sources: [createToken({ audience: 'sts.amazonaws.com' })], container: AWS }],
]);
