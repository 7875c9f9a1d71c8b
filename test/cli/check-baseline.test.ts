// Baselines, and suppressions that have no effect.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSubpathPod, getJsonReport, runCheck, SUBPATH } from './check-fixtures';
import { runCommand } from './program';
import { createTempDirectory } from '../temp-directory';

/** Stored data: every later release must read this text. */
const VERSION_1 = `{
  "baselineVersion": 1,
  "findings": [
    {"file":"pod.yaml","object":"Pod/shop/web","rule":"token-subpath","field":"spec.containers[app].volumeMounts[/token].subPath","severity":"error"}
  ]
}
`;

describe('--write-baseline', () => {
  const writeBaseline = (files: Record<string, string>, path = 'baseline.json') => {
    const cwd = createTempDirectory(files);
    const { status } = runCommand(['check', '.', '--write-baseline', path], { cwd });
    return { status, content: existsSync(join(cwd, path)) ? readFileSync(join(cwd, path), 'utf8') : undefined };
  };

  test('replaces a baseline with the current findings, and passes', () => {
    expect(writeBaseline({ 'pod.yaml': SUBPATH, 'baseline.json': VERSION_1.replace('web', 'removed') })).toEqual({ status: 0, content: VERSION_1 });
  });

  test('does not overwrite another kind of file', () => {
    expect(writeBaseline({ 'pod.yaml': SUBPATH }, 'pod.yaml')).toEqual({ status: 2, content: SUBPATH });
  });

  test('writes nothing if an input is unreadable', () => {
    expect(writeBaseline({ 'pod.yaml': SUBPATH, 'broken.yaml': 'kind: [' })).toEqual({ status: 2, content: undefined });
  });
});

describe('--baseline', () => {
  const withSidecar = (mounts: string) => SUBPATH.replace('  containers:\n', `  containers:\n  - {name: sidecar, image: a, volumeMounts: [${mounts}]}\n`);
  const sidecarFinding = withSidecar('{name: id, mountPath: /token, subPath: token}');

  test.each<[string, Record<string, string>, string[]]>([
    ['moved lines and list indexes', { 'pod.yaml': `# comment\n\n${withSidecar('')}` }, []],
    ['a renamed file', { 'deploy/web.yaml': SUBPATH }, []],
    ['a new object', { 'pod.yaml': `${createSubpathPod('api')}---\n${SUBPATH}` }, ['pod.yaml:11']],
    ['a copy in another file', { 'copy.yaml': SUBPATH, 'pod.yaml': SUBPATH }, ['copy.yaml:11']],
    ['a new container', { 'pod.yaml': sidecarFinding }, ['pod.yaml:8']],
    ['one container fixed and another broken', { 'pod.yaml': sidecarFinding.replace(', subPath: token}\n', '}\n') }, ['pod.yaml:8']],
    ['a higher severity', { 'pod.yaml': SUBPATH, 'baseline.json': VERSION_1.replace('error', 'info') }, ['pod.yaml:11']],
    ['a baseline saved as UTF-8 with a BOM and CRLF', { 'pod.yaml': SUBPATH, 'baseline.json': `\ufeff${VERSION_1.replaceAll('\n', '\r\n')}` }, []],
  ])('with %s', (_, files, expected) => {
    const { status, stdout } = runCheck({ 'baseline.json': VERSION_1, ...files }, '.', '--baseline=baseline.json', '--format=json');
    expect([status, JSON.parse(stdout).findings.map(({ file, line }: any) => `${file}:${line}`)]).toEqual([expected.length, expected]);
  });

  test.each([
    [SUBPATH, 'baseline.json:1:1: is not a baseline'],
    [VERSION_1.replace('": 1', '": 2'), 'baseline.json:2:3: has baselineVersion 2'],
    [VERSION_1.replace('"error"', '"fatal"'), 'baseline.json:4:5: has an entry without'],
  ])('rejects an invalid file (%#)', (content, message) => {
    expect(runCheck({ 'baseline.json': content }, '.', '--baseline=baseline.json')).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

test('suppressions that match nothing or name an unknown rule are reported, and do not change the exit status', () => {
  const annotations = ['token-subpath', 'static-token', 'token-subpth'].map((rule) => `\n    cdk8s-workload-identity/ignore-${rule}: accepted`).join('');
  const files = {
    'pod.yaml': SUBPATH.replace(' {name: web, namespace: shop}', `\n  name: web\n  annotations:${annotations}`),
    'accepted.txt': '- {rule: token-subpath, reason: also annotated}\n- {rule: token-subpath, name: api, reason: renamed}\n',
  };
  expect(getJsonReport(files, '--suppressions=accepted.txt').unusedSuppressions).toMatchObject([
    { file: 'accepted.txt', line: 2, rule: 'token-subpath', message: expect.stringContaining('matches no finding') },
    { file: 'pod.yaml', line: 7, object: 'Pod/web', rule: 'static-token', message: expect.stringContaining('matches no finding') },
    { file: 'pod.yaml', line: 8, object: 'Pod/web', message: expect.stringContaining('unknown rule "token-subpth"; did you mean "token-subpath"?') },
  ]);
  expect(runCheck(files, '.', '--fail-on=info')).toMatchObject({ status: 0, stdout: expect.stringContaining('pod.yaml:8:5: unused suppression in Pod/web') });
});
