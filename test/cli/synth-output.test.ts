// What `synth` may replace in an output directory.
import { chmodSync, cpSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from './program';
import { toYamlStream } from '../blueprint/support';
import { createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const BLUEPRINT = 'trustDocuments: true\nidentities: [{name: a, vault: {role: a, authMethod: kubernetes}, attachTo: [{optional: true}]}]\nreplaceAutomount: [{optional: true}]\n';
const MANIFESTS = 'dist/blueprint.k8s.yaml';
const ROLE = 'dist-trust/a.vault-kubernetes-role.a.json';
const CHECKSUMS = 'dist-trust/.written-blueprint';
const NAMESPACE = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n';

const toWorkloads = (...names: string[]) => toYamlStream(names.map((name) => createDeployment({ serviceAccountName: name }, { name, namespace: 'shop' })));
const toChart = (chart: string, ...names: string[]) => `---\n# Source: ${chart}/templates/all.yaml\n${toWorkloads(...names)}`;

function createProject() {
  const cwd = createTempDirectory({
    'blueprint.yaml': BLUEPRINT,
    'a/blueprint.yaml': `resources: [in.yaml]\n${BLUEPRINT}`,
    'a/in.yaml': toWorkloads('web'),
    'b/blueprint.yaml': `resources: [in.yaml]\n${BLUEPRINT}`,
    'b/in.yaml': toWorkloads('api'),
    'empty/values.yaml': 'replicas: 1\n',
  });
  const readFile = (file: string) => readFileSync(join(cwd, file), 'utf8');
  return {
    cwd,
    readFile,
    synth: (args: string, input?: string) => runCommand(['synth', ...args.split(' ')], { cwd, input }),
    editFile: (file: string, edit: (text: string) => string) => writeFileSync(join(cwd, file), edit(readFile(file))),
  };
}

type Run = [args: string, input?: string];

test.each<[string, Run, Run]>([
  ['a blueprint of the same name', ['a/blueprint.yaml'], ['b/blueprint.yaml']],
  ['other paths', ['blueprint.yaml a/in.yaml'], ['blueprint.yaml b/in.yaml']],
  ['piped input that shares only a Namespace', ['blueprint.yaml -', `${NAMESPACE}---\n${toWorkloads('web')}`], ['blueprint.yaml -', `${NAMESPACE}---\n${toWorkloads('api')}`]],
  ['piped input beside shared resources', ['a/blueprint.yaml -', toWorkloads('one')], ['a/blueprint.yaml -', toWorkloads('two')]],
  ['a chart with the same subchart', ['blueprint.yaml -', toChart('a', 'web', 'redis')], ['blueprint.yaml -', toChart('b', 'api', 'redis')]],
  ['another --namespace', ['blueprint.yaml - -n blue', toWorkloads('web').replace('namespace: shop', '')], ['blueprint.yaml - -n green', toWorkloads('api', 'web').replaceAll('namespace: shop', '')]],
])('a run with %s replaces neither manifests nor trust documents', (_, [firstArgs, firstInput], [args, input]) => {
  const { synth, readFile } = createProject();
  expect(synth(`${firstArgs} -o dist`, firstInput).status).toBe(0);
  const before = [MANIFESTS, ROLE, CHECKSUMS].map(readFile);
  expect(synth(`${args} -o dist`, input)).toMatchObject({ status: 2, stderr: expect.stringMatching(/manifests of another job.*its own --output/) });
  expect(synth(`${args} --trust-output dist-trust`, input)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/documents of another job.*in one run/) });
  expect([MANIFESTS, ROLE, CHECKSUMS].map(readFile)).toEqual(before);
});

test.each<[string, Run[]]>([
  ['piped workloads', [['-', toChart('a', 'web')], ['-', toChart('a', 'api', 'web')], ['-', `${NAMESPACE}${toChart('a', 'api')}`], ['-', NAMESPACE]]],
  ['paths', [['a/in.yaml'], ['a/in.yaml b/in.yaml'], ['b/in.yaml']]],
])('%s can be added and removed', (_, runs) => {
  const { synth, readFile } = createProject();
  for (const [args, input] of runs) expect(synth(`blueprint.yaml ${args} -o dist`, input).status).toBe(0);
  expect(readFile(MANIFESTS)).not.toContain('serviceAccountName: web');
});

test('the output verifies and updates in another checkout, and after the blueprint has moved', () => {
  const { cwd, synth } = createProject();
  synth('a/blueprint.yaml -o dist');
  const checkout = createTempDirectory();
  cpSync(cwd, checkout, { recursive: true });
  const synthInCheckout = (directory: string, ...args: string[]) => runCommand(['synth', join(checkout, directory, 'blueprint.yaml'), '-o', join(checkout, 'dist'), ...args]).status;
  expect(synthInCheckout('a', '--verify')).toBe(0);
  writeFileSync(join(checkout, 'a/in.yaml'), toWorkloads('renamed'));
  expect(synthInCheckout('a')).toBe(0);
  renameSync(join(checkout, 'a'), join(checkout, 'moved'));
  writeFileSync(join(checkout, 'moved/in.yaml'), toWorkloads('renamed', 'added'));
  expect(synthInCheckout('moved')).toBe(0);
});

test('output of 0.1.0, which records no owner, verifies and updates', () => {
  const { synth, editFile, readFile } = createProject();
  synth('a/blueprint.yaml -o dist');
  editFile(MANIFESTS, (text) => text.replace(/ Owner: .*/, ''));
  editFile(CHECKSUMS, (text) => text.replace(/^#.*\n/, ''));
  expect(synth('a/blueprint.yaml -o dist --verify').status).toBe(0);
  expect(synth('b/blueprint.yaml -o dist').status).toBe(2);
  editFile('a/in.yaml', () => toWorkloads('web', 'added'));
  expect(synth('a/blueprint.yaml -o dist').status).toBe(0);
  expect(readFile(ROLE)).toContain('added');
});

test.each([['-', '<stdin>'], ['empty', 'empty'], ['empty/values.yaml', 'empty/values.yaml']])('the empty input %s exits 2 beside other resources', (path, name) => {
  expect(createProject().synth(`a/blueprint.yaml ${path}`, '')).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(`^${name}: has no Kubernetes manifest`) });
});

test('a replaced file keeps its mode', () => {
  const { cwd, synth, editFile, readFile } = createProject();
  synth('a/blueprint.yaml -o dist');
  chmodSync(join(cwd, MANIFESTS), 0o600);
  chmodSync(join(cwd, ROLE), 0o664);
  editFile('a/in.yaml', () => toWorkloads('added'));
  synth('a/blueprint.yaml -o dist');
  expect([MANIFESTS, ROLE].map((file) => [readFile(file).includes('added'), statSync(join(cwd, file)).mode & 0o777])).toEqual([[true, 0o600], [true, 0o664]]);
});
