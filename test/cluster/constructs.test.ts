import { ApiObject, Chart, Cron, Duration, JsonPatch, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import * as kplus34 from 'cdk8s-plus-34';
import { apply, toListJson, decodeClaims, waitUntil, getObject, IMAGES, kubectl, waitForPods, runShell, tryKubectl, useNamespace } from './cluster';
import { createLocalVolume } from './local-volume';
import {
  ApiAccessVolume, ClusterProfile, DownwardApiField, Platform, ProjectedVolume, ProjectionSource, ResourceField,
  SecureCronJob, SecureDaemonSet, SecureDeployment, SecureJob, SecurePod, SecureStatefulSet, WorkloadIdentityVolume,
} from '../../src';
import { editWorkload } from '../../src/mutation/edit';
import { createTempDirectory } from '../temp-directory';

const restricted = useNamespace('restricted', { 'pod-security.kubernetes.io/enforce': 'restricted', 'pod-security.kubernetes.io/warn': 'restricted' });
const plain = useNamespace('attached');

const createContainer = (props: Partial<kplus.ContainerProps> = {}) => {
  return { image: IMAGES.root, imagePullPolicy: kplus.ImagePullPolicy.NEVER, resources: {}, ...props };
};

function createSecureWorkloads(platform: Platform) {
  const chart = new Chart(Testing.app(), platform, { namespace: restricted });
  ClusterProfile.set(chart, { platform });
  const identity = new WorkloadIdentityVolume(chart, 'store', { audience: 'store' });
  const props = { containers: [createContainer()], initContainers: [createContainer({ command: ['true'] })], identities: [identity] };
  new SecurePod(chart, 'pod', props);
  new SecureDeployment(chart, 'deployment', { ...props, replicas: 1 });
  new SecureStatefulSet(chart, 'stateful-set', { ...props, containers: [createContainer({ ports: [{ number: 80 }] })] });
  new SecureDaemonSet(chart, 'daemon-set', props);
  new SecureJob(chart, 'job', props);
  const cronJob = new SecureCronJob(chart, 'cron-job', { ...props, schedule: Cron.annually() });
  return { manifests: toListJson(Testing.synth(chart)), cronJob, identity };
}

test('the namespace rejects a stock cdk8s-plus pod', () => {
  const chart = Testing.chart();
  new kplus.Pod(chart, 'stock', { containers: [createContainer()] });
  expect(tryKubectl(['apply', '-n', restricted, '-f', '-'], toListJson(Testing.synth(chart))).stderr).toContain('violates PodSecurity');
});

test('every Secure workload is admitted to "restricted" with no warning, runs as 65532 and reads only its own token', async () => {
  const { manifests, cronJob, identity } = createSecureWorkloads(Platform.KUBERNETES);
  expect(tryKubectl(['apply', '-f', '-'], manifests)).toMatchObject({ status: 0, stderr: '' });
  kubectl(['create', 'job', '-n', restricted, 'now', `--from=cronjob/${cronJob.name}`]);
  await waitUntil(() => expect(getObject(restricted, 'pods').items).toHaveLength(6));
  await waitForPods(restricted);

  const subjects = getObject(restricted, 'pods').items.map(({ metadata: { name } }: any) => {
    expect(runShell(restricted, name, 'id -u; id -g; ls /var/run/secrets', 'main')).toBe('65532\n65532\nidentities\n');
    const token = decodeClaims(runShell(restricted, name, `cat ${identity.tokenFile}`, 'main'));
    expect([token.aud, token.exp - token.iat, token['kubernetes.io'].pod.name]).toEqual([['store'], 3600, name]);
    return token.sub;
  });
  expect(new Set(subjects).size).toBe(6);
});

test.each([Platform.OPENSHIFT, Platform.WINDOWS])('the manifests for %s are admitted to "restricted" with no warning', (platform) => {
  const { manifests } = createSecureWorkloads(platform);
  kubectl(['apply', '-f', '-'], toListJson(JSON.parse(manifests).items.filter(({ kind }: any) => kind === 'ServiceAccount')));
  expect(tryKubectl(['apply', '--dry-run=server', '-f', '-'], manifests)).toMatchObject({ status: 0, stderr: '' });
});

test.each<[string, 'new' | 'existing', () => object]>([
  ['a cdk8s-plus-34 pod', 'new', () => {
    const chart = Testing.chart();
    new kplus34.Pod(chart, 'pod', { containers: [{ image: IMAGES.root }] });
    return Testing.synth(chart)[0].spec;
  }],
  ['a pod with Linux-only fields', 'existing', () => ({
    hostUsers: true,
    shareProcessNamespace: false,
    securityContext: { fsGroup: 7, supplementalGroups: [], seccompProfile: { type: 'RuntimeDefault' } },
    containers: [{ name: 'app', image: IMAGES.root, securityContext: { runAsUser: 7, capabilities: { drop: ['ALL'] } } }],
  })],
])('%s, secured for Windows, is admitted to "restricted"', (_, secure, createSpec) => {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'windows' }, spec: createSpec() };
  const secured = editWorkload(pod, { attachments: [], secure, replaceAutomount: true }, { platform: 'windows' });
  expect(tryKubectl(['create', '-n', restricted, '--dry-run=server', '-f', '-'], toListJson([secured]))).toMatchObject({ status: 0, stderr: '' });
});

test('a Secure StatefulSet writes its new, root-owned claim and reads its token', async () => {
  const chart = new Chart(Testing.app(), 'stateful', { namespace: restricted });
  const identity = new WorkloadIdentityVolume(chart, 'store', { audience: 'store' });
  const statefulSet = new SecureStatefulSet(chart, 'db', { metadata: { name: 'db' }, containers: [createContainer({ ports: [{ number: 80 }] })], identities: [identity] });
  const storage = kplus.k8s.Quantity.fromString('1Gi');
  ApiObject.of(statefulSet).addJsonPatch(
    JsonPatch.add('/spec/volumeClaimTemplates', [{ metadata: { name: 'data' }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } } }]),
    JsonPatch.add('/spec/template/spec/containers/0/volumeMounts', [{ name: 'data', mountPath: '/data' }]),
  );
  apply(restricted, [createLocalVolume(restricted, 'data-db-0', createTempDirectory()), ...Testing.synth(chart)]);
  await waitForPods(restricted, 'db-0');

  expect(getObject(restricted, 'pod/db-0').spec.securityContext).toMatchObject({ fsGroup: 65532, fsGroupChangePolicy: 'OnRootMismatch' });
  expect(runShell(restricted, 'db-0', 'echo row >/data/table; cat /data/table; stat -c %u:%g /data /data/table')).toBe('row\n0:65532\n65532:65532\n');
  expect(decodeClaims(runShell(restricted, 'db-0', `cat ${identity.tokenFile}`))).toMatchObject({ aud: ['store'], sub: 'system:serviceaccount:restricted:db' });
});

test('an ApiAccessVolume lasts an hour and carries the grant', async () => {
  const chart = new Chart(Testing.app(), 'api', { namespace: plain });
  const pod = new SecurePod(chart, 'reader', { containers: [createContainer({ image: IMAGES.node })], identities: [new ApiAccessVolume(chart, 'api')] });
  const settings = new kplus.ConfigMap(chart, 'settings', { data: { greeting: 'hello' } });
  settings.permissions.grantRead(pod);
  apply(plain, Testing.synth(chart));
  await waitForPods(plain, pod.name);

  const inDirectory = 'cd /var/run/secrets/kubernetes.io/serviceaccount;';
  const token = decodeClaims(runShell(plain, pod.name, `${inDirectory} cat token`));
  expect(token.exp - token.iat).toBe(3600);
  const response = runShell(plain, pod.name, `${inDirectory} NODE_EXTRA_CA_CERTS=ca.crt node -e '
    fetch(process.argv[1], { headers: { authorization: "Bearer " + fs.readFileSync("token") } }).then((response) => response.text()).then(console.log)
  ' https://$KUBERNETES_SERVICE_HOST/api/v1/namespaces/$(cat namespace)/configmaps/${settings.name}`);
  expect(JSON.parse(response).data).toEqual({ greeting: 'hello' });
});

test('attachTo leaves an owner-only key unreadable, and a native sidecar reads every kind of file', async () => {
  const chart = new Chart(Testing.app(), 'raw', { namespace: plain });
  const secret = new kplus.Secret(chart, 'ssh', { stringData: { id: 'placeholder' } });
  const base = { image: IMAGES.user, imagePullPolicy: 'Never' };
  const pod = new ApiObject(chart, 'pod', {
    apiVersion: 'v1',
    kind: 'Pod',
    spec: {
      terminationGracePeriodSeconds: 1000,
      initContainers: [{ ...base, name: 'sidecar', restartPolicy: 'Always', resources: { limits: { memory: '64Mi' } } }],
      containers: [{ ...base, name: 'app', volumeMounts: [{ name: 'ssh', mountPath: '/ssh' }] }],
      volumes: [{ name: 'ssh', secret: { secretName: secret.name, defaultMode: 0o400 } }],
    },
  });
  new ProjectedVolume(chart, 'files', {
    mountPath: '/files',
    sources: [
      ProjectionSource.fromServiceAccountToken({ audience: 'store', path: 'token' }),
      ProjectionSource.fromServiceAccountToken({ audience: 'other', path: 'short', expiration: Duration.minutes(10) }),
      ProjectionSource.fromSecret(secret),
      ProjectionSource.fromConfigMapName('absent', { optional: true }),
      ProjectionSource.fromDownwardApi([
        { path: 'pod/namespace', field: DownwardApiField.NAMESPACE, mode: 0o555 },
        { path: 'memory', field: DownwardApiField.resource(ResourceField.MEMORY_LIMIT, { container: 'sidecar', divisor: '1Mi' }) },
      ]),
    ],
  }).attachTo(pod, { containers: ['sidecar'] });
  apply(plain, Testing.synth(chart));
  await waitForPods(plain, pod.name);

  expect(runShell(plain, pod.name, 'id -u; stat -L -c "%u:%g %a" /ssh/id; test -e /files || echo none', 'app')).toBe('10001\n0:0 400\nnone\n');
  expect(runShell(plain, pod.name, 'cd /files; cat id pod/namespace memory; stat -L -c " %a" token pod/namespace', 'sidecar')).toBe('placeholderattached64 444\n 555\n');
  const lifetimes = ['token', 'short'].map((file) => decodeClaims(runShell(plain, pod.name, `cat /files/${file}`, 'sidecar'))).map(({ exp, iat }) => exp - iat);
  expect(lifetimes).toEqual([5000, 600]);
});
