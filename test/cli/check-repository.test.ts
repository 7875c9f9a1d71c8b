// What `check` reads, skips and rejects in a directory.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createSubpathPod, getJsonReport, runCheck, SUBPATH } from './check-fixtures';
import { runCommand } from './program';
import { createTempDirectory } from '../temp-directory';

const listFiles = (entries: { file: string }[]) => entries.map(({ file }) => file);

test('input that is not a checkable manifest is listed with its reason, and is no error', () => {
  const skippedFiles: [name: string, content: string | Buffer, reason: RegExp][] = [
    ['tsconfig.json', '{\n  "compilerOptions": {\n    // note: strict mode\n    "strict": true\n  }\n}\n', /not valid YAML or JSON/],
    ['.vscode/tasks.json', '{\n  // note: a task\n  "tasks": [{"group": {"kind": "build"}}]\n}\n', /not valid YAML or JSON/],
    ['arm.json', '{\n  // note: Azure\n  "resources": [{"apiVersion": "2023-01-01", "kind": "StorageV2"}]\n}\n', /not valid YAML or JSON/],
    ['chart-test.yaml', 'suite: a\ntests:\n- equal:\n    kind: Pod\n    pattern: "\\d"\n', /not valid YAML or JSON/],
    ['go-template.yaml', 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Name }}\n', /unrendered template/],
    ['jinja.yaml', 'apiVersion: v1\nkind: Pod\n{% if a %}\nspec: {}\n{% endif %}\n', /unrendered template/],
    ['sed.yaml', 'apiVersion: v1\nkind: Service\nspec:\n  clusterIP: {IP_PREFIX}.16\n', /unrendered template/],
    ['encrypted.yaml', Buffer.from('\0GITCRYPT\0'), /binary/],
    ['capital.yaml', SUBPATH.replace('kind:', 'Kind:'), /"Kind".*rename it to "kind"/],
    ['typo.yaml', SUBPATH.replace('kind: Pod', 'kind: Pdo'), /outside a pod template; correct its kind/],
    ['indentation.yaml', SUBPATH.replace('kind: Pod', 'kind: ReplicationController'), /outside a pod template/],
    ['version.yaml', SUBPATH.replace('v1', 'V1'), /invalid apiVersion/],
    ['list.yaml', 'apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, metadata: {name: a}}\n', /has no kind/],
    ['array.json', '[{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}]', /array of objects/],
    ['chart/Chart.yaml', 'apiVersion: v2\nname: chart\n', /Helm chart; `check` and `inventory` read it with --render/],
    ['overlay/kustomization.yaml', 'resources: [../pod.yaml]\n', /--render/],
  ];
  const files = {
    ...Object.fromEntries(skippedFiles),
    'chart/templates/broken.yaml': 'kind: [',
    'chart/templates/plain.yaml': SUBPATH,
    'chart/charts/subchart/Chart.yaml': 'name: subchart',
    'chart/values.yaml': 'replicas: 1',
    'chart/examples/pod.yaml': SUBPATH,
    'templates/pod.yaml': SUBPATH,
  };
  const { findings, errors, skipped, checked } = getJsonReport(files);
  expect([listFiles(findings), errors, checked.workloads]).toEqual([['chart/examples/pod.yaml', 'templates/pod.yaml'], [], 2]);
  expect(Object.fromEntries(skipped.map(({ file, reason }: any) => [file, reason])))
    .toEqual(Object.fromEntries(skippedFiles.map(([name, , reason]) => [name, expect.stringMatching(reason)])));
});

test('releases, unknown pod formats and patches are listed by object, and are not counted as workloads', () => {
  const { skipped, checked } = getJsonReport({
    'release.yaml': 'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec: {}',
    'application.yaml': 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec: {}',
    'database.yaml': 'apiVersion: example.com/v1\nkind: Database\nmetadata: {name: db}\nspec: {image: postgres}',
    'patch.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: app}]}}}',
  });
  expect([skipped.map(({ object }: any) => object), checked.workloads]).toEqual([['Application/web', 'Database/db', 'Deployment/web', 'HelmRelease/shop/web'], 0]);
});

test('a workload without an apiVersion is skipped if a kustomization lists it as a patch, and is an error otherwise', () => {
  const content = 'kind: Job\nmetadata: {name: any}\nspec: {template: {spec: {containers: [{name: app, args: [x]}]}}}\n';
  const { errors, skipped } = getJsonReport({
    'overlay/kustomization.yaml': 'resources: [job.yaml]\npatches: [{path: patch.yaml, target: {kind: Job}}]\n', 'overlay/patch.yaml': content, 'overlay/job.yaml': content,
  });
  expect([listFiles(errors), listFiles(skipped)]).toEqual([['overlay/job.yaml'], ['overlay/kustomization.yaml', 'overlay/patch.yaml']]);
});

test.each([
  ['shop/account.yaml', 'warning'], ['shop/rbac/account.yaml', 'warning'], ['account.yaml', 'warning'], ['rbac/account.yaml', 'warning'], ['billing/base/account.yaml', 'info'],
])("service-account-missing for a pod in shop/ and another namespace's %s is %s", (file, severity) => {
  const directory = createTempDirectory({
    'shop/pod.yaml': '{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {serviceAccountName: worker, containers: [{name: app, image: app}]}}',
    [file]: '{apiVersion: v1, kind: ServiceAccount, metadata: {name: worker, namespace: billing}}',
  });
  const { findings } = JSON.parse(runCommand(['check', 'pod.yaml', `../${file}`, '--format=json'], { cwd: join(directory, 'shop') }).stdout);
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'service-account-missing', severity }));
});

test('a dangling link is skipped in a directory, and is an error if it is passed by name', () => {
  const cwd = createTempDirectory({ 'pod.yaml': SUBPATH });
  symlinkSync('absent.yaml', join(cwd, 'link.yaml'));
  expect(runCommand(['check', '.'], { cwd })).toMatchObject({ status: 1, stdout: expect.stringContaining('dangling symbolic link\n  link.yaml') });
  expect(runCommand(['check', 'link.yaml'], { cwd }).status).toBe(2);
});

test('the documents after a templated one are checked', () => {
  const template = 'apiVersion: v1\nkind: ConfigMap\ndata:\n  a: {{ .A }}\n---\n';
  expect(getJsonReport({ 'a.yaml': template + template + SUBPATH })).toMatchObject({ findings: [{ rule: 'token-subpath' }], skipped: [{ file: 'a.yaml' }], errors: [] });
});

test('a broken manifest in a directory is exit 2', () => {
  const files = {
    'indented.yaml': '  apiVersion: v1\n  kind: Pod\n  spec: [\n',
    'jinja-data.yaml': 'kind: ConfigMap\ndata:\n  a: |\n    {% if a %}\n    text\n  b: c: d\n',
    'late-kind.yaml': 'metadata:\n  name: "a\nkind: Pod\n',
    'tab.yaml': SUBPATH.replace('  containers', '\tcontainers'),
    'truncated.json': '{"metadata": {}, "apiVersion": "apps/v1", "kind": "Deplo',
  };
  const { status, stdout } = runCheck(files, '.', '--format=json');
  expect([status, listFiles(JSON.parse(stdout).errors)]).toEqual([2, Object.keys(files)]);
});

test('a directory with only a chart passes and says that nothing was checked; a file with only a rejected document fails', () => {
  expect(runCheck({ 'Chart.yaml': 'name: a' }, '.')).toMatchObject({ status: 0, stdout: expect.stringMatching(/Helm chart.*\n {2}Chart.yaml\n[^]*0 workloads checked; 1 skipped\n$/) });
  expect(runCheck({ 'a.yaml': SUBPATH.replace('kind:', 'Kind:') }, 'a.yaml')).toMatchObject({ status: 2, stderr: expect.stringMatching(/^a.yaml:2:1: .*"Kind"/) });
});

describe('--exclude', () => {
  const names = ['repo/.ci/test/a.yaml', 'repo/app/b.json', 'repo/app/test/c.yaml', 'repo/test/d.yaml'];
  const cwd = createTempDirectory(Object.fromEntries([...names, 'repo/z.yaml'].map((name) => [name, createSubpathPod(name.split('/').at(-1)![0])])));

  test.each([
    [['test'], 'bz'],
    [['**/test/**'], 'bz'],
    [['test/**'], 'abcz'],
    [['./repo/app/'], 'adz'],
    [['*.json', 'repo/{.ci,test}/**'], 'cz'],
    [[join(cwd, 'repo/app')], 'adz'],
  ])('case %#', (globs, expected) => {
    const { findings } = JSON.parse(runCommand(['check', 'repo', '--format=json', ...globs.map((glob) => `--exclude=${glob}`)], { cwd }).stdout);
    expect(findings.map(({ object }: any) => object.at(-1)).join('')).toBe(expected);
  });

  test('applies to a file that is passed by name', () => {
    expect(listFiles(JSON.parse(runCommand(['check', ...names, '--format=json', '--exclude=test'], { cwd }).stdout).findings)).toEqual(['repo/app/b.json']);
  });
});

test('--namespace is the namespace of objects that have none', () => {
  const files = { 'a.yaml': SUBPATH, 'b.yaml': SUBPATH.replace(', namespace: shop', '') };
  expect(getJsonReport(files, '-n', 'staging').findings.map(({ object }: any) => object)).toEqual(['Pod/shop/web', 'Pod/staging/web']);
});

test('--render without helm installed is a usage error', () => {
  const cwd = createTempDirectory({ 'Chart.yaml': 'name: a' });
  expect(runCommand(['check', '.', '--render'], { cwd, env: { PATH: cwd } })).toMatchObject({ status: 2, stderr: expect.stringContaining('install helm') });
});
