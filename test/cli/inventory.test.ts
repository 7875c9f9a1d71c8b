import { runCommand } from './program';
import { toYaml } from '../../src/manifests/write';
import { createServiceAccount, createToken, createWorkload } from '../rules/cases';
import { createTempDirectory } from '../temp-directory';

const OBJECTS = [
  createServiceAccount({}, { annotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::111122223333:role/web' } }),
  { apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata: { name: 'robot', annotations: { 'kubernetes.io/service-account.name': 'robot' } } },
  createWorkload({
    sources: [createToken({ expirationSeconds: 600 }), { secret: { name: 'robot' } }],
    projected: { defaultMode: 0o400 },
    spec: { automountServiceAccountToken: true, securityContext: { runAsUser: 1000 } },
  }),
];
const runInventory = (format: string, objects: object[] = OBJECTS) => runCommand(['inventory', '--format', format], { input: objects.map(toYaml).join('---\n') });

test('JSON gives each token, file and static token', () => {
  const { workloads: [{ containers: [{ tokens, files }] }], staticTokens } = JSON.parse(runInventory('json').stdout);
  expect(tokens).toEqual([
    { path: '/id/token', audience: 'store', askedSeconds: 600, trueSeconds: 600, renewed: true },
    { path: '/var/run/secrets/kubernetes.io/serviceaccount/token', audience: null, askedSeconds: 3607, trueSeconds: 31_536_000, renewed: true, addedBy: 'admission' },
    { path: '/var/run/secrets/eks.amazonaws.com/serviceaccount/token', audience: 'sts.amazonaws.com', role: 'arn:aws:iam::111122223333:role/web', askedSeconds: 86_400, trueSeconds: 86_400, renewed: true, addedBy: 'the AWS webhook' },
  ]);
  expect(files.slice(0, 2)).toEqual([
    { path: '/id/token', volume: 'id', source: 'serviceAccountToken', owner: 1000, group: 0, mode: '0600', readable: 'yes' },
    { path: '/id/*', volume: 'id', source: 'secret', owner: 0, group: 0, mode: '0400', readable: 'no' },
  ]);
  expect(staticTokens).toEqual([{ object: 'Secret/robot', serviceAccount: 'robot', holders: [{ object: 'Deployment/web', container: 'app', how: 'mounts it at "/id"' }] }]);
});

test.each(['text', 'mermaid'])('%s', (format) => {
  const { status, stdout } = runInventory(format);
  expect([status, stdout]).toEqual([0, expect.stringContaining('365d')]);
  expect(stdout).toMatchSnapshot();
});

test('a token that another mount hides is not listed', () => {
  const hidden = createWorkload({ mounts: [{ name: 'other', mountPath: '/id/' }], volumes: [{ name: 'other', emptyDir: {} }] });
  expect(JSON.parse(runInventory('json', [hidden]).stdout).workloads[0].containers[0].tokens).toEqual([]);
});

test('an audience stays text in Mermaid', () => {
  const { stdout } = runInventory('mermaid', [createWorkload({ sources: [createToken({ audience: '"]) --> x\n%%{init}%% <b>`' })] })]);
  expect(stdout).toBe('flowchart LR\n  n0["Deployment/web"] -->|"app, 1h"| n1(["#34;#93;) --#62; x#92;u000a#37;#37;#123;init#125;#37;#37; #60;b#62;#96;"])\n');
});

test.each(['text', 'json', 'mermaid'])('%s lists skipped input', (format) => {
  const cwd = createTempDirectory({ 'web.yaml': toYaml(createWorkload()), 'chart/Chart.yaml': 'name: chart' });
  expect(runCommand(['inventory', '.', '--format', format], { cwd })).toEqual({ status: 0, stderr: '', stdout: expect.stringMatching(/skipped[^]*chart\/Chart\.yaml/) });
});

test('the size of the report is linear for a large shared ConfigMap and for token Secrets of one name', () => {
  const data = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`key-${index}`, 'value']));
  const workload = createWorkload({ sources: [{ configMap: { name: 'settings' } }, { secret: { name: 'robot' } }] });
  const { workloads, staticTokens } = JSON.parse(runInventory('json', [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data }, OBJECTS[1], OBJECTS[1], workload]).stdout);
  expect(workloads[0].containers[0].files.filter(({ source }: any) => source === 'configMap')).toMatchObject([{ path: '/id/*' }]);
  expect(staticTokens.map(({ holders }: any) => holders.length)).toEqual([1, 0]);
});
