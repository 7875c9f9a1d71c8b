// The generated module under the real OpenTofu and providers. No cloud is called; test/cluster/vault.test.ts applies it to Vault.
import { Chart } from 'cdk8s';
import { formatModuleCall, initRootModule, listPlannedAttributes } from './opentofu';
import {
  AwsIdentity, AzureIdentity, EksPodIdentity, GcpIdentity, GkeIdentity, IIdentity, TrustFiles, TrustFormat, VaultIdentity, WorkloadIdentityVolume,
} from '../../src';
import { createApp, createShopChart, createWorkload } from '../constructs/relying-parties/support';
import { listCodeBlocks, readProjectFile } from '../markdown';

const ISSUER = 'https://oidc.example.com/id/1';
const SUBJECT = 'system:serviceaccount:shop:web';
const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const POOL = 'projects/123/locations/global/workloadIdentityPools/clusters';
/** The project of each other form of a Google service account's address. */
const OTHER_PROJECTS = {
  '123-compute@developer.gserviceaccount.com': '123',
  'my-project@appspot.gserviceaccount.com': 'my-project',
  'loader@my-project.example.com.iam.gserviceaccount.com': 'example.com:my-project',
};
const TEMPLATE_TEXT = '${file("a")}%{if true}$${a}$$${b}%%{c}$%{d}${';

/** Synthesizes a workload for each identity, of which the first is named `web`, and returns the module call. */
function synthModule(createIdentities: (chart: Chart) => IIdentity[][]) {
  const app = createApp();
  const chart = createShopChart(app, ISSUER);
  createIdentities(chart).forEach((identities, index) => createWorkload(chart, index === 0 ? 'web' : `worker-${index}`, ...identities));
  const { outdir } = new TrustFiles(app, { format: TrustFormat.TERRAFORM });
  app.synth();
  return formatModuleCall(outdir);
}

test('AWS: the plan has the association, and the role of the docs gets its trust policy', () => {
  let uploads: AwsIdentity;
  const moduleCall = synthModule((chart) => [
    [uploads = new AwsIdentity(chart, 'uploads', { roleArn: 'arn:aws:iam::111122223333:role/uploader', audience: 'uploads' })],
    [new EksPodIdentity(chart, 'queue', { roleArn: 'arn:aws:iam::111122223333:role/queue', clusterName: 'production' })],
  ]);
  const provider = `provider "aws" {
    region = "eu-west-1"
    access_key = "dummy"
    secret_key = "dummy"
    skip_credentials_validation = true
    skip_metadata_api_check = true
    skip_requesting_account_id = true
  }`;
  const documented = listCodeBlocks(readProjectFile('docs/terraform.md'), 'hcl').find((code) => code.includes('aws_iam_role'))!;
  const runTofu = initRootModule({ 'main.tf': moduleCall + provider, 'iam.tf': documented }, ['aws']);
  expect(JSON.parse(runTofu('validate', '-json'))).toMatchObject({ valid: true, warning_count: 0 });
  runTofu('plan', '-out=plan');
  const plan = JSON.parse(runTofu('show', '-json', 'plan'));

  expect(listPlannedAttributes(plan, 'aws_eks_pod_identity_association')).toMatchObject([
    { cluster_name: 'production', namespace: 'shop', service_account: 'worker-1', role_arn: 'arn:aws:iam::111122223333:role/queue' },
  ]);
  expect(JSON.parse(listPlannedAttributes(plan, 'aws_iam_role')[0].assume_role_policy)).toEqual(uploads!.trustPolicy());
  expect(listPlannedAttributes(plan, 'aws_iam_openid_connect_provider')).toMatchObject([{ url: ISSUER, client_id_list: ['sts.amazonaws.com', 'uploads'] }]);
});

describe('with mocked providers', () => {
  const managedIdentityId = `/subscriptions/${GUID}/resourceGroups/shop/providers/Microsoft.ManagedIdentity/userAssignedIdentities/web`;
  const serviceAccountEmail = 'loader@my-project.iam.gserviceaccount.com';
  const mocks = `
    mock_provider "azuread" {
      mock_data "azuread_application" {
        defaults = { id = "/applications/${GUID}" }
      }
    }
    mock_provider "azurerm" {}
    mock_provider "google" {}
    mock_provider "vault" {}
    run "plan" { command = plan }`;
  let plan: any;

  beforeAll(() => {
    const moduleCall = synthModule((chart) => [
      [
        new AzureIdentity(chart, 'application', { clientId: GUID, tenantId: GUID }),
        new GcpIdentity(chart, 'impersonating', { provider: `${POOL}/providers/production`, serviceAccountEmail }),
        new VaultIdentity(chart, 'secrets', { role: 'tf', audience: TEMPLATE_TEXT, policies: [TEMPLATE_TEXT] }),
        new WorkloadIdentityVolume(chart, 'store', { audience: `store-${TEMPLATE_TEXT}`, oidcReceiver: true }),
      ],
      [
        new AzureIdentity(chart, 'managed', { clientId: GUID.replace('0000', '9999'), tenantId: GUID, managedIdentityId: managedIdentityId.toLowerCase() }),
        new GcpIdentity(chart, 'direct', { provider: `${POOL}/providers/production`, audience: 'reports' }),
      ],
      [new GkeIdentity(chart, 'gke', { projectId: 'my-project', serviceAccountEmail })],
      ...Object.keys(OTHER_PROJECTS).map((email, index) => [new GkeIdentity(chart, `gke-${index}`, { projectId: 'my-project', serviceAccountEmail: email })]),
    ]);
    const files = { 'main.tf': `${moduleCall}output "trust" { value = module.trust }`, 'main.tftest.hcl': mocks };
    const runTofu = initRootModule(files, ['azuread', 'azurerm', 'google', 'vault']);
    expect(JSON.parse(runTofu('validate', '-json'))).toMatchObject({ valid: true, warning_count: 0 });
    plan = runTofu('test', '-json', '-verbose').trim().split('\n').map((line) => JSON.parse(line)).find(({ type }) => type === 'test_plan').test_plan;
  });

  test('Azure: an application and a managed identity get their credentials', () => {
    expect(listPlannedAttributes(plan, 'azuread_application_federated_identity_credential')).toMatchObject([
      { application_id: `/applications/${GUID}`, issuer: ISSUER, subject: SUBJECT, audiences: ['api://AzureADTokenExchange'] },
    ]);
    expect(listPlannedAttributes(plan, 'azurerm_federated_identity_credential')).toMatchObject([
      { user_assigned_identity_id: managedIdentityId, issuer: ISSUER, subject: 'system:serviceaccount:shop:worker-1', audience: ['api://AzureADTokenExchange'] },
    ]);
  });

  test('Google: impersonation has members, and the rest is output', () => {
    const binding = { service_account_id: `projects/my-project/serviceAccounts/${serviceAccountEmail}`, role: 'roles/iam.workloadIdentityUser' };
    expect(listPlannedAttributes(plan, 'google_service_account_iam_member')).toMatchObject([
      { ...binding, member: `principal://iam.googleapis.com/${POOL}/subject/${SUBJECT}` },
      { ...binding, member: 'serviceAccount:my-project.svc.id.goog[shop/worker-2]' },
      ...Object.entries(OTHER_PROJECTS).map(([email, project]) => ({ service_account_id: `projects/${project}/serviceAccounts/${email}` })),
    ]);
    expect(plan.output_changes.trust.after).toMatchObject({
      google_members: { 'shop/direct': [`principal://iam.googleapis.com/${POOL}/subject/system:serviceaccount:shop:worker-1`] },
      google_allowed_audiences: { [`${POOL}/providers/production`]: [`https://iam.googleapis.com/${POOL}/providers/production`, 'reports'] },
    });
  });

  test("template syntax in users' values and keys stays text", () => {
    expect(listPlannedAttributes(plan, 'vault_kubernetes_auth_backend_role')).toMatchObject([
      { backend: 'kubernetes', role_name: 'tf', audience: TEMPLATE_TEXT, token_policies: [TEMPLATE_TEXT] },
    ]);
    expect(listPlannedAttributes(plan, 'vault_jwt_auth_backend_role')).toMatchObject([{ bound_audiences: [TEMPLATE_TEXT], bound_claims: { sub: SUBJECT } }]);
    expect(plan.output_changes.trust.after.service_subjects).toEqual({ [`store-${TEMPLATE_TEXT}`]: [SUBJECT] });
  });
});

test('a module with no identity is valid and keeps its outputs', () => {
  const runTofu = initRootModule({ 'main.tf': `${synthModule(() => [])}output "policies" { value = module.trust.aws_trust_policies }` }, []);
  expect(runTofu('plan')).toMatch(/policies = \{\}/);
});
