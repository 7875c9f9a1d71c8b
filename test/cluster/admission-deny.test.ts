// A policy that denies rejects new violations, and cannot cause an outage.
import { createDryRun, createPolicies, SERVES_VALIDATING_POLICY, usePolicies, withFailurePolicyFail } from './admission-client';
import { apply, getObject, IMAGES, kubectl, toListJson, tryKubectl, useNamespace, waitForPods, waitUntil } from './cluster';
import { createLargePod, createObject, createPod, WORKLOAD_KINDS } from '../admission/pods';
import { createApiToken } from '../rules/cases';

const SUBPATH = { mount: { subPath: 'token' } };
const SUPPRESSION = { annotations: { 'cdk8s-workload-identity/ignore-token-subpath': 'read once, at start' } };
// The image's own command exits with 0 on SIGTERM, which can complete a Job when its pod is deleted.
const RUNNABLE = {
  container: { image: IMAGES.user, imagePullPolicy: 'Never', command: ['sleep', '3600'] }, spec: { terminationGracePeriodSeconds: 0 },
};
const CONTROLLER_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicationController', 'Job', 'CronJob'];

const createTokenSecret = (name: string, serviceAccount = 'default') => ({
  apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata: { name, annotations: { 'kubernetes.io/service-account.name': serviceAccount } },
});

const describeIfServed = SERVES_VALIDATING_POLICY ? describe : describe.skip;

describeIfServed('a policy that denies', () => {
  const namespace = useNamespace('admission-deny');
  const run = (...args: string[]) => kubectl(['-n', namespace, ...args]);
  const listPodUids = (app: string): string[] => getObject(namespace, 'pods', `--selector=app=${app}`).items.map(({ metadata }: any) => metadata.uid);
  const tryApply = (object: object) => tryKubectl(['apply', '-n', namespace, '-f', '-'], toListJson([object]));

  beforeAll(async () => {
    apply(namespace, [
      ...[...CONTROLLER_KINDS, 'Pod'].map((kind) => createObject(kind, { ...SUBPATH, ...RUNNABLE, metadata: { name: kind.toLowerCase() } })),
      createObject('PodTemplate', { metadata: { name: 'clean' } }),
      createObject('PodTemplate', { ...SUBPATH, metadata: { name: 'violating' } }),
      createTokenSecret('old'),
    ]);
    await waitUntil(() => expect(getObject(namespace, 'secret/old').data.token).toBeDefined());
  });
  usePolicies(namespace, () => createPolicies(namespace, { action: 'deny' }));

  // It comes first, as the schedule fires only at the next full minute.
  test('an existing CronJob can be updated', () => {
    expect(run('patch', 'cronjob/cronjob', '-p', '{"spec": {"schedule": "* * * * *", "concurrencyPolicy": "Forbid"}}')).toContain('patched');
  });

  test.each(WORKLOAD_KINDS)('a new %s is denied unless it is clean or suppressed', async (kind) => {
    expect(await createDryRun(namespace, createObject(kind, SUBPATH))).toMatchObject({ isAdmitted: false, ruleIds: ['token-subpath'] });
    const clean = { spec: { automountServiceAccountToken: true } };
    for (const parts of [clean, { ...SUBPATH, metadata: SUPPRESSION }, { ...SUBPATH, podMetadata: SUPPRESSION }]) {
      expect(await createDryRun(namespace, createObject(kind, parts))).toMatchObject({ isAdmitted: true, messages: [] });
    }
  });

  test('an existing Deployment can scale, restart, be updated and be deleted', async () => {
    run('scale', 'deployment/deployment', '--replicas=2');
    await waitUntil(() => expect(listPodUids('deployment')).toHaveLength(2));
    const oldUids = listPodUids('deployment');
    run('rollout', 'restart', 'deployment/deployment');
    run('set', 'env', 'deployment/deployment', 'LOG_LEVEL=debug');
    run('label', 'deployment/deployment', 'team=shop');
    run('rollout', 'status', 'deployment/deployment', '--timeout=180s');
    await waitUntil(() => expect(listPodUids('deployment').map((uid) => oldUids.includes(uid))).toEqual([false, false]));
    run('delete', 'deployment/deployment', '--cascade=foreground', '--timeout=120s');
    expect(listPodUids('deployment')).toEqual([]);
  });

  test.each(['statefulset', 'daemonset', 'replicationcontroller', 'job'])('an existing %s replaces a deleted pod', async (name) => {
    await waitUntil(() => expect(listPodUids(name)).toHaveLength(1));
    const oldUids = listPodUids(name);
    run('delete', 'pods', `--selector=app=${name}`, '--wait=false');
    await waitUntil(() => expect(listPodUids(name).filter((uid) => !oldUids.includes(uid))).toHaveLength(1));
  });

  test('an existing Pod can be updated and deleted', () => {
    run('label', 'pod/pod', 'team=shop');
    expect(run('delete', 'pod/pod', '--wait=false')).toContain('deleted');
  });

  test('a suppression on a Deployment also covers its ReplicaSet and its pods', async () => {
    apply(namespace, [createObject('Deployment', { ...SUBPATH, ...RUNNABLE, metadata: { name: 'suppressed', ...SUPPRESSION } })]);
    await waitForPods(namespace, '--selector=app=suppressed');
    expect(listPodUids('suppressed')).toHaveLength(1);
  });

  test('an update is denied for the violation that it adds, even beside an old one of the same rule', () => {
    const update = (name: string, parts: object) => tryApply(createObject('PodTemplate', { ...parts, metadata: { name } }));
    expect(update('clean', SUBPATH).stderr).toContain('[token-subpath]');
    expect(update('violating', { ...SUBPATH, sources: [createApiToken({ expirationSeconds: 3607 })] }).stderr).toContain('[token-extended-lifetime]');
    expect(update('violating', { ...SUBPATH, mounts: [{ name: 'id', mountPath: '/second', subPath: 'token' }] }).stderr).toMatch(/at "\/second".*\[token-subpath\]/);
    expect(update('violating', { ...SUBPATH, mounts: [{ name: 'id', mountPath: '/second' }] })).toMatchObject({ status: 0, stderr: '' });
    expect(update('violating', {})).toMatchObject({ status: 0, stderr: '' });
    expect(update('violating', SUBPATH).stderr).toContain('[token-subpath]');
  });

  test("an owner reference exempts an operator's pod, but not one that a user or a pipeline creates", async () => {
    run('create', 'role', 'deployer', '--verb=create', '--resource=pods');
    run('create', 'rolebinding', 'deployer', '--role=deployer', `--serviceaccount=${namespace}:default`);
    const asServiceAccount = { 'impersonate-user': `system:serviceaccount:${namespace}:default` };
    const createOwnedPod = (apiVersion: string, kind: string) => createPod({ ...SUBPATH, metadata: { ownerReferences: [{ apiVersion, kind, name: 'owner', uid: '1', controller: true }] } });
    await waitUntil(async () => expect(await createDryRun(namespace, createOwnedPod('example.com/v1', 'Database'), asServiceAccount)).toMatchObject({ isAdmitted: true }));
    for (const [pod, headers] of [[createOwnedPod('example.com/v1', 'Database'), {}], [createOwnedPod('apps/v1', 'ReplicaSet'), asServiceAccount], [createPod(SUBPATH), asServiceAccount]]) {
      expect(await createDryRun(namespace, pod, headers)).toMatchObject({ isAdmitted: false, ruleIds: ['token-subpath'] });
    }
  });

  test('a new token Secret is denied, and the token controller still updates an old one', async () => {
    expect(await createDryRun(namespace, createTokenSecret('new'))).toMatchObject({ isAdmitted: false, ruleIds: ['static-token'] });
    expect(await createDryRun(namespace, { ...createTokenSecret('new'), type: 'Opaque' })).toMatchObject({ isAdmitted: true, messages: [] });
    run('patch', 'secret/old', '-p', '{"data": {"token": null}}');
    await waitUntil(() => expect(getObject(namespace, 'secret/old').data.token).toBeDefined());
  });

  test('50 containers with 200 mounts each are admitted, and denied for one subPath', async () => {
    const pod = createLargePod();
    expect((await createDryRun(namespace, pod)).messages).toEqual([]);
    pod.spec.containers[49].volumeMounts[199].subPath = 'token';
    expect((await createDryRun(namespace, pod)).ruleIds).toEqual(['token-subpath']);
  });

  describe('beside a control whose failurePolicy is Fail', () => {
    const controlNamespace = useNamespace('admission-cost');
    usePolicies(controlNamespace, () => withFailurePolicyFail(createPolicies(controlNamespace, { action: 'deny', rules: ['token-subpath'] })));

    test("a valid pod that exceeds CEL's cost limit is admitted", async () => {
      const pod = createLargePod({ projected: { sources: [createApiToken(), { configMap: { name: 'settings' } }] } }, { subPath: 'app.conf' });
      expect((await createDryRun(controlNamespace, pod)).messages).toEqual([expect.stringMatching(/cost (limit|budget)/)]);
      expect((await createDryRun(namespace, pod)).messages).toEqual([]);
    });
  });

  test('an existing CronJob starts its Jobs and their pods', async () => {
    await waitUntil(() => expect(listPodUids('cronjob')).not.toEqual([]), 150);
  });
});

describeIfServed('a policy with chosen rules and namespaces, and no suppressions', () => {
  const labels = { 'example.com/admission-test': 'selected' };
  const selected = useNamespace('admission-selected', labels);
  const excluded = useNamespace('admission-excluded', labels);
  const unlabelled = useNamespace('admission-unlabelled');
  usePolicies(selected, () => createPolicies(selected, {
    action: 'deny', rules: ['token-subpath'], allowSuppressions: false, namespaces: undefined, namespaceLabels: labels, excludeNamespaces: [excluded],
  }));

  test.each([
    ['denies a suppressed violation', selected, { ...SUBPATH, metadata: SUPPRESSION }, false],
    ['admits a violation of another rule', selected, { projected: { defaultMode: 444 } }, true],
    ['skips an excluded namespace', excluded, SUBPATH, true],
    ['skips a namespace without the label', unlabelled, SUBPATH, true],
  ])('%s', async (_, namespace, parts, isAdmitted) => {
    expect(await createDryRun(namespace, createPod(parts))).toMatchObject({ isAdmitted });
  });
});
