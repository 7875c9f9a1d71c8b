// The compiled library under the tools that run or repackage an app.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { ROOT } from '../markdown';
import { createTempDirectory } from '../temp-directory';

const MAIN = `
const { App, Chart } = require('cdk8s');
const { AwsIdentity, Blueprint, FastWriter, RotatingSharedSecret, SecurePod, TrustFiles } = require(${JSON.stringify(ROOT)});
const app = new App();
const chart = new Chart(app, 'shop', { namespace: 'shop' });
new RotatingSharedSecret(chart, 'webhook');
const identities = [new AwsIdentity(chart, 'uploads', { roleArn: 'arn:aws:iam::111122223333:role/uploader' })];
new SecurePod(chart, 'web', { containers: [{ image: 'web' }], identities });
Blueprint.fromFile('blueprint.yaml').applyTo(chart);
new TrustFiles(app);
FastWriter.synth(app);
`;
const BLUEPRINT = 'issuer: https://oidc.example.com\nidentities: [{name: store, audience: store, attachTo: [{}]}]';
const POLICY = 'shop/uploads.aws-trust-policy.json';

function createProject(config = '') {
  const project = createTempDirectory({ 'main.js': MAIN, 'blueprint.yaml': BLUEPRINT, 'cdk8s.yaml': `app: node main.js\n${config}` });
  symlinkSync(join(ROOT, 'node_modules'), join(project, 'node_modules'));
  return project;
}

test.each([false, true])('an app that esbuild has bundled (minify: %s) writes the same files, with no package installed', (minify) => {
  const project = createProject();
  const bundled = createTempDirectory({ 'blueprint.yaml': BLUEPRINT });
  buildSync({ entryPoints: [join(project, 'main.js')], outfile: join(bundled, 'main.js'), bundle: true, platform: 'node', minify, logLevel: 'error' });
  const [expected, actual] = [project, bundled].map((cwd) => {
    execFileSync(process.execPath, ['main.js'], { cwd });
    return readdirSync(join(cwd, 'dist')).map((file) => readFileSync(join(cwd, 'dist', file), 'utf8'));
  });
  expect(actual).toEqual(expected);
  expect(actual[0]).toMatch(/kind: CronJob[^]*audience: store/);
});

test('a stack trace names the TypeScript source', () => {
  const script = 'try { new (require(\'./lib\').ApiAccessVolume)(new (require(\'cdk8s\').App)(), \'a\', { mode: 0o1000 }) } catch (error) { console.log(error.stack) }';
  expect(execFileSync(process.execPath, ['--enable-source-maps', '-e', script], { cwd: ROOT, encoding: 'utf8' })).toContain('src/constructs/api-access-volume.ts');
});

test.each([
  [['--stdout'], '', 'dist-trust'],
  [['--stdout'], 'output: out', 'out-trust'],
  [['--format', 'helm', '--chart-version', '1.0.0'], '', 'dist-trust'],
])('cdk8s synth %j with the configuration %j writes the trust documents to %s', (args, config, directory) => {
  const cwd = createProject(config);
  execFileSync(process.execPath, [join(ROOT, 'node_modules/cdk8s-cli/bin/cdk8s'), 'synth', '--no-check-upgrade', ...args], { cwd });
  expect(existsSync(join(cwd, directory, POLICY))).toBe(true);
  expect(existsSync(join(cwd, 'dist/templates-trust'))).toBe(false);
});
