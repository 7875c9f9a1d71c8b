import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installTool } from './install-tool';
import { parseObjects, toYamlStream } from '../blueprint/support';
import { CLI } from '../cli/program';
import { createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const ROOT = join(__dirname, '../..');
const WEB = toYamlStream([createDeployment({ automountServiceAccountToken: true })]);

describe('the Helm 4 plugin', () => {
  const cwd = createTempDirectory({ 'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n', 'chart/templates/web.yaml': WEB });
  const env = { ...process.env, HELM_DATA_HOME: cwd, HELM_CACHE_HOME: cwd, HELM_CONFIG_HOME: cwd, KUBECONFIG: join(cwd, 'no-cluster') };
  let helm: string;

  /** Standard error is a pipe, as in a CI job. */
  function renderChart(blueprint: string) {
    writeFileSync(join(cwd, 'blueprint.yaml'), blueprint);
    const script = 'set -o pipefail; { "$0" template web ./chart --post-renderer cdk8s-workload-identity 2>&1 >&3 | cat >&2; } 3>&1';
    return spawnSync('bash', ['-c', script, helm], { cwd, env, encoding: 'utf8' });
  }

  beforeAll(() => {
    helm = join(installTool('kubernetes-helm=4.2.0'), 'helm');
    expect(spawnSync(helm, ['plugin', 'install', join(ROOT, 'helm-plugin')], { env }).status).toBe(0);
  });

  test('prints nothing but the manifests when there is no finding', () => {
    expect(renderChart('replaceAutomount: [{}]')).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('kube-api-access-short-lived') });
  });

  test('fails Helm with the text of an error', () => {
    expect(renderChart('secure: [{name: wbe}]')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(/blueprint\.yaml:1:10: .*matches no workload/) });
  });

  test('prints a warning, and keeps it as a comment in the manifests', () => {
    const { status, stdout, stderr } = renderChart('{}');
    expect([status, stderr, stdout]).toEqual([0, expect.stringContaining('warning [token-automounted]'), expect.stringMatching(/^# .*warning \[token-automounted\]/m)]);
    expect(parseObjects(stdout)).toEqual(parseObjects(WEB));
  });
});

test('the documented Kustomize transformer applies a blueprint, and its error stops the build', () => {
  const transformer = /```yaml\n(# workload-identity\.yaml\n.*?)```/s.exec(readFileSync(join(ROOT, 'docs/blueprints.md'), 'utf8'))![1];
  const cwd = createTempDirectory({
    'kustomization.yaml': 'resources: [web.yaml]\nnamePrefix: shop-\ntransformers: [workload-identity.yaml]\n',
    'workload-identity.yaml': transformer,
    'web.yaml': WEB,
  });
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(CLI, join(cwd, 'node_modules/.bin/cdk8s-workload-identity'));
  const buildWith = (blueprint: string) => {
    writeFileSync(join(cwd, 'blueprint.yaml'), blueprint);
    return spawnSync(join(installTool('kustomize=5.8.1'), 'kustomize'), ['build', '--enable-alpha-plugins', '--enable-exec', cwd], { encoding: 'utf8' });
  };
  const { status, stdout } = buildWith('replaceAutomount: [{name: shop-web}]');
  expect([status, parseObjects(stdout)]).toMatchObject([0, [{ spec: { template: { spec: { volumes: [{ name: 'kube-api-access-short-lived' }] } } } }]]);
  expect(buildWith('replaceAutomount: [{name: api}]')).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('matches no workload') });
});
