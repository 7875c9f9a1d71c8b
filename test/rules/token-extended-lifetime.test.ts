import { createApiToken, testRule, createToken } from './cases';

testRule('token-extended-lifetime', [
  ['no audience', { sources: [createApiToken({ expirationSeconds: 3607 })] }, /^error .*expirationSeconds: .*valid for a year; set expirationSeconds to 3600/],
  ['an empty audience', { sources: [createToken({ audience: '', expirationSeconds: 3607 })] }, /^error/],
  ["the API server's audience written out", { sources: [createToken({ audience: 'https://kubernetes.default.svc', expirationSeconds: 3607 })] }, /^error/],
  ["admission's volume copied into a template", { volumes: [{ name: 'kube-api-access-x7k2p', projected: { sources: [createApiToken({ expirationSeconds: 3607 })] } }] }, /^error/],
  ['another audience', { sources: [createToken({ expirationSeconds: 3607 })] }],
  ['3600', { sources: [createApiToken({ expirationSeconds: 3600 })] }],
  ['the automounted token', { spec: { automountServiceAccountToken: true } }],
]);
