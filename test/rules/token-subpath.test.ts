import { testRule, createToken } from './cases';

testRule('token-subpath', [
  ['the token alone', { mount: { subPath: 'token' } }, /^error containers\[0\].volumeMounts\[0\].subPath: container "app".*expires after 3600 s; remove subPath/],
  ['another spelling of its path', { mount: { subPath: './token' } }, /^error/],
  ['a directory that holds it', { sources: [createToken({ path: 'a/token' })], mount: { subPath: 'a/' } }, /^error/],
  ["the kubelet's link to the current files", { mount: { subPath: '..data' } }, /^error/],
  ['a subPathExpr known only at run time', { mount: { subPathExpr: '$(FILE)' } }, /^error .*subPathExpr:/],
  ['an init container', { spec: { initContainers: [{ name: 'init', image: 'x', volumeMounts: [{ name: 'id', mountPath: '/t', subPath: 'token' }] }] } }, /^error initContainers/],
  ['a subPathExpr that leads to another file', { mount: { subPathExpr: '$(FILE)' }, container: { env: [{ name: 'FILE', value: 'app.conf' }] } }],
  ['another file of the same volume', { sources: [createToken(), { configMap: { name: 'settings' } }], mount: { subPath: 'app.conf' } }],
  ['an empty subPath', { mount: { subPath: '' } }],
  ['the subPath ".", which is the whole volume', { mount: { subPath: '.' } }],
]);
