import { ApiObject, Chart, Testing } from 'cdk8s';
import { loadAll } from 'js-yaml';
import { ProjectedVolume, RotatingCertificateAuthority } from '../../../src';
import { runCommand } from '../../cli/program';
import { listCodeBlocks, readProjectFile } from '../../markdown';
import { createDeployment } from '../../support';
import { createTempDirectory } from '../../temp-directory';

test('the blueprint in the docs gives the objects that the constructs do', () => {
  const workload = createDeployment({ automountServiceAccountToken: false, serviceAccountName: 'api' }, { name: 'api', namespace: 'shop' });
  const cwd = createTempDirectory({ 'blueprint.yaml': listCodeBlocks(readProjectFile('docs/rotation.md'), 'yaml')[0], 'workloads.yaml': JSON.stringify(workload) });
  const { status, stdout } = runCommand(['synth', 'blueprint.yaml'], { cwd });
  expect(status).toBe(0);

  const chart = new Chart(Testing.app(), 'shop', { namespace: 'shop' });
  const ca = new RotatingCertificateAuthority(chart, 'ca', { name: 'shop-ca' });
  const certificate = ca.addCertificate('api', { dnsNames: ['api.shop.svc'] });
  const api = new ApiObject(chart, 'api', workload);
  new ProjectedVolume(chart, 'tls', { mountPath: '/var/run/tls', sources: [certificate] }).attachTo(api);
  ca.addRollout(api);

  const indexByName = (objects: any[]) => Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
  expect(indexByName(loadAll(stdout))).toEqual(indexByName(Testing.synth(chart)));
});
