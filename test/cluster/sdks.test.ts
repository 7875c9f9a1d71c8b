// The clouds' own SDKs run in the examples' pods, against a mock on the pod's loopback. No real cloud is called.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { buildSync } from 'esbuild';
import { ISSUER, runShell, useNamespace } from './cluster';
import { getClusterKeys, deploy, RESTRICTED, runInPod, toOtherServiceAccountPod, toOtherAudiencePod } from './relying-parties/deploy';
import type { Input } from './relying-parties/sdk-program';
import { awsChart } from '../../examples/aws/main';
import { azureChart } from '../../examples/azure/main';
import { eksPodIdentityChart } from '../../examples/eks-pod-identity/main';
import { gcpChart } from '../../examples/gcp/main';
import { createTempDirectory } from '../temp-directory';

/** AWS and Azure need a public issuer, which the test cluster lacks. The mock gets the documents with the real one. */
const PUBLIC_ISSUER = 'https://oidc.example.com';

const EXAMPLES: Record<string, (app: App) => unknown> = {
  media: (app) => awsChart(app, PUBLIC_ISSUER),
  orders: eksPodIdentityChart,
  billing: (app) => azureChart(app, PUBLIC_ISSUER),
  analytics: gcpChart,
};
const PROVIDER = 'projects/123456789012/locations/global/workloadIdentityPools/clusters/providers/production';

for (const namespace of Object.keys(EXAMPLES)) useNamespace(namespace, RESTRICTED);

const trustFiles: Record<string, unknown> = {};
let program: string;
let tls: Input['tls'];

beforeAll(async () => {
  const deployed = Object.entries(EXAMPLES).map(([namespace, build]) => deploy(namespace, build));
  for (const { trust } of deployed) {
    Object.assign(trustFiles, JSON.parse(JSON.stringify(trust).replaceAll(new URL(PUBLIC_ISSUER).host, new URL(ISSUER).host)));
  }
  program = buildSync({ entryPoints: [join(__dirname, 'relying-parties/sdk-program.ts')], bundle: true, platform: 'node', write: false }).outputFiles[0].text;

  const cwd = createTempDirectory();
  execFileSync('openssl', 'req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert'.split(' '), { cwd, stdio: 'pipe' });
  tls = { key: readFileSync(join(cwd, 'key'), 'utf8'), cert: readFileSync(join(cwd, 'cert'), 'utf8') };
  for (const { ready } of deployed) await ready();
});

describe.each([
  { title: 'AWS STS', sdk: 'aws', identity: 'media/uploads', pod: 'uploader', target: 'arn:aws:iam::111122223333:role/uploader', as: '' },
  { title: 'EKS Pod Identity', sdk: 'aws', identity: 'orders/queue', pod: 'worker', target: 'arn:aws:iam::111122223333:role/queue-worker', as: '' },
  { title: 'Entra ID', sdk: 'azure', identity: 'billing/storage', pod: 'invoicer', target: 'aaaabbbb-0000-cccc-1111-dddd2222eeee/00001111-aaaa-2222-bbbb-3333cccc4444', as: '' },
  { title: 'Google', sdk: 'google', identity: 'analytics/reports', pod: 'reader', target: PROVIDER, as: '' },
  { title: 'Google, impersonating', sdk: 'google', identity: 'analytics/warehouse', pod: 'loader', target: PROVIDER, as: 'loader@my-project.iam.gserviceaccount.com ' },
] as const)('$title', ({ sdk, identity, pod, target, as }) => {
  const [namespace] = identity.split('/');

  function exchangeIn(name: string) {
    const identityFiles = Object.entries(trustFiles).filter(([file]) => file.startsWith(`${identity}.`));
    const documents = Object.fromEntries(identityFiles.map(([file, value]) => [file.split('.')[1], value]));
    const input: Input = { sdk, tls, configuration: { keys: getClusterKeys(), issuer: ISSUER, documents, target } };
    return runInPod(namespace, name, `globalThis.INPUT = ${JSON.stringify(input)};\n${program}`);
  }

  test("the SDK exchanges the kubelet's token", () => {
    expect(exchangeIn(pod)).toEqual({ credential: `${as}for system:serviceaccount:${namespace}:${pod}`, rejections: [] });
  });

  test('another ServiceAccount is rejected', () => {
    expect(exchangeIn(toOtherServiceAccountPod(pod))).toEqual({ rejections: ['untrusted ServiceAccount'] });
  });

  test('another audience is rejected', () => {
    expect(exchangeIn(toOtherAudiencePod(pod))).toEqual({ rejections: ['untrusted audience'] });
  });
});

test('a sidecar has neither the token nor its variables', () => {
  const script = 'env | grep -c ^AWS_; ls /var/run/secrets/eks.amazonaws.com/serviceaccount || true';
  expect(runShell('media', 'uploader', script, 'uploader')).toBe('5\ntoken\n');
  expect(runShell('media', 'uploader', script, 'log-shipper')).toBe('0\n');
});
