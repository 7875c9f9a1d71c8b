import { testRule, createToken, createWorkload, createDataObject } from './cases';

const MANY_KEYS = Array.from({ length: 200 }, (_, index) => `key-${index}`);

testRule('path-conflict', [
  ['two tokens', { sources: [createToken(), createToken()] }, /^error .*sources\[1\].*both written to "token"/],
  ['two spellings of one path', { sources: [createToken({ path: 'a' }), createToken({ path: './a' })] }, /^error/],
  ['a file and a directory', { sources: [createToken({ path: 'a/b/c' }), createToken({ path: 'a' })] }, /^error .*needs the directory "a"/],
  ['a key of a ConfigMap without items', [createWorkload({ sources: [createToken(), { configMap: { name: 'c' } }] }), createDataObject('ConfigMap', 'c', 'token')], /^error .*key "token" of ConfigMap "c"/],
  ["the cluster's CA", { sources: [{ configMap: { name: 'kube-root-ca.crt' } }, createToken({ path: 'ca.crt' })] }, /^error/],
  ['a ConfigMap in another namespace', [createWorkload({ sources: [createToken(), { configMap: { name: 'c' } }], metadata: { namespace: 'a' } }), createDataObject('ConfigMap', 'c', 'token')]],
  ['two Secrets that are not in the input', { sources: [{ secret: { name: 'a' } }, { secret: { name: 'b' } }] }],
  ['names that only start alike', { sources: [createToken({ path: 'a' }), createToken({ path: 'ab/c' })] }],
  ['an optional item whose key is absent', [createDataObject('ConfigMap', 'c', 'a'), createWorkload({ sources: [createToken(), { configMap: { name: 'c', optional: true, items: [{ key: 'b', path: 'token' }] } }] })]],
  ['a key of a large ConfigMap', [createWorkload({ sources: [createToken(), { configMap: { name: 'c' } }] }), createDataObject('ConfigMap', 'c', 'token', ...MANY_KEYS)], /^error .*key "token"/],
  ['one Secret listed twice', [createWorkload({ sources: [{ secret: { name: 'c' } }, { secret: { name: 'c' } }] }), createDataObject('Secret', 'c', 'a')]],
  ['two large objects', [createWorkload({ sources: [{ secret: { name: 'c' } }, { configMap: { name: 'c' } }] }), createDataObject('ConfigMap', 'c', ...MANY_KEYS), createDataObject('Secret', 'c', ...MANY_KEYS)], /^error .*"key-0"/],
  ['a large ConfigMap without that key', [createWorkload({ sources: [createToken(), { configMap: { name: 'c' } }] }), createDataObject('ConfigMap', 'c', ...MANY_KEYS)]],
]);
