import { testRule, createToken } from './cases';

const runAs = (securityContext: object, spec: object = {}) => ({ projected: { defaultMode: 0o440 }, spec: { securityContext, ...spec } });

const withSecret = (secret: object, securityContext: object) => {
  return { volumes: [{ name: 'tls', secret: { secretName: 'tls', ...secret } }], mounts: [{ name: 'tls', mountPath: '/tls' }], spec: { securityContext } };
};

testRule('file-unreadable', [
  ['a non-root image user', runAs({ runAsNonRoot: true }), /^error .*defaultMode: .*a non-root user and cannot read "\/id\/token" \(0:0 0440\)/],
  ['a file beside a token that is readable', { ...runAs({ runAsUser: 1000 }), sources: [createToken(), { configMap: { name: 'c' } }] }, /^error .*cannot read "\/id\/\*" \(0:0 0440\);/],
  ['a shared UID that an init container breaks', runAs({ runAsUser: 1000 }, { initContainers: [{ name: 'i', image: 'x', securityContext: { runAsUser: 0 } }] }), /^error .*UID 1000/],
  ['supplemental groups in place of fsGroup', runAs({ runAsNonRoot: true, supplementalGroups: [2000] }), /^error/],
  ["an item's own mode", { sources: [{ secret: { name: 's', items: [{ key: 'k', path: 'k', mode: 0o400 }] } }], spec: { securityContext: { runAsUser: 1 } } }, /^error .*0400/],
  ['an image whose user may be root', runAs({}), /^info .*may be root/],
  ['a shared UID', runAs({ runAsUser: 1000 })],
  ['an fsGroup', runAs({ runAsNonRoot: true, fsGroup: 2000 })],
  ['group 0 declared explicitly', runAs({ runAsNonRoot: true, runAsGroup: 0 })],
  ['root', { ...runAs({ runAsUser: 0 }), projected: { defaultMode: 0 } }],
  ['an unreadable file that its subPath leaves out', { ...runAs({ runAsUser: 1 }), sources: [createToken(), { configMap: { name: 'c' } }], mount: { subPath: 'token' } }],
  ['OpenShift, which assigns an fsGroup', runAs({ runAsNonRoot: true }), undefined, { platform: 'openshift' }],
  ['Windows', runAs({ runAsNonRoot: true }, { os: { name: 'windows' } })],
  ['a Secret volume', withSecret({ defaultMode: 0o400 }, { runAsUser: 1000 }), /^error volumes\[1\].secret.defaultMode/],
  ['a group-readable Secret volume and another group', withSecret({ defaultMode: 0o640 }, { runAsUser: 1000, runAsGroup: 1000 }), /^error/],
  ["the same with the image's group", withSecret({ defaultMode: 0o640 }, { runAsUser: 1000 }), /^info .*group 0/],
  ['defaultUser', withSecret({ defaultMode: 0o400, defaultUser: 1000 }, { runAsUser: 1000 })],
  ["an item's user, which overrides defaultUser", withSecret({ defaultMode: 0o400, defaultUser: 1000, items: [{ key: 'k', path: 'k', user: 2 }] }, { runAsUser: 1000 }), /^error .*\(2:0 0400\)/],
  ["a token's user, which overrides the shared UID and sets 0600", { sources: [createToken({ user: 2 })], spec: { securityContext: { runAsUser: 1000 } } }, /^error .*\(2:0 0600\)/],
  ['defaultUser with its gate off', withSecret({ defaultMode: 0o400, defaultUser: 1000 }, { runAsUser: 1000 }), /^error/, { featureGates: ['AtomicWriteVolumeUserFields=false'] }],
  ["defaultUser and the image's user", withSecret({ defaultMode: 0o400, defaultUser: 1000 }, { runAsNonRoot: true }), /^info .*may be the owner/],
]);
