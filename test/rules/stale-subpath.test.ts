import { testRule, createToken, createWorkload, createDataObject } from './cases';

testRule('stale-subpath', [
  ['a certificate of a Secret that is not in the input', { sources: [{ secret: { name: 'tls' } }], mount: { subPath: 'tls.crt' } }, /^warning .*key "tls.crt" of Secret "tls"/],
  ['a plain Secret volume', { volumes: [{ name: 'tls', secret: { secretName: 'tls' } }], mounts: [{ name: 'tls', mountPath: '/k', subPath: 'tls.key' }] }, /^warning/],
  ['a certificate under another name', { sources: [{ secret: { name: 'tls', items: [{ key: 'tls.crt', path: 'c' }] } }], mount: { subPath: 'c' } }, /^warning/],
  ['any key of a TLS Secret', [{ ...createDataObject('Secret', 'tls', 'chain'), type: 'kubernetes.io/tls' }, createWorkload({ sources: [{ secret: { name: 'tls' } }], mount: { subPath: 'chain' } })], /^warning/],
  ["the cluster's CA beside a token", { sources: [createToken(), { configMap: { name: 'kube-root-ca.crt' } }], mount: { subPath: 'ca.crt' } }, /^warning/],
  ['a trust bundle', { sources: [{ clusterTrustBundle: { name: 'roots', path: 'roots' } }], mount: { subPath: 'roots' } }, /^warning .*a trust bundle/],
  ['settings', { sources: [{ configMap: { name: 'settings' } }], mount: { subPath: 'app.conf' } }],
  ['a certificate in a whole directory', { sources: [{ secret: { name: 'tls', items: [{ key: 'tls.crt', path: 'tls.crt' }] } }] }],
  ['an immutable Secret', [{ ...createDataObject('Secret', 'tls', 'tls.crt'), immutable: true }, createWorkload({ sources: [{ secret: { name: 'tls' } }], mount: { subPath: 'tls.crt' } })]],
]);
