// Usage: constructs-app.js stock|library|policy own|parties|shared WORKLOADS CHARTS OUTDIR
// The same Deployments, each with an identity, from cdk8s-plus-28 and JSON patches or from this library.
const { ApiObject, App, Chart, JsonPatch } = require('cdk8s');
const kplus = require('cdk8s-plus-28');

const [builder, shape, workloads, chartCount, outdir] = process.argv.slice(2);
const library = builder === 'stock' ? undefined : require('cdk8s-workload-identity');

const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const PROVIDER = 'projects/123456789012/locations/global/workloadIdentityPools/clusters/providers/production';
const getRoleArn = (id) => `arn:aws:iam::111122223333:role/${id}`;

// Each kind of identity: as a construct, and as what its user would otherwise patch in.
const OWN = {
  make: (chart, id) => new library.WorkloadIdentityVolume(chart, id, { audience: id, mountPath: '/var/run/identity', tokenEnv: 'TOKEN_FILE' }),
  byHand: (id) => ({ name: id, mountPath: '/var/run/identity', audience: id, env: { TOKEN_FILE: '/var/run/identity/token' } }),
};
const PARTIES = [{
  make: (chart, id) => new library.AwsIdentity(chart, id, { roleArn: getRoleArn(id) }),
  byHand: (id, mountPath = '/var/run/secrets/eks.amazonaws.com/serviceaccount') => ({
    name: 'aws-iam-token', mountPath, audience: 'sts.amazonaws.com', env: { AWS_ROLE_ARN: getRoleArn(id), AWS_WEB_IDENTITY_TOKEN_FILE: `${mountPath}/token` },
  }),
}, {
  make: (chart, id) => new library.AzureIdentity(chart, id, { clientId: GUID, tenantId: GUID }),
  byHand: (_, name = 'azure-identity-token', mountPath = '/var/run/secrets/azure/tokens') => ({
    name,
    mountPath,
    path: name,
    audience: 'api://AzureADTokenExchange',
    env: { AZURE_CLIENT_ID: GUID, AZURE_TENANT_ID: GUID, AZURE_AUTHORITY_HOST: 'https://login.microsoftonline.com/', AZURE_FEDERATED_TOKEN_FILE: `${mountPath}/${name}` },
  }),
}, {
  make: (chart, id) => new library.GcpIdentity(chart, id, { provider: PROVIDER }),
  byHand: (id, mountPath = `/var/run/secrets/identities/${id}`, key = `gcp.cdk8s-workload-identity/${id}`) => ({
    name: id,
    mountPath,
    audience: `https://iam.googleapis.com/${PROVIDER}`,
    env: { GOOGLE_APPLICATION_CREDENTIALS: `${mountPath}/credentials.json` },
    // A typed object keeps a patched key only under the name of its TypeScript prop.
    sources: [{ downwardApi: { items: [{ path: 'credentials.json', fieldRef: { fieldPath: `metadata.annotations['${key}']` } }] } }],
    annotations: {
      [key]: JSON.stringify({
        type: 'external_account',
        audience: `//iam.googleapis.com/${PROVIDER}`,
        subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
        token_url: 'https://sts.googleapis.com/v1/token',
        credential_source: { file: `${mountPath}/token`, format: { type: 'text' } },
      }),
    },
  }),
}, {
  make: (chart, id) => new library.VaultIdentity(chart, id, { role: id }),
  byHand: (id) => ({ name: id, mountPath: `/var/run/secrets/identities/${id}`, audience: 'vault', env: {} }),
}];

function createStockDeployment(chart, id, props, { name, mountPath, audience, path = 'token', env, sources = [], annotations }) {
  const deployment = new kplus.Deployment(chart, id, {
    ...props,
    serviceAccount: new kplus.ServiceAccount(chart, `${id}-account`, { metadata: props.metadata }),
    podMetadata: { annotations },
    securityContext: { user: 65532, group: 65532, fsGroup: 65532 },
    containers: [{
      ...props.containers[0],
      securityContext: { capabilities: { drop: [kplus.Capability.ALL] } },
      envVariables: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, kplus.EnvValue.fromValue(value)])),
    }],
  });
  const token = { serviceAccountToken: { audience, expirationSeconds: 3600, path } };
  ApiObject.of(deployment).addJsonPatch(
    JsonPatch.add('/spec/template/spec/securityContext/seccompProfile', { type: 'RuntimeDefault' }),
    JsonPatch.add('/spec/template/spec/volumes', [{ name, projected: { defaultMode: 0o440, sources: [token, ...sources] } }]),
    JsonPatch.add('/spec/template/spec/containers/0/volumeMounts', [{ name, mountPath, readOnly: true }]),
  );
}

const app = new App({ outdir });
const charts = Array.from({ length: Number(chartCount) }, (_, i) => new Chart(app, `chart-${i}`, { namespace: 'shop' }));
let shared;
for (let i = 0; i < Number(workloads); i++) {
  const chart = charts[i % charts.length];
  const id = `service-${i}`;
  const props = { metadata: { name: id }, containers: [{ image: `registry.example.com/shop/${id}:1.0.0`, portNumber: 8080 }] };
  const kind = shape === 'parties' ? PARTIES[i % PARTIES.length] : OWN;
  const identityId = shape === 'shared' ? 'identity' : `identity-${i}`;
  if (library) {
    const identity = shape === 'shared' ? shared ??= kind.make(chart, identityId) : kind.make(chart, identityId);
    new library.SecureDeployment(chart, id, { ...props, identities: [identity] });
  } else {
    createStockDeployment(chart, id, props, kind.byHand(identityId));
  }
}
if (builder === 'policy') new library.IdentityPolicy(app);
app.synth();
