import { API, testRule, createApiToken, createDataObject, createLivePod, createToken, createWorkload } from './cases';

const ON = { automountServiceAccountToken: true };

const withSecondMount = (mountPath: string, parts: object = {}, mount: object = {}) => {
  return { volumes: [{ name: 'other', secret: { secretName: 'keys' } }], mounts: [{ name: 'other', mountPath, ...mount }], ...parts };
};

const withAdmissionVolume = (...sources: object[]) => ({ volumes: [{ name: 'kube-api-access-mine', projected: { sources } }], spec: ON });

const withSecretMounts = (secondMount: object) => ({
  volumes: [{ name: 'keys', secret: { secretName: 'keys' } }, { name: 'extra', secret: { secretName: 'extra' } }],
  mounts: [{ name: 'keys', mountPath: '/keys' }, { name: 'extra', ...secondMount }],
});

testRule('mount-conflict', [
  ['two mounts at one path', withSecondMount('/id'), /^error .*the same path.*rejected/],
  ['the same path by way of /run', withSecondMount('/run/id', { mount: { mountPath: '/var/run/id' } }), /^error .*hides/],
  ['a mount on the token', withSecondMount('/id/token'), /^error .*volumeMounts\[1\].mountPath: .*hides a token/],
  ['a trailing slash that admission misses', { mount: { mountPath: `${API}/` }, spec: ON }, /^error .*volumeMounts\[0\].*admission adds.*write the path exactly/],
  ['the same with a ServiceAccount that is not in the input', { mount: { mountPath: `${API}/` }, spec: { automountServiceAccountToken: undefined } }, /^info/],
  ['a Secret at /run/secrets', withSecondMount('/run/secrets', { spec: ON }), /^error .*volumeMounts\[1\].*never starts/],
  ['a file mounted into the volume', withSecondMount('/id/key', {}, { subPath: 'key' }), /^error .*makes a directory/],
  ['a read-only host directory above', withSecondMount('/host', { mount: { mountPath: '/host/id' }, volumes: [{ name: 'other', hostPath: { path: '/' } }] }, { readOnly: true }), /^info/],
  ["a volume with admission's prefix", { volumes: [{ name: 'kube-api-access-mine', emptyDir: {} }], spec: ON }, /^error volumes\[1\].name/],
  ['the same with automounting off', { volumes: [{ name: 'kube-api-access-mine', emptyDir: {} }] }],
  ['a Secret at /var/run/secrets', withSecondMount('/var/run/secrets', { spec: ON })],
  ['a Secret at /run/secrets with automounting off', withSecondMount('/run/secrets')],
  ['a writable directory at /run', withSecondMount('/run', { spec: ON, volumes: [{ name: 'other', emptyDir: {} }] })],
  ['two volumes of one name', { volumes: [{ name: 'id', emptyDir: {} }] }, /^error volumes\[1\].name: two volumes are named "id"/],
  ['two of one name that hold no token', { volumes: [{ name: 'other', emptyDir: {} }, { name: 'other', emptyDir: {} }] }],
  ['a directory beside the token', withSecondMount('/id/keys')],
  ['a name that only starts alike', withSecondMount('/id2')],
  ["another audience's token in a volume with admission's prefix", withAdmissionVolume(createToken()), /^error volumes\[1\].name: .*exposes its token for "store"/],
  ["the same in a Pod, with a suffix as long as admission's", [{
    apiVersion: 'v1', kind: 'Pod', ...createWorkload({ volumes: [{ name: 'kube-api-access-vault', projected: { sources: [createToken()] } }], spec: ON }).spec.template,
  }], /^error/],
  ['the same in a live pod', [createLivePod({ ...withAdmissionVolume(createToken()), mounts: [{ name: 'kube-api-access-mine', mountPath: API }] })], /^error/],
  ['the same beside an API token', withAdmissionVolume(createApiToken(), createToken({ path: 'store' })), /^error/],
  ["an explicit audience beside the cluster's CA", withAdmissionVolume(createToken(), { configMap: { name: 'kube-root-ca.crt' } }), /^info/],
  ['only an API token in that volume', withAdmissionVolume(createApiToken())],
  ['two Secret volumes at one path', withSecretMounts({ mountPath: '/keys' }), /^error .*the same path/],
  ['a file mounted into a Secret volume', [createDataObject('Secret', 'keys', 'a'), createWorkload(withSecretMounts({ mountPath: '/keys/b', subPath: 'b' }))], /^error .*makes a directory/],
  ['the same over one of its keys', [createDataObject('Secret', 'keys', 'b'), createWorkload(withSecretMounts({ mountPath: '/keys/b', subPath: 'b' }))], /^error/],
  ['the same where its keys are not in the input', withSecretMounts({ mountPath: '/keys/b', subPath: 'b' }), /^error/],
]);
