// Each stated limit, from both sides, under a heap limit. The timeout only ends a run that would hang.
import { spawnSync } from 'node:child_process';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from './program';
import { LIMITS } from '../../src/manifests/limits';
import { createTempDirectory } from '../temp-directory';

const HEAD = 'apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\n';
const createNested = (levels: number) => `${HEAD}spec: ${'['.repeat(levels)}${']'.repeat(levels)}\n`;
const createLong = (characters: number) => `${HEAD}spec: ${'x'.repeat(characters)}\n`;
const createAliases = (levels: number) => `${HEAD}a0: &a0 [x]\n${Array.from({ length: levels }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i}, `.repeat(10)}]\n`).join('')}`;
const repeatItem = (count: number, createItem: (index: number) => string) => Array.from({ length: count }, (_, index) => createItem(index)).join(', ');
const createWorkflow = (count: number) => `apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: a}\nspec:
  podMetadata: {labels: {${repeatItem(count, (i) => `label-${i}: a`)}}}
  templates: [${repeatItem(count, (i) => `{name: t${i}, metadata: {labels: {step: t${i}}}, container: {image: app}}`)}]\n`;
const createTask = (count: number) => `apiVersion: tekton.dev/v1\nkind: Task\nmetadata: {name: a}\nspec:
  stepTemplate: {env: [${repeatItem(count, (i) => `{name: V${i}, value: a}`)}]}
  steps: [${repeatItem(count, (i) => `{name: s${i}, image: app}`)}]\n`;

function runWithHeapLimit(command: string[], content: string, size?: number) {
  const cwd = createTempDirectory({ 'in.yaml': content, 'blueprint.yaml': 'secure: [{optional: true}]' });
  if (size) truncateSync(join(cwd, 'in.yaml'), size);
  const { status, stderr } = spawnSync(process.execPath, ['--max-old-space-size=256', CLI, ...command, 'in.yaml'], {
    cwd, encoding: 'utf8', timeout: 50_000, stdio: ['ignore', 'ignore', 'pipe'],
  });
  return { status, stderr };
}

describe.each(['check', 'inventory', 'synth blueprint.yaml'])('%s', (command) => {
  const args = command.split(' ');

  test.each([
    ['a file', HEAD, LIMITS.fileBytes + 1],
    ['a document', createLong(LIMITS.objectCharacters), 0],
    ['nesting', createNested(100_000), 0],
    ['aliases', createAliases(12), 0],
    ["labels that a Workflow's templates share", createWorkflow(3000), 0],
    ["variables that a Task's steps share", createTask(3000), 0],
    ['variables that the steps of two Tasks share', `${createTask(280)}---\n${createTask(280)}`, 0],
    ['a long value that steps share', createTask(280).replace('value: a', `value: ${'x'.repeat(100_000)}`), 0],
  ])('rejects %s past the limit, in one line', (_, content, size) => {
    expect(runWithHeapLimit(args, content, size)).toEqual({ status: 2, stderr: expect.stringMatching(/^in\.yaml[:\d]*: .*the limit of .*\n$/) });
  });

  test.each([
    ['a document', createLong(LIMITS.objectCharacters - 100)],
    ['nesting', createNested(LIMITS.depth - 2)],
    ['aliases', createAliases(5)],
    ["labels that a Workflow's templates share", createWorkflow(490)],
    ["variables that a Task's steps share", createTask(280)],
  ])('accepts %s just within it', (_, content) => {
    expect(runWithHeapLimit(args, content)).toEqual({ status: 0, stderr: '' });
  });
});

test('fix reports an object past the limit, and exits 2', () => {
  expect(runWithHeapLimit(['fix'], createTask(3000))).toEqual({ status: 2, stderr: expect.stringMatching(/^in\.yaml[:\d]*: Task\/a: .*the limit of /) });
});
