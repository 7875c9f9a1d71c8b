// The pre-commit hook and the GitHub Action, configured as docs/ci.md shows. The hook builds the last commit, which needs the npm registry.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { dump, load } from 'js-yaml';
import { installTool } from './install-tool';
import { SUBPATH } from '../cli/check-fixtures';
import { listCodeBlocks, readProjectFile, ROOT } from '../markdown';
import { createTempDirectory } from '../temp-directory';

/** Without the checkout's programs and npm settings. */
const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^npm_|^INIT_CWD$|^NODE_ENV$/.test(key))),
  PATH: process.env.PATH!.split(delimiter).filter((directory) => !directory.includes('node_modules')).join(delimiter),
};
const CLEAN = SUBPATH.replace(', subPath: token', '');

function runProgram(program: string, args: string[], cwd: string, env: object = {}) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: 'utf8', env: { ...ENV, ...env } });
  return { status, output: stdout + stderr };
}

function createRepository(files: Record<string, string>) {
  const cwd = createTempDirectory(files);
  for (const args of [['init', '--quiet'], ['add', '.']]) execFileSync('git', args, { cwd });
  return cwd;
}

const getDocumentedConfig = (key: string): any => listCodeBlocks(readProjectFile('docs/ci.md'), 'yaml').map((text) => load(text)).find((config: any) => config[key]);

test('the pre-commit hook fails on a finding, and passes once it is fixed', () => {
  const config = getDocumentedConfig('repos');
  Object.assign(config.repos[0], { repo: ROOT, rev: execFileSync('git', ['rev-parse', 'HEAD'], { cwd: ROOT, encoding: 'utf8' }).trim() });
  const cwd = createRepository({
    '.pre-commit-config.yaml': dump(config), 'pod.yaml': SUBPATH, 'chart/Chart.yaml': 'name: a', 'chart/templates/a.yaml': '{{ if .Values.a }}',
  });
  const [program, env] = [join(installTool('pre-commit=4.7.0'), 'pre-commit'), { PRE_COMMIT_HOME: createTempDirectory() }];

  expect(runProgram(program, ['run', '--all-files'], cwd, env)).toEqual({ status: 1, output: expect.stringContaining('pod.yaml:11:37: error [token-subpath]') });
  writeFileSync(join(cwd, 'pod.yaml'), CLEAN);
  expect(runProgram(program, ['run', '--all-files'], cwd, env)).toEqual({ status: 0, output: expect.stringContaining('Passed') });
});

describe('the GitHub Action', () => {
  const action: any = load(readProjectFile('action.yml'));

  test('passes actionlint, as the documented workflow uses it and with its steps inlined', () => {
    const workflow = getDocumentedConfig('jobs');
    workflow.jobs.check.steps.find(({ uses }: any) => uses.includes('cdk8s-workload-identity')).uses = './';
    // actionlint reads only the metadata of an action, so its steps are linted as a reusable workflow.
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
    const inlined = { on: { workflow_call: { inputs } }, jobs: { check: { 'runs-on': 'ubuntu-latest', 'steps': action.runs.steps } } };
    const cwd = createRepository({
      'action.yml': readProjectFile('action.yml'), '.github/workflows/documented.yml': dump(workflow), '.github/workflows/inlined.yml': dump(inlined),
    });
    const shellcheck = join(installTool('shellcheck=0.11.0'), 'shellcheck');
    expect(runProgram(join(installTool('actionlint=1.7.12'), 'actionlint'), [`-shellcheck=${shellcheck}`], cwd)).toEqual({ status: 0, output: '' });
  });

  test('prints the report, writes SARIF and fails the step', () => {
    const cwd = createRepository({ 'my app/pod.yaml': SUBPATH, 'other/broken.yaml': 'kind: [', 'other/pod.yaml': CLEAN, 'unlisted.yaml': SUBPATH });
    const inputs: Record<string, string> = { 'paths': 'my app\nother\n', 'args': '--fail-on warning\n--exclude broken.*', 'sarif-file': 'out.sarif' };

    const results = action.runs.steps.filter(({ run }: any) => run).map(({ run, env = {} }: any) => {
      const variables = Object.entries<string>(env).map(([name, expression]) => [name, inputs[/inputs\.([\w-]+)/.exec(expression)![1]]]);
      return runProgram('bash', ['-eo', 'pipefail', '-c', run], cwd, { GITHUB_ACTION_PATH: ROOT, ...Object.fromEntries(variables) });
    });
    expect(results).toMatchObject([{ status: 1, output: expect.stringContaining('2 workloads checked\n') }]);
    expect(JSON.parse(readFileSync(join(cwd, 'out.sarif'), 'utf8')).runs[0].results)
      .toMatchObject([{ locations: [{ physicalLocation: { artifactLocation: { uri: 'my%20app/pod.yaml' } } }] }]);
  });
});
