import { ATTACH, IDENTITY, listSpecs, listVolumeNames, REPLACE_AUTOMOUNT, SECURE } from './support';
import { listAttachedWorkloads } from '../../src/blueprint/bindings';
import { EMPTY_LOOKUP } from '../../src/kubernetes/referenced-objects';
import { editWorkload } from '../../src/mutation/edit';
import { findIntroducedErrors } from '../../src/validation/validated-edit';
import { APP, createDeployment } from '../support';

test('an edit does not mutate the original, shares its unchanged values, and is idempotent', () => {
  const original = createDeployment({ containers: [{ ...APP, env: [{ name: 'A' }], securityContext: { capabilities: { drop: ['NET_RAW'] } } }], securityContext: {} });
  const originalJson = JSON.stringify(original);
  const edit = { ...SECURE, ...ATTACH };
  const edited = editWorkload(original, edit);
  expect(JSON.stringify(original)).toBe(originalJson);
  expect(edited.spec.selector).toBe(original.spec.selector);
  expect(JSON.stringify(editWorkload(edited, edit))).toBe(JSON.stringify(edited));
});

test.each(['initContainers', 'containers', 'ephemeralContainers'])('a field of the wrong type in %s is rejected', (list) => {
  expect(() => editWorkload(createDeployment({ [list]: [{ ...APP, env: {} }] }), SECURE)).toThrow(`${list}[0].env is not a list of maps`);
});

describe('a custom resource with several pod templates', () => {
  const createGroup = (name: string, spec = {}) => ({ template: { spec: { serviceAccountName: name, containers: [{ ...APP, name }], ...spec } } });
  const createRayCluster = (workerSpec = {}) => ({
    apiVersion: 'ray.io/v1',
    kind: 'RayCluster',
    metadata: { name: 'ray' },
    spec: { headGroupSpec: createGroup('head'), workerGroupSpecs: [createGroup('worker'), createGroup('worker', workerSpec)] },
  });

  test('has each one edited', () => {
    const original = createRayCluster();
    const edited = editWorkload(original, { ...REPLACE_AUTOMOUNT, attachments: [{ identity: IDENTITY }] });
    expect(listSpecs(edited).map(listVolumeNames)).toEqual(Array(3).fill(['store', 'kube-api-access-short-lived']));
    expect(original).toEqual(createRayCluster());
  });

  test('has a template that a YAML alias repeats edited once at each position', () => {
    const group = createGroup('worker');
    const edited = editWorkload({ ...createRayCluster(), spec: { groups: [group, group] } }, REPLACE_AUTOMOUNT);
    expect(listSpecs(edited).map(listVolumeNames)).toEqual(Array(2).fill(['kube-api-access-short-lived']));
    expect(group).toEqual(createGroup('worker'));
  });

  test('gets an identity only in the templates that have a named container', () => {
    const attachment = { identity: IDENTITY, containers: ['worker'] };
    expect(listSpecs(editWorkload(createRayCluster(), { attachments: [attachment] })).map(listVolumeNames)).toEqual([[], ['store'], ['store']]);
    expect(listAttachedWorkloads(createRayCluster(), attachment.containers).map(({ spec }) => spec.serviceAccountName)).toEqual(['worker', 'worker']);
  });

  test('rejects a container name that no template has', () => {
    expect(() => editWorkload(createRayCluster(), ATTACH)).toThrow('no container named "app" to mount "store"; name one of "head", "worker"');
  });

  test('is validated in each one', () => {
    expect(() => editWorkload(createRayCluster({ hostPID: true }), SECURE)).toThrow('spec.workerGroupSpecs[1].template.spec.hostPID is true');
    const original = createRayCluster({ securityContext: { runAsNonRoot: true }, volumes: [{ name: 'data', nfs: {} }] });
    const edit = { attachments: [{ identity: { ...IDENTITY, mode: 0o440 } }] };
    expect(findIntroducedErrors(original, editWorkload(original, edit), edit, {}, EMPTY_LOOKUP))
      .toMatchObject([{ fieldPath: expect.arrayContaining(['workerGroupSpecs', 1]), message: expect.stringContaining('the nfs volume "data"') }]);
  });
});
