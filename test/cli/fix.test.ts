import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, runCommand } from './program';
import { RULES } from '../../src/validation/rules';
import { parseObjects, toYamlStream } from '../blueprint/support';
import { createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const WEB = `# Owned by team-web
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: &labels {app: web}}
  template:
    metadata: {labels: *labels}
    spec:
      serviceAccountName: web

      containers:
      - name: app
        image: "app:1" # {"$imagepolicy": "flux-system:web"}
`;
const VOLUMES = `      volumes:
      - name: kube-api-access-short-lived
        projected:
          sources:
          - serviceAccountToken:
              expirationSeconds: 3600
              path: token
          - configMap:
              name: kube-root-ca.crt
              items:
              - key: ca.crt
                path: ca.crt
          - downwardAPI:
              items:
              - path: namespace
                fieldRef:
                  fieldPath: metadata.namespace
`;
const STATIC_TOKEN = 'stringData: {token: hunter2}\napiVersion: v1\nkind: Secret\nmetadata: {name: ci}\ntype: kubernetes.io/service-account-token\n';

function createProject(files: Record<string, string | Buffer>) {
  const cwd = createTempDirectory(files);
  return {
    cwd,
    runFix: (...args: string[]) => runCommand(['fix', ...args], { cwd }),
    readFile: (file: string) => readFileSync(join(cwd, file), 'utf8'),
  };
}

test('adds lines and changes no other byte, reports as check does afterwards, and then changes nothing', () => {
  const { cwd, runFix, readFile } = createProject({ 'app.yaml': `${WEB}---\n${STATIC_TOKEN}` });
  const { stderr, ...result } = runFix('.', '--namespace=default');
  expect(readFile('app.yaml')).toBe(`${WEB}${VOLUMES}---\n${STATIC_TOKEN}`);
  expect(stderr).toBe('changed 1 file: 1 finding repaired (1 token-automounted)\n');
  expect(result).toMatchObject({ status: 1, stdout: expect.stringMatching(/^app\.yaml:37:1: error \[static-token\]/) });
  expect(runCommand(['check', '.', '--namespace=default'], { cwd })).toMatchObject(result);

  const { ino } = statSync(join(cwd, 'app.yaml'));
  expect(runFix('.').stderr).toBe('changed 0 files: 0 findings repaired\n');
  expect(statSync(join(cwd, 'app.yaml')).ino).toBe(ino);
});

test('repairs each kind of value, and leaves one with no single answer', () => {
  const createPod = (token: string, mode = '0440', spec = 'automountServiceAccountToken: false') => `---
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  ${spec}
  containers: [{name: app, image: app}]
  volumes:
  - name: id
    projected:
      defaultMode: ${mode} # comment
      sources: [{serviceAccountToken: {path: token, ${token}}}]
`;
  const createLabelled = (value: string, selector: string) => `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: ${selector}}
  template:
    metadata: {labels: ${value}}
    spec: {automountServiceAccountToken: false, containers: [{name: app, image: app}]}
`;
  const SLOW = 'automountServiceAccountToken: false\n  terminationGracePeriodSeconds: 900';
  const cases = [
    [createPod('expirationSeconds: 3607'), createPod('expirationSeconds: 3600')],
    [createPod('expirationSeconds: "3607"'), createPod('expirationSeconds: 3600')],
    [createPod('expirationSeconds: 3607', '0440', SLOW), createPod('expirationSeconds: 4500', '0440', SLOW)],
    [createPod('expirationSeconds: 60'), createPod('expirationSeconds: 600')],
    [createPod('audience: 1.10'), createPod('audience: "1.10"')],
    [createPod('audience: a', '440'), createPod('audience: a', '0440')],
    [createPod('audience: a', '644'), createPod('audience: a', '0644')],
    [createPod('audience: a', '"0400"'), createPod('audience: a', '0400')],
    [createPod('audience: a', '0440', 'automountServiceAccountToken: "false"'), createPod('audience: a')],
    [createLabelled('{app: a, azure.workload.identity/use: yes}', '{app: a}'), createLabelled('{app: a, azure.workload.identity/use: "true"}', '{app: a}')],
    [createLabelled('*l', '&l {azure.workload.identity/use: true}'), createLabelled('*l', '&l {azure.workload.identity/use: "true"}')],
    // 500 is 0764, which every user can read.
    ...[createPod('expirationSeconds: 1h'), createPod('expirationSeconds: 999999'), createPod('audience: a', '500'), createPod('audience: a', '999')].map((text) => [text, text]),
    ...[createLabelled('*l', '&l {azure.workload.identity/use: "True"}')].map((text) => [text, text]),
  ];
  const { runFix, readFile } = createProject(Object.fromEntries(cases.map(([text], index) => [`${index}.yaml`, text])));
  expect(runFix('.').status).toBe(1);
  expect(cases.map((_, index) => readFile(`${index}.yaml`))).toEqual(cases.map(([, expected]) => expected));
});

test('leaves suppressed findings, excluded files and files that it must not edit', () => {
  const files = {
    'annotated.yaml': WEB.replace('namespace: shop', 'annotations: {cdk8s-workload-identity/ignore-token-automounted: never reloads}'),
    'listed.yaml': WEB.replace('name: web,', 'name: legacy,'),
    'vendor/app.yaml': WEB,
    'chart/templates/app.yaml': WEB,
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'template.yaml': `${WEB}---\n{{- if .Values.on }}\nkind: Service\n`,
    'encrypted.yaml': `${WEB}sops: {mac: x}\n`,
    'generated.yaml': `# Written by cdk8s-workload-identity synth, which will overwrite any change.\n${WEB}`,
    'suppressions.yaml': '- {rule: token-automounted, name: "leg*", reason: never reloads}',
  };
  const { runFix, readFile } = createProject(files);
  const { status, stderr } = runFix('.', 'chart/templates/app.yaml', '--exclude=vendor', '--suppressions=suppressions.yaml');
  expect(Object.keys(files).map(readFile)).toEqual(Object.values(files));
  expect([status, stderr.match(/^\S+(?=: was not edited)/gm)]).toEqual([0, ['encrypted.yaml', 'generated.yaml', 'template.yaml', 'chart/templates/app.yaml']]);
});

test('a broken file stays as it is and exits 2, and the others are repaired', () => {
  const broken = `${WEB}---\nkind: [Service\n`;
  const { runFix, readFile } = createProject({ 'a.yaml': broken, 'b.yaml': WEB });
  expect(runFix('.')).toMatchObject({ status: 2, stderr: expect.stringMatching(/^a\.yaml:\d+:\d+: is not valid YAML/) });
  expect([readFile('a.yaml'), readFile('b.yaml')]).toEqual([broken, WEB + VOLUMES]);
});

test('a file that is not valid UTF-8 is not rewritten', () => {
  const bytes = Buffer.from(`# caf\xe9\n${WEB}`, 'latin1');
  const { cwd, runFix } = createProject({ 'a.yaml': bytes });
  expect(runFix('.')).toMatchObject({ status: 2, stderr: expect.stringContaining('a.yaml: is not valid UTF-8') });
  expect(readFileSync(join(cwd, 'a.yaml'))).toEqual(bytes);
});

test('the mode of a file, and a link to it, stay', () => {
  const { cwd, runFix, readFile } = createProject({ 'base/app.yaml': WEB });
  chmodSync(join(cwd, 'base/app.yaml'), 0o640);
  symlinkSync('base/app.yaml', join(cwd, 'link.yaml'));
  runFix('link.yaml');
  expect([readFile('base/app.yaml'), statSync(join(cwd, 'base/app.yaml')).mode & 0o777, lstatSync(join(cwd, 'link.yaml')).isSymbolicLink()]).toEqual([WEB + VOLUMES, 0o640, true]);
});

describe('in every encoding and file layout', () => {
  const ENCODERS: Record<string, (text: string) => string | Buffer> = {
    'plain name.yaml': (text) => `${text}---\n${text}---\n# é\n\n\n\n\n\n\n${text}`,
    'crlf "é".yaml': (text) => text.replaceAll('\n', '\r\n'),
    'cr.yaml': (text) => text.replaceAll('\n', '\r'),
    'bom.yaml': (text) => `\uFEFF${text}`,
    'utf16le.yaml': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'utf16be.yaml': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
    'no-final-line-break.yaml': (text) => text.trimEnd(),
    'list.json': (text) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: parseObjects(`${text}---\n${text}`) }, null, '\t'),
    'large-list.json': (text) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: Array(2).fill({ ...parseObjects(text)[0], note: 'x'.repeat(2 ** 17) }) }),
    'large-list.yaml': (text) => `apiVersion: apps/v1\nkind: DeploymentList\nitems:\n${`- note: ${'x'.repeat(2 ** 17)}\n${text.replace(/^(apiVersion|kind).*\n|&labels /gm, '').replace('*labels', '{}').replace(/^(?=.)/gm, '  ')}`.repeat(2)}`,
    'secret.yaml': (text) => `${text}---\n${STATIC_TOKEN}`,
  };
  const encodeAll = (text: string) => Object.fromEntries(Object.entries(ENCODERS).map(([file, encode]) => [file, Buffer.from(encode(text))]));
  const readAll = (cwd: string) => Object.fromEntries(Object.keys(ENCODERS).map((file) => [file, readFileSync(join(cwd, file))]));
  const toText = (files: Record<string, Buffer>) => Object.entries(files).map(([file, bytes]) => [file, bytes.toString('latin1')]);

  test('the rest of the file stays', () => {
    const { cwd, runFix } = createProject(encodeAll(WEB));
    runFix('.');
    expect(toText(readAll(cwd))).toEqual(toText(encodeAll(WEB + VOLUMES)));
  });

  test('--diff writes nothing, and git apply makes the same changes', () => {
    const { cwd } = createProject(encodeAll(WEB));
    const { status, stdout } = spawnSync(process.execPath, [CLI, 'fix', '.', '--diff'], { cwd, maxBuffer: 2 ** 24 });
    expect([status, stdout.includes('hunter2')]).toEqual([1, false]);
    expect(toText(readAll(cwd))).toEqual(toText(encodeAll(WEB)));
    expect(spawnSync('git', ['apply', '--whitespace=nowarn'], { cwd, input: stdout, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
    expect(toText(readAll(cwd))).toEqual(toText(encodeAll(WEB + VOLUMES)));
  });
});

test('of two pod templates, and of the objects of an OpenShift Template, only those with the finding change', () => {
  const { template } = createDeployment({}).spec;
  const suppressed = { ...template, metadata: { annotations: { 'cdk8s-workload-identity/ignore-token-automounted': 'never reloads' } } };
  const { runFix, readFile } = createProject({
    'a.yaml': toYamlStream([
      { apiVersion: 'example.com/v1', kind: 'Cluster', metadata: { name: 'a' }, spec: { head: suppressed, workers: [template] } },
      { apiVersion: 'template.openshift.io/v1', kind: 'Template', metadata: { name: 'a' }, objects: [createDeployment({ automountServiceAccountToken: false }), createDeployment({})] },
    ]),
  });
  runFix('.');
  const [{ spec }, { objects }] = parseObjects(readFile('a.yaml'));
  const templates = [spec.head, spec.workers[0], ...objects.map((object: any) => object.spec.template)];
  expect(templates.map((pod) => pod.spec.volumes?.length)).toEqual([undefined, 1, undefined, 1]);
});

describe('--blueprint', () => {
  const BLUEPRINT = 'resources: [app.yaml]\nidentities: [{name: store, audience: store, attachTo: [{name: web}]}]\n';

  test('gives the objects that synth gives, keeps comments, and is idempotent', () => {
    const { cwd, runFix, readFile } = createProject({ 'app.yaml': WEB, 'blueprint.yaml': `${BLUEPRINT}secure: [{}]` });
    const expected = runCommand(['synth', 'blueprint.yaml'], { cwd }).stdout;
    expect(runFix('.', '--blueprint=blueprint.yaml')).toMatchObject({ status: 0, stderr: expect.stringMatching(/warning: .*runAsNonRoot.*1 object edited by the blueprint/s) });
    expect([readFile('app.yaml'), expected.startsWith(WEB)]).toEqual([expected, true]);
    expect(runFix('--blueprint=blueprint.yaml')).toMatchObject({ status: 0, stderr: expect.stringMatching(/^changed 0 files/) });
  });

  test('edits each copy of a workload, and not a patch of it', () => {
    const patch = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: app, args: [a]}]}}}\n';
    const { runFix, readFile } = createProject({ 'base/app.yaml': WEB, 'release/app.yaml': WEB, 'overlay/patch.yaml': patch, 'blueprint.yaml': BLUEPRINT });
    expect(runFix('.', '--blueprint=blueprint.yaml').status).toBe(0);
    expect(['base/app.yaml', 'release/app.yaml', 'overlay/patch.yaml'].map(readFile)).toEqual([expect.stringContaining('audience: store'), readFile('base/app.yaml'), patch]);
  });

  test.each([
    ['a selector that matches nothing', `${BLUEPRINT}secure: [{name: api}]`, 'matches no workload'],
    ['objects to add', `${BLUEPRINT}rotation: [{name: key, kind: SigningKey}]`, 'use synth'],
    ['an edit that would stop the pod', 'identities: [{name: a, audience: a, mode: 0400, attachTo: [{}]}]', 'file-unreadable'],
  ])('%s exits 2, and nothing is written', (_, blueprint, message) => {
    const text = `${WEB}        securityContext: {runAsUser: 1000}\n      - {name: root, image: app}\n`;
    const { runFix, readFile } = createProject({ 'app.yaml': text, 'blueprint.yaml': blueprint.replace(/attachTo: \[\{/, '$&containers: [app], ') });
    expect(runFix('app.yaml', '--blueprint=blueprint.yaml')).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(readFile('app.yaml')).toBe(text);
  });
});

test.each([[[], 'needs a file or a directory'], [['-'], 'cannot be edited in place'], [['absent'], 'no such file']])('bad usage: %j', (args, message) => {
  expect(createProject({}).runFix(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test('the docs list exactly the rules that have a repair', () => {
  const readPage = (name: string) => readFileSync(join(__dirname, '../../docs', name), 'utf8');
  const expected = RULES.filter(({ hasRepair }) => hasRepair).map(({ id }) => id);
  expect(readPage('fix.md').match(/(?<=^\| `)\w[\w-]+(?=` \|)/gm)!.sort()).toEqual(expected.toSorted());
  expect(readPage('rules.md').split(/^## /m).slice(1).filter((section) => section.includes('(fix.md#')).map((section) => section.split('\n')[0])).toEqual(expected);
});
