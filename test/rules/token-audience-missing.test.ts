import { API, createApiToken, testRule } from './cases';

testRule('token-audience-missing', [
  ['outside the API-access directory', { sources: [createApiToken()] }, /^warning .*"\/id\/token", has no audience/],
  ['mounted there and twice elsewhere', { sources: [createApiToken()], mounts: [{ name: 'id', mountPath: API }, { name: 'id', mountPath: '/again' }] }, /^warning/],
  ['in that directory', { sources: [createApiToken()], mount: { mountPath: API } }],
  ['in that directory by way of /run', { sources: [createApiToken()], mount: { mountPath: '/run/secrets/kubernetes.io/serviceaccount/' } }],
  ['in that directory by way of its path', { sources: [createApiToken({ path: 'serviceaccount/token' })], mount: { mountPath: '/var/run/secrets/kubernetes.io' } }],
  ['with an audience', {}],
]);
