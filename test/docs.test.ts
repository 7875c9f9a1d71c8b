import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runCommand } from './cli/program';
import { listCodeBlocks, readProjectFile, ROOT } from './markdown';
import { createTempDirectory } from './temp-directory';
import { EXPANSION_FACTOR, EXPANSION_VALUES } from '../src/kubernetes/pod-formats/pod-source';
import { LIMITS } from '../src/manifests/limits';
import { RULES } from '../src/validation/rules';

const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];

describe('the TypeScript in the docs', () => {
  const programs = PAGES.flatMap((page) => listCodeBlocks(readProjectFile(page), 'ts').map((code, index) => [`${page.replace(/\W/g, '-')}-${index + 1}`, code]));
  const project = createTempDirectory(Object.fromEntries(programs.map(([name, code]) => [`${name}.ts`, code])));

  beforeAll(() => {
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(ROOT, join(project, 'node_modules/cdk8s-workload-identity'), 'junction');
    for (const name of ['cdk8s', 'cdk8s-plus-28', 'cdk8s-plus-34', 'constructs', '@types']) symlinkSync(join(ROOT, 'node_modules', name), join(project, 'node_modules', name), 'junction');
    cpSync(join(ROOT, 'examples'), join(project, 'examples'), { recursive: true });
    const options = ['--strict', '--skipLibCheck', '--module', 'node20', '--target', 'es2025', '--types', 'node'];
    const tsc = spawnSync(process.execPath, [require.resolve('typescript/bin/tsc'), ...options, ...programs.map(([name]) => `${name}.ts`)], { cwd: project, encoding: 'utf8' });
    expect(tsc.stdout).toBe('');
  }, 180_000);

  test.each(programs.map(([name]) => name))('%s compiles and runs', (name) => {
    expect(spawnSync(process.execPath, [`${name}.js`], { cwd: project, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
  });
});

describe('the page of rules', () => {
  const sections = readProjectFile('docs/rules.md').split(/^## /m).slice(1).map((text) => ({ id: text.split('\n')[0], text }));

  test('lists every rule', () => expect(sections.map(({ id }) => id)).toEqual(RULES.map(({ id }) => id)));

  test.each(sections)('the example of $id fails that rule, with the severity that it states', ({ id, text }) => {
    const input = `apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n${listCodeBlocks(text, 'yaml')[0]}`;
    const { findings } = JSON.parse(runCommand(['check', '--format=json', '--kubernetes-version=1.34'], { input }).stdout);
    expect(findings).toContainEqual(expect.objectContaining({ rule: id, severity: /\*\*(\w+)/.exec(text)![1].toLowerCase() }));
    expect(text).toContain('**Fix.**');
  });
});

test('the stated limits are the real ones', () => {
  const formatMebibytes = (size: number) => `${size / 2 ** 20} MiB`;
  const values = /\| Limit \| Value \|\n.*\n([^]*?)\n\n/.exec(readProjectFile('docs/checker-inputs.md'))![1].split('\n').map((row) => row.split('|')[2].trim());
  expect(values).toEqual([
    formatMebibytes(LIMITS.fileBytes), formatMebibytes(LIMITS.objectCharacters), `${LIMITS.depth} levels`, `${formatMebibytes(LIMITS.aliasCharacters)} plus ${LIMITS.aliasFactor} times the file's size`,
    `${EXPANSION_VALUES} plus ${EXPANSION_FACTOR} times those of the objects`,
  ]);
});

test.each(PAGES.filter((page) => page !== 'docs/api.md'))('the links of %s lead somewhere', (page) => {
  const listAnchors = (file: string) => [...readProjectFile(file).matchAll(/^#+ (.*)/gm)].map((match) => match[1].toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));
  const broken = [...readProjectFile(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, file)) || (anchor && !listAnchors(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
