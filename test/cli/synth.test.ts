import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, runCommand } from './program';
import { parseObjects, getPodSpecsByName, toYamlStream } from '../blueprint/support';
import { createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const createWeb = (name = 'web') => createDeployment({ serviceAccountName: name, securityContext: { runAsUser: 10001 } }, { name, namespace: 'shop' });
const VAULT = 'identities: [{name: a, vault: {role: a, authMethod: jwt}, attachTo: [{}]}]\nsecure: [{}]\n';
const STATIC_TOKEN = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, type: 'kubernetes.io/service-account-token', stringData: { token: 'hunter2' } };
const OUTPUT = 'dist/b.k8s.yaml';

function createProject(files: Record<string, string> = {}) {
  const cwd = createTempDirectory({ 'b.yaml': `resources: [in.yaml]\ntrustDocuments: true\n${VAULT}`, 'in.yaml': toYamlStream([createWeb()]), ...files });
  return {
    cwd,
    synth: (...args: string[]) => runCommand(['synth', 'b.yaml', ...args], { cwd }),
    runShell: (script: string) => spawnSync('bash', ['-c', `set -o pipefail; ${script}`, process.execPath, CLI], { cwd, encoding: 'utf8' }),
    writeFile: (file: string, text: string) => writeFileSync(join(cwd, file), text),
    readOutput: () => Object.fromEntries((readdirSync(cwd, { recursive: true }) as string[])
      .filter((file) => file.startsWith('dist') && statSync(join(cwd, file)).isFile())
      .map((file) => [file, readFileSync(join(cwd, file), 'utf8')])),
  };
}

test('prints the manifests, and writes no file', () => {
  const { synth, readOutput } = createProject();
  const { status, stdout, stderr } = synth();
  expect([status, stderr, readOutput()]).toEqual([0, '', {}]);
  expect(getPodSpecsByName(parseObjects(stdout))[0].volumes.map(({ name }: any) => name)).toEqual(['a', 'kube-api-access-short-lived']);
});

test('reads standard input, whether the blueprint or the command line names it', () => {
  const { cwd, synth } = createProject({ 'stdin.yaml': `resources: ["-"]\n${VAULT}`, 'none.yaml': VAULT });
  const expected = synth();
  for (const args of [['stdin.yaml'], ['none.yaml', '-'], ['stdin.yaml', '-']]) {
    expect(runCommand(['synth', ...args], { cwd, input: toYamlStream([createWeb()]) })).toEqual(expected);
  }
});

test('writes the manifests to a directory and the trust documents beside it, and removes only its own stale files', () => {
  const { synth, writeFile, readOutput } = createProject({ 'dist/mine.yaml': 'a', 'dist-trust/mine.json': 'b' });
  expect(synth('--output', 'dist')).toEqual({ status: 0, stdout: '', stderr: `wrote 1 object to ${OUTPUT}, and 1 trust document to dist-trust\n` });
  expect(readOutput()[OUTPUT].replace(/^#.*\n/, '')).toBe(synth().stdout);
  expect(JSON.parse(readOutput()['dist-trust/a.vault-jwt-role.a.json']).bound_subject).toBe('system:serviceaccount:shop:web');

  writeFile('b.yaml', 'resources: [in.yaml]\ntrustDocuments: true');
  synth('--output', 'dist');
  expect(Object.keys(readOutput()).sort()).toEqual(['dist-trust/.written-b', 'dist-trust/mine.json', OUTPUT, 'dist/mine.yaml']);
});

test("blueprints that share a directory never delete or replace each other's trust documents", () => {
  const { synth, cwd, writeFile, readOutput } = createProject();
  synth('--output', 'dist');
  const first = readOutput()['dist-trust/a.vault-jwt-role.a.json'];
  writeFile('none.yaml', 'resources: [in.yaml]\ntrustDocuments: true');
  writeFile('other.yaml', `resources: [other-namespace.yaml]\ntrustDocuments: true\n${VAULT}`);
  writeFile('other-namespace.yaml', toYamlStream([createWeb()]).replace('namespace: shop', 'namespace: other'));
  expect(runCommand(['synth', 'none.yaml', '--output', 'dist'], { cwd }).status).toBe(0);
  expect(runCommand(['synth', 'other.yaml', '--output', 'dist'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('is in the way') });
  expect(readOutput()['dist-trust/a.vault-jwt-role.a.json']).toBe(first);
  expect(synth('--output', 'dist', '--verify').status).toBe(0);
});

test('a workload that two files hold is rejected', () => {
  expect(createProject({ 'copy.yaml': toYamlStream([createWeb()]) }).synth('copy.yaml')).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/^copy.yaml:4:3: .*also in in.yaml/) });
});

test("a team overrides one of a relying party's settings and keeps the rest", () => {
  const { synth, readOutput } = createProject({
    'base.yaml': 'identities: [{name: a, vault: {role: base, policies: [pay], authMethod: jwt}}]',
    'b.yaml': 'extends: ./base.yaml\nresources: [in.yaml]\nidentities: [{name: a, vault: {role: mine}, attachTo: [{}]}]',
  });
  synth('--trust-output', 'dist-trust');
  expect(JSON.parse(readOutput()['dist-trust/a.vault-jwt-role.mine.json']).token_policies).toEqual(['pay']);
});

test('--trust-output writes trust documents beside standard output, and --namespace supplies the namespace', () => {
  const { synth, readOutput } = createProject({ 'in.yaml': toYamlStream([createDeployment({ serviceAccountName: 'web' })]) });
  expect(synth('--trust-output', 'dist-trust')).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/^b\.yaml:3:14: .*namespace/m) });
  expect(synth('--trust-output', 'dist-trust', '--namespace', 'blue').stdout).not.toContain('blue');
  expect(readOutput()['dist-trust/a.vault-jwt-role.a.json']).toContain('system:serviceaccount:blue:web');
});

test.each([['.', 'dist'], ['.', '.']])('with the resources in %s, the output in %s is not read back', (resources, output) => {
  const { synth } = createProject({ 'b.yaml': `resources: [${resources}]\n${VAULT}` });
  expect([1, 2].map(() => synth('-o', output).stderr.split(' to ')[0])).toEqual(['wrote 1 object', 'wrote 1 object']);
});

test('its own output directory, as the only resource, is not changed', () => {
  const { synth, writeFile, readOutput } = createProject();
  synth('-o', 'dist');
  const before = readOutput();
  writeFile('b.yaml', `resources: [dist]\ntrustDocuments: true\n${VAULT}`);
  expect([synth('-o', 'dist').status, readOutput()]).toEqual([0, before]);
});

test('--verify fails for stale manifests and stale trust documents, and writes nothing', () => {
  const { synth, writeFile, readOutput } = createProject();
  const verify = () => synth('-o', 'dist', '--verify');
  expect([verify().status, readOutput()]).toEqual([1, {}]);
  synth('-o', 'dist');
  writeFile(OUTPUT, readOutput()[OUTPUT].replaceAll('\n', '\r\n'));
  expect(verify()).toEqual({ status: 0, stdout: '', stderr: '' });
  writeFile('in.yaml', toYamlStream([createWeb('other')]));
  expect(verify()).toMatchObject({ status: 1, stderr: expect.stringMatching(/b\.k8s\.yaml: is out of date.*\n.*role\.a\.json: is out of date/) });
});

describe('a failed run leaves the previous output whole', () => {
  function runFailingSynth(change: (files: ReturnType<typeof createProject>) => { status: number | null; stdout: string; stderr: string }) {
    const files = createProject();
    files.synth('-o', 'dist');
    const before = files.readOutput();
    const result = change(files);
    expect(files.readOutput()).toEqual(before);
    expect(result.stdout).toBe('');
    expect(result.stderr).not.toMatch(/hunter2|\n +at /);
    return result;
  }

  test('for an error finding, which exits 1', () => {
    expect(runFailingSynth(({ writeFile, synth }) => {
      writeFile('in.yaml', toYamlStream([createWeb('other'), STATIC_TOKEN]));
      return synth('-o', 'dist');
    })).toMatchObject({ status: 1, stderr: expect.stringMatching(/^in\.yaml:\d+:1: error \[static-token\].*nothing was written/s) });
  });

  test('for bad input, which exits 2', () => {
    expect(runFailingSynth(({ writeFile, synth }) => {
      writeFile('in.yaml', 'password: *hunter2');
      return synth('-o', 'dist');
    })).toMatchObject({ status: 2, stderr: expect.stringMatching(/^in\.yaml:1:11: /) });
  });

  test('for a write that is interrupted', () => {
    expect(runFailingSynth(({ writeFile, runShell }) => {
      writeFile('in.yaml', toYamlStream([createWeb('one'), createWeb('two')]));
      return runShell('ulimit -f 1; "$0" "$1" synth b.yaml -o dist');
    })).toMatchObject({ status: 2, stderr: expect.stringContaining(`${OUTPUT}: cannot be written (file too large)`) });
  });

  test('for trust documents that cannot be written', () => {
    expect(runFailingSynth(({ writeFile, synth }) => {
      writeFile('in.yaml', toYamlStream([createWeb('other')]));
      return synth('-o', 'dist', '--trust-output', 'in.yaml');
    })).toMatchObject({ status: 2, stderr: expect.stringContaining('cannot be written') });
  });
});

test('does not overwrite a file that it did not write', () => {
  const { synth, readOutput } = createProject({ [OUTPUT]: 'mine' });
  expect([synth('-o', 'dist').status, readOutput()]).toEqual([2, { [OUTPUT]: 'mine' }]);
});

test('a warning is printed beside the output, and a suppressed error is not', () => {
  const { synth } = createProject({
    'b.yaml': 'resources: [in.yaml]\nsuppressions: [{rule: static-token, reason: needed outside}]',
    'in.yaml': toYamlStream([createDeployment({ automountServiceAccountToken: true }), STATIC_TOKEN]),
  });
  expect(synth()).toMatchObject({ status: 0, stdout: expect.stringContaining('hunter2'), stderr: expect.stringMatching(/warning \[token-automounted\].*0 errors/s) });
});

test('a closed pipe ends cleanly', () => {
  const { runShell } = createProject({ 'in.yaml': toYamlStream(Array.from({ length: 300 }, (_, i) => createWeb(`web-${i}`))) });
  expect(runShell('"$0" "$1" synth b.yaml | head -c 1')).toMatchObject({ status: 0, stdout: 'a', stderr: '' });
});

(existsSync('/dev/full') ? test : test.skip)('a full disk ends cleanly', () => {
  expect(createProject().runShell('"$0" "$1" synth b.yaml >/dev/full')).toMatchObject({ status: 2, stderr: expect.stringMatching(/^[^\n]*no space left[^\n]*\n$/) });
});

test.each([[[], 'needs a blueprint'], [['gone.yaml'], 'no such file'], [['b.yaml', '--verify'], '--output'], [['b.yaml', '-o', ''], 'is empty']])('bad usage: %j', (args, message) => {
  expect(runCommand(['synth', ...args], { cwd: createProject().cwd })).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('the command does not hold cdk8s', () => {
  expect(readFileSync(CLI, 'utf8')).not.toMatch(/node_modules\/(cdk8s|constructs)\/|require\("(cdk8s|constructs)"\)/);
});
