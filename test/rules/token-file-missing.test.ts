import { createServiceAccount, API, testRule, createWorkload } from './cases';

const IRSA = createServiceAccount({}, { annotations: { 'eks.amazonaws.com/role-arn': 'arn' } });
const withVariable = (name: string, value: string) => ({ container: { env: [{ name, value }] } });

testRule('token-file-missing', [
  ['a file that the volume lacks', withVariable('STORE_TOKEN_FILE', '/id/jwt'), /^error containers\[0\].env\[0\]: .*does not hold.*"\/id\/token"/],
  ["a cloud's token where nothing is mounted", withVariable('AWS_WEB_IDENTITY_TOKEN_FILE', '/aws/token'), /^error .*nothing is mounted/],
  ['the API token with automounting off', withVariable('BEARER_TOKEN_FILE', `${API}/token`), /^error/],
  ['the API token with automounting on', { ...withVariable('BEARER_TOKEN_FILE', `${API}/token`), spec: { automountServiceAccountToken: true } }],
  ['the file by way of /run', { ...withVariable('STORE_TOKEN_FILE', '/run/id//token'), mount: { mountPath: '/var/run/id/' } }],
  ['a file that may be in the image', withVariable('STORE_TOKEN_FILE', '/etc/token')],
  ['a key of a Secret that is not in the input', { ...withVariable('STORE_TOKEN_FILE', '/id/jwt'), sources: [{ secret: { name: 'keys' } }] }],
  ['a file that a sidecar may write', { ...withVariable('AWS_WEB_IDENTITY_TOKEN_FILE', '/tmp/t'), volumes: [{ name: 't', emptyDir: {} }], mounts: [{ name: 't', mountPath: '/tmp' }] }],
  ['a path known only at run time', withVariable('AWS_WEB_IDENTITY_TOKEN_FILE', '/id/$(NAME)')],
  ['a variable that may name the directory', withVariable('SA_TOKEN_PATH', '/id')],
  ["a cloud's variable that names the directory", withVariable('AWS_WEB_IDENTITY_TOKEN_FILE', '/id'), /^error/],
  ["a role set by hand, which keeps out the webhook's variable", [IRSA, createWorkload(withVariable('AWS_ROLE_ARN', 'arn'))], /^error .*does not set AWS_WEB_IDENTITY_TOKEN_FILE/],
  ['a role set by hand with no webhook', withVariable('AWS_ROLE_ARN', 'arn')],
]);
