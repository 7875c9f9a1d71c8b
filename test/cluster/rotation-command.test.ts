// `rotation` against a real rotator, as a user who has only the Role in the docs.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Duration, Testing } from 'cdk8s';
import { apply, IMAGES, kubectl, tryKubectl, useNamespace } from './cluster';
import { ageState, getFingerprints, getStatus, install, pollUntil, RESTRICTED, runRotator, synthSuspended } from './rotation-support';
import { RotatingCertificateAuthority } from '../../src';
import { CLI } from '../cli/program';
import { listCodeBlocks, readProjectFile } from '../markdown';
import { createTempDirectory } from '../temp-directory';

const namespace = useNamespace('rotation-command', RESTRICTED);
const KUBECONFIG = join(createTempDirectory(), 'kubeconfig');

function runRotation(...args: string[]) {
  return new Promise<any>((resolve) => execFile(process.execPath, [CLI, 'rotation', ...args, '--format=json'], { env: { ...process.env, KUBECONFIG } }, (error, stdout) => {
    resolve({ status: error?.code ?? 0, ...stdout && JSON.parse(stdout) });
  }));
}

/** Runs the command with --wait. The CronJob is suspended, so the test runs the rotator once the request has arrived. */
async function requestAndWait(request: string, ...args: string[]) {
  const result = runRotation(request, ...args, '-n', namespace, '--wait', '--timeout=4m');
  await pollUntil(() => expect(getStatus(namespace, 'ca').unreadRequest).toBe(request));
  expect(await runRotator(namespace, 'ca')).toMatchObject({ exitCode: 0 });
  return result;
}

beforeAll(async () => {
  const chart = new Chart(Testing.app(), 'shop', { labels: { team: 'shop' } });
  const periods = {
    interval: Duration.minutes(1), overlap: Duration.minutes(1), propagationDelay: Duration.seconds(2), kubeletSyncPeriod: Duration.seconds(1),
  };
  new RotatingCertificateAuthority(chart, 'ca', { name: 'ca', manual: true, image: IMAGES.node, ...periods });
  apply(namespace, listCodeBlocks(readProjectFile('docs/rotation-command.md'), 'yaml')[0]);
  kubectl(['create', 'rolebinding', 'operator', '-n', namespace, '--role=rotation-operator', '--user=operator']);
  const config = JSON.parse(kubectl(['config', 'view', '--minify', '--flatten', '-o', 'json']));
  config.users[0].user.as = 'operator';
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  await install(namespace, synthSuspended(chart));
});

test('the user cannot read the key, run the rotator or change its program', () => {
  const results = [['get', 'secret/ca-state'], ['list', 'secrets'], ['create', 'jobs'], ['patch', 'configmap/ca-rotator-program']].map((args) => {
    return tryKubectl([`--kubeconfig=${KUBECONFIG}`, 'auth', 'can-i', '-n', namespace, ...args]).stdout.trim();
  });
  expect(results).toEqual(['no', 'no', 'no', 'no']);
});

test('status selects by the labels of the chart and of the status, and names a missing permission or a bad selector', async () => {
  const runWithSelector = (selector: string) => runRotation('status', '-n', namespace, '-l', selector);
  expect(await runWithSelector('team in (shop,web),cdk8s-workload-identity/phase=Steady')).toMatchObject({
    status: 1, credentials: [{ context: 'fixture', name: 'ca', phase: 'Steady', problems: [{ type: 'Suspended' }] }],
  });
  expect(await runWithSelector('team!=shop')).toEqual({ status: 0, credentials: [], errors: [] });
  expect(await runWithSelector('team in shop')).toMatchObject({ status: 2, errors: [{ message: expect.stringContaining('check the options') }] });
  expect(await runRotation('status')).toMatchObject({ status: 2, errors: [{ message: expect.stringContaining('or set --namespace') }] });
});

test('prepare and complete replace the CA', async () => {
  const [oldFingerprint] = getFingerprints(namespace);
  expect(await runRotation('complete', 'ca', '-n', namespace)).toMatchObject({ status: 1, credentials: [{ result: { outcome: 'Rejected' } }] });

  // A run does not wait for the propagation delay of the creation.
  ageState(namespace, 'ca', 60);
  expect(await requestAndWait('prepare', 'ca')).toMatchObject({ status: 0, credentials: [{ phase: 'Prepared', result: { outcome: 'Reached' } }] });
  const fingerprints = getFingerprints(namespace);
  expect(fingerprints).toEqual([oldFingerprint, expect.any(String)]);

  // Skips the overlap.
  ageState(namespace, 'ca', 60);
  expect(await requestAndWait('complete', '--selector=team=shop,cdk8s-workload-identity/phase=Prepared')).toMatchObject({
    status: 0, credentials: [{ phase: 'Steady', result: { outcome: 'Reached' } }],
  });
  expect(getFingerprints(namespace)).toEqual([fingerprints[1]]);
});
