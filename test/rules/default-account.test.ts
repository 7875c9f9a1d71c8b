import { createApiToken, testRule } from './cases';

testRule('default-account', [
  ['no ServiceAccount', { spec: { serviceAccountName: undefined } }, /^info .*"store" names the ServiceAccount "default"/],
  ['a ServiceAccount under the old key', { spec: { serviceAccountName: undefined, serviceAccount: 'web' } }],
  ['only an API token', { sources: [createApiToken()], spec: { serviceAccountName: undefined } }],
]);
