import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { createSubpathPod, getJsonReport, runCheck, SUBPATH } from './check-fixtures';
import { CLI, runCommand } from './program';
import { toYaml } from '../../src/manifests/write';
import { createServiceAccount, createWorkload } from '../rules/cases';
import { createTempDirectory } from '../temp-directory';

const CLEAN = toYaml(createWorkload());
const WARNING = toYaml(createWorkload({ spec: { automountServiceAccountToken: true } }));

test('the text report gives the location, the object, the consequence, the fix and a count, with no color in a pipe', () => {
  expect(runCheck({ 'pod.yaml': SUBPATH }, 'pod.yaml')).toEqual({
    status: 1,
    stderr: '',
    stdout: `pod.yaml:11:37: error [token-subpath] Pod/shop/web
  container "app" mounts the token "token" in volume "id" with subPath "token", so the file is never renewed and expires after 3600 s
  fix: remove subPath and mount the whole volume at a directory of its own, then point the program at the file there

1  error    token-subpath
1 error, 0 warnings, 0 info in 1 object; 1 workload checked
`,
  });
});

test('the text report prints errors first, and a repeated message and fix once', () => {
  const files = { 'a.yaml': WARNING, 'b.yaml': SUBPATH, 'c.yaml': createSubpathPod('api').replace('- name: app', '- name: server'), 'd.yaml': createSubpathPod('cron') };
  const { stdout } = runCheck(files, '.');
  expect(stdout.split('\n').slice(0, 8)).toEqual([
    'b.yaml:11:37: error [token-subpath] Pod/shop/web',
    expect.stringContaining('container "app" mounts'),
    '  and 2 more:',
    '    c.yaml:11:37: Pod/shop/api ("server")',
    '    d.yaml:11:37: Pod/shop/cron',
    '  fix: remove subPath and mount the whole volume at a directory of its own, then point the program at the file there',
    '',
    expect.stringMatching(/^a.yaml:.* warning \[token-automounted\]/),
  ]);
  expect(stdout).toMatch(/\n3  error    token-subpath\n1  warning  token-automounted\n3 errors, 1 warning, 0 info in 4 objects; 4 workloads checked\n$/);
});

test('the JSON report', () => {
  expect(getJsonReport({ 'a/pod.yaml': SUBPATH })).toEqual({
    findings: [{
      rule: 'token-subpath', severity: 'error', message: expect.any(String), fix: expect.any(String), file: 'a/pod.yaml', line: 11, column: 37, object: 'Pod/shop/web',
    }],
    suppressed: [],
    unusedSuppressions: [],
    errors: [],
    skipped: [],
    checked: { workloads: 1, objects: 1 },
  });
});

describe('the SARIF report', () => {
  const getSarifRun = (files: Record<string, string>, directory = '.') => {
    return JSON.parse(runCommand(['check', '.', '--format=sarif'], { cwd: join(createTempDirectory(files), directory) }).stdout).runs[0];
  };

  test('is valid against its schema, has what GitHub requires, and omits suppressed findings', () => {
    const files = {
      'a b#1.yaml': SUBPATH, 'warning.yaml': WARNING, 'broken.yaml': 'kind: [', 'chart/Chart.yaml': 'name: a', 'accepted.txt': '- {rule: token-automounted, reason: by design}',
    };
    const log = JSON.parse(runCheck(files, '.', '--format=sarif', '--suppressions=accepted.txt').stdout);
    const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }) as any);
    ajv.validate(jest.requireActual('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'), log);
    expect(ajv.errors).toBeNull();
    const [{ results, tool, invocations, properties }] = log.runs;
    const region = { startLine: 11, startColumn: 37, endLine: 11, endColumn: 38 };
    expect(results).toMatchObject([{ ruleId: 'token-subpath', level: 'error', locations: [{ physicalLocation: { artifactLocation: { uri: 'a%20b%231.yaml' }, region } }] }]);
    const description = { text: expect.stringMatching(/\w/) };
    expect(tool.driver.rules[results[0].ruleIndex]).toMatchObject({ id: 'token-subpath', shortDescription: description, fullDescription: description, help: description });
    expect(invocations).toMatchObject([{ executionSuccessful: false, toolExecutionNotifications: [{ level: 'error' }, { level: 'note' }] }]);
    expect(properties.checked.workloads).toBe(2);
  });

  test('has paths relative to the repository root', () => {
    const { results } = getSarifRun({ '.git/HEAD': '', 'deploy/pod.yaml': SUBPATH }, 'deploy');
    expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('deploy/pod.yaml');
  });

  test('has distinct fingerprints that survive moved lines', () => {
    const getFingerprints = (text: string) => getSarifRun({ 'a.yaml': text }).results.map((result: any) => result.partialFingerprints.primaryLocationLineHash);
    const fingerprints = getFingerprints(`${SUBPATH}---\n${SUBPATH}---\n${createSubpathPod('api')}`);
    expect(new Set(fingerprints).size).toBe(3);
    expect(getFingerprints(`# moved\n${createSubpathPod('api')}`)).toEqual([fingerprints[2]]);
  });
});

test.each([
  [CLEAN, ['--fail-on', 'info'], 0], [WARNING, [], 0], [WARNING, ['--fail-on', 'warning'], 1], [SUBPATH, ['-'], 1],
])('standard input and the exit status (%#)', (input, args, status) => {
  expect(runCommand(['check', ...args], { input }).status).toBe(status);
});

test("a blueprint's suppressions serve check too", () => {
  const files = { 'pod.yaml': SUBPATH, 'blueprint.yaml': 'secure: [{}]\nsuppressions: [{rule: token-subpath, reason: read once}]' };
  expect(getJsonReport(files, '--suppressions=blueprint.yaml')).toMatchObject({ findings: [], suppressed: [{ reason: 'read once' }] });
});

test('objects are related across files', () => {
  const files = { 'a.yaml': toYaml(createWorkload({ spec: { automountServiceAccountToken: undefined } })), 'z/b.json': JSON.stringify(createServiceAccount({ automountServiceAccountToken: false })) };
  expect(getJsonReport(files).findings).toEqual([]);
});

test('the cluster is declared by flags', () => {
  const files = { 'a.yaml': toYaml(createWorkload({ sources: [{ clusterTrustBundle: { name: 'a', path: 'a' } }], spec: { securityContext: { fsGroup: 1 } } })) };
  const getRuleIds = (...args: string[]) => getJsonReport(files, '--kubernetes-version=1.34', ...args).findings.map(({ rule }: any) => rule);
  expect(getRuleIds('--platform=openshift', '--feature-gates=ClusterTrustBundleProjection=false')).toEqual(['source-unsupported', 'platform-mismatch']);
  expect(getRuleIds('--feature-gates=Other=true,ClusterTrustBundleProjection=true')).toEqual([]);
});

test.each([
  ['CRLF and a byte-order mark', `\ufeff${SUBPATH.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${SUBPATH.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['empty documents', `${SUBPATH}---\n---\n# nothing\n`],
])('%s gives the result of the clean file', (_, content) => {
  expect(getJsonReport({ 'pod.yaml': content })).toEqual(getJsonReport({ 'pod.yaml': SUBPATH }));
});

test.each([
  ['broken.yaml', 'kind: Pod\nspec: [\n', /^broken.yaml:\d+:\d+: /],
  ['template.yaml', 'kind: Pod\n{{- if .Values.x }}\nspec: {}\n{{- end }}\n', /^template.yaml:2:\d+: .*helm template/],
  ['binary.yaml', Buffer.from([0x1f, 0x8b, 0, 1]), /^binary.yaml: is a binary file/],
  ['typo.yaml', 'apiversion: v1\nkind: Pod\nmetadata: {name: a}\n', /^typo.yaml:2:1: has a Pod with no apiVersion/],
  ['other.yaml', undefined, /^other.yaml: cannot be read/],
])('%s gets one message and exit 2, and the other file is still reported', (name, content, message) => {
  const { status, stdout, stderr } = runCheck({ 'pod.yaml': SUBPATH, ...content && { [name]: content } }, name, 'pod.yaml');
  expect([status, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringMatching(message)]]);
  expect(stdout).toMatch(/token-subpath[^]*1 file could not be read/);
});

test.each([
  [['check', 'values.yaml'], 'found no Kubernetes manifest in values.yaml'],
  [['check', '--format', 'xml'], '--format cannot be "xml"; use text, json, sarif'],
  [['check', '--colour'], "unknown option '--colour'; see --help"],
  [['check', '--kubernetes-version=new'], '"new" is not a version'],
  [['check', '--suppressions', 'accepted.yaml'], 'accepted.yaml:2:3: suppression 2 gives no reason'],
  [['check', '--exclude='], '--exclude is empty'],
  [['check', '--namespace=-A'], '"-A" is not a namespace name'],
  [['check', '--issuer=cluster'], 'is not an https URL'],
  [['verify'], 'there is no command "verify"'],
  [[], 'Usage:'],
])('bad usage: %j', (args, message) => {
  const cwd = createTempDirectory({ 'values.yaml': 'replicas: 2', 'accepted.yaml': '- {rule: static-token, reason: x}\n- rule: static-token\n' });
  expect(runCommand(args, { cwd })).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test.each([[['--help'], /Commands:/], [['check', '-h'], /--fail-on/], [['help', 'inventory'], /mermaid/], [['--version'], /^\d+\.\d+\.\d+\n$/]])('%j', (args, text) => {
  expect(runCommand(args)).toEqual({ status: 0, stdout: expect.stringMatching(text), stderr: '' });
});

test.each(['check --format=text', 'check --format=json', 'check --format=sarif', 'inventory', 'inventory --format=json', 'inventory --format=mermaid'])(
  '%s prints no Secret value, from a broken file either',
  (command) => {
    const createSecret = (rest: string) => `apiVersion: v1\nkind: Secret\ntype: kubernetes.io/service-account-token\nmetadata:\n  name: robot\n${rest}\n`;
    const cwd = createTempDirectory({
      'whole.yaml': createSecret('  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}\ndata: {token: hunter2}'),
      ...Object.fromEntries(['"hunter2', '*hunter2', '!hunter2 x', '!!int hunter2', 'hunter2: x: y', '"\\qhunter2"'].map((value, index) => [`${index}.yaml`, createSecret(`data:\n  token: ${value}`)])),
      'broken.json': '{"kind": "Secret", "data": {"token": hunter2"',
    });
    const { stdout, stderr } = runCommand([...command.split(' '), '.'], { cwd });
    expect(stdout).toContain('robot');
    expect(stdout + stderr).not.toContain('hunter2');
  },
);

test("a name cannot reach the terminal as a control sequence or a report's line", () => {
  const { stdout } = runCommand(['check'], { input: toYaml(createWorkload({ mount: { subPath: 'token' }, metadata: { name: 'a\x1b[2J\n0 errors' } })) });
  expect(stdout).toContain('Deployment/a\\u001b[2J\\u000a0 errors\n');
});

test('it does not load cdk8s', () => {
  const script = `process.argv = ['node', 'cli', 'check', '-']; require(${JSON.stringify(CLI)}); console.error(Object.keys(require.cache).length)`;
  expect(spawnSync(process.execPath, ['-e', script], { input: CLEAN, encoding: 'utf8' }).stderr).toBe('1\n');
});

(existsSync('/dev/full') ? describe : describe.skip)('output that cannot be delivered', () => {
  const runShell = (script: string) => {
    const cwd = createTempDirectory({ 'pods.yaml': `${SUBPATH}---\n`.repeat(2000) });
    const { status, stderr } = spawnSync('bash', ['-c', `set -o pipefail; "$0" "$1" ${script}`, process.execPath, CLI], { cwd, encoding: 'utf8' });
    return { status, stderr };
  };

  test.each([['check', 1], ['inventory', 0]])('%s into a closed pipe keeps its exit status and says nothing', (command, status) => {
    expect(runShell(`${command} pods.yaml | head -1`)).toEqual({ status, stderr: '' });
  });

  test('a full disk is one line and exit 2', () => {
    expect(runShell('check pods.yaml >/dev/full')).toEqual({ status: 2, stderr: expect.stringMatching(/^.*no space left on device.*\n$/) });
  });
});

// Other people's manifests, which are not part of the repository.
const CORPUS = join(__dirname, '../../../shared/corpus');
(existsSync(CORPUS) ? test : test.skip)('real installs have only their known findings', () => {
  const { findings, errors } = JSON.parse(runCommand(['check', CORPUS, '--format=json']).stdout);
  const kinds = findings.filter(({ severity }: any) => severity !== 'info').map(({ rule }: any) => rule);
  expect([errors, new Set(kinds)]).toEqual([[], new Set(['static-token', 'token-automounted', 'token-extended-lifetime'])]);
});
