import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { IdentityValidation } from '../../src';
import { createWorkload } from '../rules/cases';
import { createTempDirectory } from '../temp-directory';

const ROOT = join(__dirname, '../..');

/** Runs the real `cdk8s synth` on an app that holds one object. */
function runCdk8sSynth(object: object, properties: object = {}) {
  const cwd = createTempDirectory({
    'cdk8s.yaml': JSON.stringify({ language: 'typescript', app: 'node main.js', validations: [{ package: ROOT, class: 'IdentityValidation', version: '0.1.0', properties }] }),
    'main.js': `const { ApiObject, App, Chart } = require(${JSON.stringify(require.resolve('cdk8s'))});
      const app = new App();
      new ApiObject(new Chart(app, 'shop'), 'checkout', ${JSON.stringify(object)});
      app.synth();`,
  });
  const run = spawnSync(process.execPath, [join(ROOT, 'node_modules/cdk8s-cli/bin/cdk8s'), 'synth', '--no-check-upgrade'], { cwd, encoding: 'utf8' });
  return { status: run.status, output: run.stdout + run.stderr };
}

const SUBPATH = createWorkload({ mount: { subPath: 'token' } });

test("an error fails the synthesis, with the construct's path and the fix", () => {
  expect(runCdk8sSynth(SUBPATH)).toEqual({ status: 2, output: expect.stringMatching(/token-subpath \(error\)[^]*Construct Path: shop\/checkout[^]*remove subPath/) });
});

test('a warning is shown, and fails it only when asked', () => {
  const automounted = createWorkload({ spec: { automountServiceAccountToken: true } });
  expect(runCdk8sSynth(automounted)).toEqual({ status: 0, output: expect.stringContaining('token-automounted (warning)') });
  expect(runCdk8sSynth(automounted, { failOn: 'warning' }).status).toBe(2);
});

test('a suppression in cdk8s.yaml is honoured', () => {
  expect(runCdk8sSynth(SUBPATH, { suppressions: [{ rule: 'token-subpath', reason: 'read once' }] }).status).toBe(0);
});

test('every property of its type is accepted', () => {
  const properties = { failOn: 'info', suppressions: [], platform: 'openshift', kubernetesVersion: '1.34', featureGates: [], issuer: 'https://oidc.example.com' };
  expect(() => new IdentityValidation(properties as any)).not.toThrow();
});

test.each([[{ failon: 'info' }, 'no property "failon"'], [{ failOn: 'fatal' }, 'cannot be "fatal"'], [{ kubernetesVersion: 1.3 }, 'put it in quotes']])(
  'the properties %j are rejected',
  (properties, cause) => expect(() => new IdentityValidation(properties as any)).toThrow(cause),
);
