// `check --render` with the real helm and kustomize.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import { installTool } from './install-tool';
import { createSubpathPod, SUBPATH } from '../cli/check-fixtures';
import { CLI, runCommand } from '../cli/program';
import { createTempDirectory } from '../temp-directory';

const CLEAN = SUBPATH.replace(', subPath: token', '');
const createChartFile = (rest = '') => `apiVersion: v2\nname: named-unlike-its-directory\nversion: 1.0.0\n${rest}`;
const createEnv = (...tools: string[]) => ({ PATH: [...tools.map(installTool), process.env.PATH].join(delimiter), HOME: createTempDirectory() });
const listLocations = (findings: any[]) => findings.map(({ file, line, object }) => `${file}:${line} ${object}`);

function checkRendered(files: Record<string, string>, env: NodeJS.ProcessEnv, ...args: string[]) {
  const { status, stdout, stderr } = runCommand(['check', '.', '--render', '--format=json', ...args], { cwd: createTempDirectory(files), env });
  return { status, output: stdout + stderr, ...JSON.parse(stdout) };
}

/** Runs `check --render` on files that refer to a local HTTP server, and counts the requests that it gets. */
async function countRequests(createFiles: (url: string) => Record<string, string>, env: NodeJS.ProcessEnv) {
  let requestCount = 0;
  const server = createServer((_, response) => response.end(String(++requestCount && '{}'))).listen(0, '127.0.0.1');
  try {
    await once(server, 'listening');
    const cwd = createTempDirectory(createFiles(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
    const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'check', '.', '--render', '--format=json'], { cwd, env });
    return { requestCount, ...JSON.parse(stdout) };
  } finally {
    server.close();
  }
}

describe.each(['3.15.1', '4.2.0'])('Helm %s', (version) => {
  const env = createEnv(`kubernetes-helm=${version}`);

  test('findings are located in the templates of a chart and of its subchart', () => {
    const template = (name: string) => SUBPATH.replace(' {name: web, namespace: shop}', `\n  name: ${name}\n  namespace: {{ .Release.Namespace }}`);
    const { status, findings, skipped, checked } = checkRendered({
      'app/Chart.yaml': createChartFile(),
      'app/values.yaml': 'enabled: true\nmounts: [{name: id, mountPath: /token, subPath: token}]',
      'app/templates/pods.yaml': `{{- if .Values.enabled }}\n${template('{{ .Release.Name }}')}---\n${template('hook-{{ randAlpha 5 | lower }}')}{{- end }}\n`,
      'app/templates/values.yaml': template('values').replace(/- \{name: id.*/, '{{- toYaml .Values.mounts | nindent 4 }}'),
      'app/charts/sub/Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0',
      'app/charts/sub/templates/pod.yaml': SUBPATH,
    }, env, '--namespace=staging');
    expect([status, skipped, checked.workloads]).toEqual([1, [], 4]);
    expect(listLocations(findings).sort()).toEqual([
      'app/charts/sub/templates/pod.yaml:11 Pod/shop/web',
      'app/templates/pods.yaml:14 Pod/staging/release-name',
      'app/templates/pods.yaml:33 Pod/staging/hook-*',
      'app/templates/values.yaml:12 Pod/staging/values',
    ]);
  });

  test('a chart that needs more input is skipped, a syntax error is exit 2, and no value is printed', () => {
    const { status, output, skipped, errors } = checkRendered({
      'broken/Chart.yaml': createChartFile(),
      'broken/templates/pod.yaml': `${CLEAN}{{ end }}`,
      'dependency/Chart.yaml': createChartFile('dependencies: [{name: db, version: 1.0.0, repository: "file://../db"}]'),
      'library/Chart.yaml': createChartFile('type: library'),
      'required/Chart.yaml': createChartFile(),
      'required/values.yaml': 'password: hunter2',
      'required/templates/pod.yaml': '{{ fail .Values.password }}',
    }, env);
    expect([status, errors]).toMatchObject([2, [{ file: 'broken/templates/pod.yaml', line: 17 }]]);
    expect(skipped).toEqual([
      { file: 'dependency/Chart.yaml', reason: expect.stringContaining('helm dependency build') },
      { file: 'library/Chart.yaml', reason: expect.stringContaining('library chart') },
      { file: 'required/Chart.yaml', reason: expect.stringContaining('default values') },
    ]);
    expect(output).not.toContain('hunter2');
  });

  test('a remote values schema is not downloaded', async () => {
    const { requestCount, checked } = await countRequests((url) => ({
      'Chart.yaml': createChartFile(), 'values.schema.json': `{"$ref": "${url}/schema.json"}`, 'templates/pod.yaml': CLEAN,
    }), env);
    expect([requestCount, checked.workloads]).toEqual([0, version.startsWith('3.15') ? 0 : 1]);
  });
});

describe('Kustomize', () => {
  const env = createEnv('kustomize=5.8.1');
  const createPatch = (mount: string) => `apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop}\nspec:\n  containers:\n  - name: app\n    volumeMounts:\n    - ${mount}\n`;

  test('each overlay is checked instead of its base, and a finding is located in the base or the patch that causes it', () => {
    const { findings, skipped, checked } = checkRendered({
      'base/kustomization.yaml': 'resources: [pods.yaml]',
      'base/pods.yaml': `${CLEAN}---\n${createSubpathPod('web-cron')}`,
      'first/kustomization.yaml': 'resources: [../base]',
      'patched/kustomization.yaml': 'resources: [../base]\nnamePrefix: prod-\npatches: [{path: patch.yaml}]',
      'patched/patch.yaml': createPatch('{mountPath: /extra, name: id, subPath: token}'),
      'second/kustomization.yaml': 'resources: [../base]',
    }, env);
    expect([skipped, checked.workloads]).toEqual([[], 6]);
    expect(listLocations(findings)).toEqual([
      'base/pods.yaml:28 Pod/shop/web-cron', 'base/pods.yaml:28 Pod/shop/prod-web-cron', 'patched/patch.yaml:8 Pod/shop/prod-web',
    ]);
  });

  test('if an overlay does not build, it is skipped without its error text, and its base and files are checked', () => {
    const { status, output, findings, skipped } = checkRendered({
      'base/kustomization.yaml': 'resources: [pod.yaml]\nnameSuffix: -base',
      'base/pod.yaml': SUBPATH,
      'overlay/kustomization.yaml': 'resources: [../base, pod.yaml, secret.yaml]',
      'overlay/pod.yaml': SUBPATH,
      'overlay/secret.yaml': 'apiVersion: v1\nkind: Secret\nstringData: {password: hunter2}',
    }, env);
    expect([status, skipped]).toMatchObject([1, [{ file: 'overlay/kustomization.yaml' }]]);
    expect(listLocations(findings)).toEqual(['base/pod.yaml:11 Pod/shop/web-base', 'overlay/pod.yaml:11 Pod/shop/web']);
    expect(output).not.toContain('hunter2');
  });

  test('a remote reference is skipped and not downloaded, wherever it is', async () => {
    const { requestCount, skipped } = await countRequests((url) => ({
      'file/kustomization.yaml': `resources: [${url}/a.yaml]`,
      'generator/kustomization.yaml': `configMapGenerator: [{name: a, files: [a=${url}/a]}]`,
      'git/kustomization.yaml': `resources: ["${url}/org/repo.git//base?ref=v1"]`,
      'indirect/kustomization.yaml': 'resources: [../file]',
      'patch/kustomization.yaml': `PatchesStrategicMerge: [${url}/a.yaml]`,
      'plugin/kustomization.yaml': 'transformers: [transformer.yaml]',
      'plugin/transformer.yaml': `apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: ${url}/a.yaml`,
    }), env);
    expect([requestCount, skipped.map(({ reason }: any) => reason)]).toEqual([0, Array(6).fill(expect.stringContaining('remote'))]);
  });
});
