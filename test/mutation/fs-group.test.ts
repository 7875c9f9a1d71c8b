import { ATTACH, editSpec, IDENTITY, listSpecs } from './support';
import { Edit, editWorkload } from '../../src/mutation/edit';
import { APP } from '../support';

const CLAIM = { name: 'v', persistentVolumeClaim: { claimName: 'data' } };
const NON_ROOT = { securityContext: { runAsNonRoot: true } };
const MOUNTS = { volumeMounts: [{ name: 'v', mountPath: '/v' }] };

const getFsGroupAndMode = (spec: any) => [spec.securityContext?.fsGroup, spec.volumes.at(-1).projected.defaultMode];
const createEmptyDirSpec = (...uids: number[]) => ({
  containers: uids.map((runAsUser, index) => ({ ...APP, ...MOUNTS, name: index === 0 ? 'app' : 'other', securityContext: { runAsUser } })),
  volumes: [{ name: 'v', emptyDir: {} }],
});

describe('an existing workload', () => {
  test.each<[string, object, number]>([
    ['runAsNonRoot', NON_ROOT, 65532],
    ['a UID', { securityContext: { runAsUser: 7 } }, 65532],
    ['a GID', { securityContext: { runAsUser: 7, runAsGroup: 8 } }, 8],
    ['GID 0', { securityContext: { runAsUser: 7, runAsGroup: 0 } }, 65532],
    ['its own fsGroup and a claim', { securityContext: { fsGroup: 5 }, volumes: [CLAIM] }, 5],
    ['a world-readable Secret', { ...NON_ROOT, volumes: [{ name: 'v', secret: { secretName: 's' } }] }, 65532],
    ['an emptyDir of one user', createEmptyDirSpec(7, 7), 65532],
  ])('with %s has an fsGroup and mode 0440', (_, spec, fsGroup) => {
    expect(getFsGroupAndMode(editSpec(spec, ATTACH))).toEqual([fsGroup, 0o440]);
  });

  test.each<[string, object]>([
    ['no declared user', {}],
    ['UID 0', { securityContext: { runAsUser: 0 } }],
    ['an init container with no declared user', { containers: [{ ...APP, ...NON_ROOT }], initContainers: [{ ...APP, name: 'init' }] }],
    ['a hostPath', { securityContext: { runAsUser: 999 }, volumes: [{ name: 'v', hostPath: { path: '/srv' } }] }],
    ['an image volume', { ...NON_ROOT, volumes: [{ name: 'v', image: { reference: 'data' } }] }],
    ['a claim', { ...NON_ROOT, volumes: [CLAIM] }],
    ['a 0440 Secret', { ...NON_ROOT, volumes: [{ name: 'v', secret: { secretName: 's', defaultMode: 0o440 } }] }],
    ['a 0604 Secret', { ...NON_ROOT, volumes: [{ name: 'v', secret: { secretName: 's', defaultMode: 0o604 } }] }],
    ['a 0640 ConfigMap item', { ...NON_ROOT, volumes: [{ name: 'v', configMap: { name: 'c', items: [{ key: 'k', path: 'k', mode: 0o640 }] } }] }],
    ['an emptyDir of two users', createEmptyDirSpec(7, 8)],
    ['a mount of a volume that an operator adds', { ...NON_ROOT, containers: [{ ...APP, ...MOUNTS }] }],
    ['an image that an operator sets', { ...NON_ROOT, containers: [{ name: 'app' }] }],
  ])('with %s has no fsGroup and mode 0444', (_, spec) => {
    expect(getFsGroupAndMode(editSpec(spec, ATTACH))).toEqual([undefined, 0o444]);
  });

  test('in a custom resource has no fsGroup in a template beside volume claims', () => {
    const podTemplate = { spec: { ...NON_ROOT, containers: [APP] } };
    const nodeSets = [{ podTemplate, volumeClaimTemplates: [{ metadata: { name: 'data' } }] }, { podTemplate, volumeClaimTemplates: [] }];
    const edited = editWorkload({ apiVersion: 'example.com/v1', kind: 'Search', spec: { nodeSets } }, ATTACH);
    expect(listSpecs(edited).map(getFsGroupAndMode)).toEqual([[undefined, 0o444], [65532, 0o440]]);
  });

  test('keeps the fsGroup of an earlier edit, and gets mode 0444 once that is removed', () => {
    const edited = editSpec({ securityContext: { fsGroup: 65532 } }, ATTACH);
    expect(editSpec(edited, ATTACH)).toEqual(edited);
    expect(getFsGroupAndMode(editSpec({ ...edited, securityContext: {} }, ATTACH))).toEqual([undefined, 0o444]);
  });

  test('does not have the mode of a handwritten volume replaced', () => {
    const edited = editSpec({}, { attachments: [{ identity: { ...IDENTITY, mode: 0o400 } }] });
    expect(() => editSpec(edited, ATTACH)).toThrow('already has another volume named "store"');
  });
});

describe('a Secure workload', () => {
  const NEW: Edit = { attachments: [], secure: 'new' };
  const getFsGroupSettings = (spec: object, edit = NEW) => {
    const { fsGroup, fsGroupChangePolicy } = editSpec(spec, edit).securityContext;
    return [fsGroup, fsGroupChangePolicy];
  };

  test.each<[string, object, unknown[]]>([
    ['the default UID', {}, [65532, undefined]],
    ['the default UID and a claim', { volumes: [CLAIM] }, [65532, 'OnRootMismatch']],
    ["a claim and cdk8s-plus's default policy", { volumes: [CLAIM], securityContext: { fsGroupChangePolicy: 'Always' } }, [65532, 'OnRootMismatch']],
    ['its own fsGroup and a claim', { volumes: [CLAIM], securityContext: { fsGroup: 5 } }, [5, undefined]],
    ['its own UID', { securityContext: { runAsUser: 7, runAsGroup: 8 } }, [8, undefined]],
    ['its own UID and a claim', { volumes: [CLAIM], securityContext: { runAsUser: 7 } }, [undefined, undefined]],
    ["a container's own UID and a claim", { volumes: [CLAIM], containers: [{ ...APP, securityContext: { runAsUser: 7 } }] }, [undefined, undefined]],
  ])('with %s', (_, spec, expected) => {
    expect(getFsGroupSettings(spec)).toEqual(expected);
  });

  test('keeps a policy that the user chose', () => {
    const spec = { volumes: [CLAIM], securityContext: { fsGroupChangePolicy: 'Always' } };
    expect(getFsGroupSettings(spec, { ...NEW, keepFsGroupChangePolicy: true })).toEqual([65532, 'Always']);
  });
});
