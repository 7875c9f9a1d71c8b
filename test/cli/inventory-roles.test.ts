import { runCommand } from './program';
import { AwsIdentity, AzureIdentity, GcpIdentity, GkeIdentity } from '../../src';
import { toYamlStream } from '../blueprint/support';
import { createShopChart, createWorkload } from '../constructs/relying-parties/support';
import { APP, createDeployment } from '../support';

const ROLE_ARN = 'arn:aws:iam::111122223333:role/uploader';
const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const EMAIL = 'web@my-project.iam.gserviceaccount.com';
const PROVIDER = 'projects/123/locations/global/workloadIdentityPools/clusters/providers/production';

const runInventory = (format: string, objects: object[]) => runCommand(['inventory', '--format', format], { input: toYamlStream(objects) }).stdout;

function createObjects() {
  const chart = createShopChart();
  const uploads = new AwsIdentity(chart, 'uploads', { roleArn: ROLE_ARN });
  const azure = new AzureIdentity(chart, 'azure', { clientId: GUID, tenantId: GUID });
  createWorkload(chart, 'web', uploads, azure, new GcpIdentity(chart, 'gcp', { provider: PROVIDER, serviceAccountEmail: EMAIL }));
  createWorkload(chart, 'api', uploads, new GkeIdentity(chart, 'gke', { projectId: 'my-project', serviceAccountEmail: EMAIL }));
  return chart.toJson();
}

test('each token has the role that it is exchanged for', () => {
  const { workloads } = JSON.parse(runInventory('json', createObjects()));
  expect(workloads.map(({ role, containers }: any) => [role, containers[0].tokens.map((token: any) => token.role)]))
    .toEqual([[undefined, [ROLE_ARN, GUID, EMAIL]], [EMAIL, [ROLE_ARN]]]);
});

test('the table groups workloads by role, and the graph has one node for each role', () => {
  const rows = /Cloud roles\n.*\n([^]*?)\n\n/.exec(runInventory('text', createObjects()))![1].split('\n').map((row) => row.split(/ +/).slice(0, 2).join(' '));
  expect(rows).toEqual([
    `${ROLE_ARN} Deployment/shop/web`, `${ROLE_ARN} Deployment/shop/api`, `${GUID} Deployment/shop/web`, `${EMAIL} Deployment/shop/web`, `${EMAIL} Deployment/shop/api`,
  ]);
  const graph = runInventory('mermaid', createObjects());
  expect([graph.match(/\{\{/g)!.length, graph.match(/assumes|GKE metadata server/g)!.length]).toEqual([3, 5]);
});

test("a container's own variable takes precedence over the annotation that a webhook reads", () => {
  const serviceAccount = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web', annotations: { 'azure.workload.identity/client-id': GUID } } };
  const containers = [APP, { ...APP, name: 'other', env: [{ name: 'AZURE_CLIENT_ID', value: 'other-client' }] }];
  const deployment = createDeployment(
    { serviceAccountName: 'web', automountServiceAccountToken: false, containers }, {}, { labels: { 'azure.workload.identity/use': 'true' } },
  );
  const [workload] = JSON.parse(runInventory('json', [serviceAccount, deployment])).workloads;
  expect(workload.containers.map(({ tokens }: any) => tokens[0].role)).toEqual([GUID, 'other-client']);
});
