// The mutating policy gives every new pod an API token of an hour.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { createDryRun, createPolicies, getInjectedLifetime, SERVES_MUTATING_POLICY, usePolicies } from './admission-client';
import { decodeClaims, IMAGES, runShell, useNamespace, waitForPods, waitUntil } from './cluster';
import { INJECTION_LABELS, startSidecarInjector } from './sidecar-injector';
import { getDefaultLifetime, LIFETIME } from '../../src/kubernetes/token';
import { createPod, wrapTemplate } from '../admission/pods';
import { API, createApiToken, createToken } from '../rules/cases';

const CONTAINER = { name: 'app', image: IMAGES.user, imagePullPolicy: 'Never' };
const AUTOMOUNT = { automountServiceAccountToken: true };

async function createAsync(namespace: string, object: object) {
  const creation = promisify(execFile)('kubectl', ['create', '-n', namespace, '-f', '-']);
  creation.child.stdin!.end(JSON.stringify(object));
  await creation;
}

(SERVES_MUTATING_POLICY ? describe : describe.skip)('shortenApiToken', () => {
  const namespace = useNamespace('admission-shorten');
  const controlNamespace = useNamespace('admission-control');
  usePolicies(namespace, () => createPolicies(namespace, { action: 'deny', shortenApiToken: true }));

  test.each([[namespace, LIFETIME.default], [controlNamespace, LIFETIME.year]])('in %s, the token of a plain pod and of its injected sidecar lasts %d s', async (target, seconds) => {
    const pod = wrapTemplate('Pod', { metadata: { labels: INJECTION_LABELS }, spec: { containers: [CONTAINER] } });
    const stopInjector = await startSidecarInjector(target, { ...CONTAINER, name: 'sidecar' });
    try {
      await waitUntil(async () => expect((await createDryRun(target, pod)).body.spec.containers).toHaveLength(2));
      await createAsync(target, pod);
      // Only the sidecar needs the injected volume here, so admission adds that after the webhook.
      const ownToken = createPod({ metadata: { name: 'own-token' }, podMetadata: { labels: INJECTION_LABELS }, sources: [createApiToken()], mount: { mountPath: API }, spec: AUTOMOUNT });
      expect(getInjectedLifetime((await createDryRun(target, ownToken)).body)).toBe(seconds === LIFETIME.year ? LIFETIME.extended : seconds);
    } finally {
      stopInjector();
    }
    await waitForPods(target);
    const lifetimes = ['app', 'sidecar'].map((container) => decodeClaims(runShell(target, 'web', `cat ${API}/token`, container))).map(({ exp, iat }) => exp - iat);
    expect(lifetimes).toEqual([seconds, seconds]);
  });

  test.each([0, 720, 721, 3600, 17_280, 17_281, 2 ** 53 - 1])('a grace period of %d s gets the same lifetime as from an edit', async (terminationGracePeriodSeconds) => {
    const pod = createPod({ metadata: { name: 'slow' }, spec: { ...AUTOMOUNT, terminationGracePeriodSeconds } });
    expect(getInjectedLifetime((await createDryRun(namespace, pod)).body)).toBe(getDefaultLifetime(pod.spec));
  });

  test.each([
    ['no automounted token', {}],
    ['3607 s for another audience', { sources: [createToken({ expirationSeconds: 3607 })] }],
    ['a lifetime that its author chose', { volumes: [{ name: 'kube-api-access-own', projected: { sources: [createApiToken({ expirationSeconds: 7200 })] } }], spec: AUTOMOUNT }],
    ['no sources', { volumes: [{ name: 'kube-api-access-own', projected: {} }] }],
  ])('a pod with %s is not changed', async (_, parts) => {
    const [mutated, control] = await Promise.all([namespace, controlNamespace].map((target) => createDryRun(target, createPod({ ...parts, metadata: { name: 'unchanged' } }))));
    expect(mutated.messages).toEqual([]);
    expect(mutated.body.spec).toEqual(control.body.spec);
  });

  test.each([['its client never reloads the token', LIFETIME.extended], [' ', LIFETIME.default]])('with token-automounted suppressed for the reason %j, a pod requests %d s', async (reason, seconds) => {
    const pod = createPod({ spec: AUTOMOUNT, metadata: { name: 'legacy', annotations: { 'cdk8s-workload-identity/ignore-token-automounted': reason } } });
    expect(getInjectedLifetime((await createDryRun(namespace, pod)).body)).toBe(seconds);
  });
});
