import { editSpec, listVolumeNames, REPLACE_AUTOMOUNT, SECURE } from './support';
import { createApiAccess, createApiAccessProjection } from '../../src/kubernetes/identity';
import { findWorkloads } from '../../src/kubernetes/workload';
import { editWorkload } from '../../src/mutation/edit';
import { getContainerInventory } from '../../src/prediction/inventory';
import { predictPod } from '../../src/prediction/predict';
import { APP, createDeployment, getFindings } from '../support';

const VOLUME_NAME = 'kube-api-access-short-lived';
const getLifetime = (volume: any) => volume.projected.sources[0].serviceAccountToken.expirationSeconds;

/** The effective lifetimes of each container's tokens. */
function predictLifetimes(object: object, automount = true) {
  const pod = predictPod(findWorkloads(object)[0], {}, (kind) => kind === 'ServiceAccount' ? { annotations: {}, automount } : undefined);
  return pod.containers.map((container) => getContainerInventory(container, pod).tokens.map(({ trueSeconds }) => trueSeconds));
}

test('replaceAutomount adds the volume and nothing else', () => {
  const sources = [
    { serviceAccountToken: { expirationSeconds: 3600, path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
  ];
  expect(editSpec({ securityContext: { runAsUser: 7 } }, REPLACE_AUTOMOUNT))
    .toStrictEqual({ containers: [APP], securityContext: { runAsUser: 7 }, volumes: [{ name: VOLUME_NAME, projected: { sources } }] });
});

describe.each([['replaceAutomount', REPLACE_AUTOMOUNT], ['secure', SECURE]])('%s', (_, edit) => {
  const edited = editWorkload(createDeployment({ serviceAccountName: 'web', initContainers: [{ ...APP, name: 'init' }] }), edit);

  test('gives every container a one-hour token, and the result has no findings', () => {
    expect(predictLifetimes(edited)).toEqual([[3600], [3600]]);
    expect(getFindings([edited])).toEqual([]);
  });

  test('gives no token to a pod whose ServiceAccount, absent from the input, turns automounting off', () => {
    expect(predictLifetimes(edited, false)).toEqual([[], []]);
  });

  test('adds no volume to a pod that turns automounting off', () => {
    expect(listVolumeNames(editSpec({ automountServiceAccountToken: false }, edit))).toEqual([]);
  });
});

test('a long grace period extends the lifetime', () => {
  expect(getLifetime(editSpec({ terminationGracePeriodSeconds: 1000 }, REPLACE_AUTOMOUNT).volumes[0])).toBe(5000);
});

test('a container with an API access identity keeps its own token', () => {
  const attachments = [{ identity: createApiAccess('api-access', { expiration: 600 }), containers: ['app'] }];
  expect(predictLifetimes(editWorkload(createDeployment({ containers: [APP, { ...APP, name: 'logs' }] }), { ...SECURE, attachments }))).toEqual([[600], [3600]]);
});

test.each([[3607, 3600], [43_200, 43_200]])('an existing kube-api-access volume of %i s is kept, with %i s', (lifetime, expectedLifetime) => {
  const { volumes } = editSpec({ volumes: [{ name: 'kube-api-access-x7k2p', projected: createApiAccessProjection(lifetime) }] }, REPLACE_AUTOMOUNT);
  expect(volumes).toEqual([{ name: 'kube-api-access-x7k2p', projected: createApiAccessProjection(expectedLifetime) }]);
});

test("on OpenShift the volume keeps admission's service-ca.crt", () => {
  expect(editSpec({}, REPLACE_AUTOMOUNT, { platform: 'openshift' }).volumes[0].projected.sources[3].configMap)
    .toEqual({ name: 'openshift-service-ca.crt', items: [{ key: 'service-ca.crt', path: 'service-ca.crt' }], optional: true });
});

test('a Knative Service, which must mount every volume, mounts only the namespace file', () => {
  const service = { apiVersion: 'serving.knative.dev/v1', kind: 'Service', spec: { template: { spec: { containers: [APP] } } } };
  const edited = editWorkload(service, REPLACE_AUTOMOUNT);
  expect(edited.spec.template.spec.containers[0].volumeMounts).toMatchObject([{ name: VOLUME_NAME, subPath: 'namespace', readOnly: true }]);
  expect([predictLifetimes(edited), predictLifetimes(edited, false), getFindings([edited])]).toEqual([[[3600]], [[]], []]);
  expect(editWorkload(edited, REPLACE_AUTOMOUNT)).toEqual(edited);
  expect(JSON.stringify(editWorkload(edited, { ...SECURE, replaceAutomount: false }))).not.toContain(VOLUME_NAME);
});

test('secure without API access turns automounting off, and removes the volume of an earlier edit', () => {
  const spec = editSpec(editSpec({}, SECURE), { ...SECURE, replaceAutomount: false });
  expect([spec.automountServiceAccountToken, spec.volumes]).toEqual([false, undefined]);
});

test('with the issuer declared, a 3607 s token for that audience is valid for a year', () => {
  const issuer = 'https://oidc.example.com/id/X';
  const volumes = [{ name: 't', projected: { sources: [{ serviceAccountToken: { audience: issuer, expirationSeconds: 3607, path: 'token' } }] } }];
  const containers = [{ ...APP, volumeMounts: [{ name: 't', mountPath: '/t' }] }];
  const deployment = createDeployment({ serviceAccountName: 'web', automountServiceAccountToken: false, containers, volumes });
  expect([{}, { issuer }].map((cluster) => getFindings([deployment], cluster).map(({ rule }) => rule))).toEqual([[], ['token-extended-lifetime']]);
});
