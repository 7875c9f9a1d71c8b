// Runs with the gates off and, through `npm run test:cluster:all`, with them on.
import { execFileSync } from 'node:child_process';
import { createPrivateKey, createPublicKey, X509Certificate } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Testing } from 'cdk8s';
import { ImagePullPolicy } from 'cdk8s-plus-28';
import { apply, toListJson, waitUntil, GATES, getObject, IMAGES, kubectl, waitForPods, runShell, tryKubectl, useNamespace, VERSION } from './cluster';
import { ClusterProfile, ClusterProfileProps, ProjectedVolume, ProjectionSource, SecurePod } from '../../src';
import { getFindings } from '../support';

const namespace = useNamespace('gated');
const SIGNER = 'example.com/workloads';
const BOTH_GATES = ['ClusterTrustBundleProjection', 'PodCertificateRequest'];
const cluster = { kubernetesVersion: VERSION, featureGates: GATES };
const pki = join(process.env.K8S_FIXTURE_HOME!, 'state/pki');

function synth(profile: ClusterProfileProps) {
  const chart = new Chart(Testing.app(), 'gated', { namespace });
  ClusterProfile.set(chart, profile);
  const sources = [ProjectionSource.fromClusterTrustBundle({ signerName: SIGNER, path: 'ca.pem' }), ProjectionSource.fromPodCertificate({ signerName: SIGNER })];
  new SecurePod(chart, 'pod', {
    metadata: { name: 'holder' },
    containers: [{ image: IMAGES.root, imagePullPolicy: ImagePullPolicy.NEVER, resources: {} }],
    identities: [new ProjectedVolume(chart, 'pki', { mountPath: '/pki', sources })],
  });
  return Testing.synth(chart);
}

/** Plays the signer's controller, with the cluster's own CA. */
function sign(request: any) {
  const keyFile = join(mkdtempSync(join(pki, 'signer-')), 'public.der');
  writeFileSync(keyFile, Buffer.from(request.spec.pkixPublicKey, 'base64'));
  const certificateChain = execFileSync('openssl', [
    'x509', '-new', '-subj', '/CN=holder', '-force_pubkey', keyFile, '-CA', join(pki, 'ca.crt'), '-CAkey', join(pki, 'ca.key'), '-days', '1',
  ], { encoding: 'utf8' });
  const { validFrom, validTo } = new X509Certificate(certificateChain);
  const [notBefore, notAfter] = [new Date(validFrom), new Date(validTo)];
  const conditions = [{ type: 'Issued', status: 'True', reason: 'Issued', message: '', lastTransitionTime: notBefore }];
  const status = { conditions, certificateChain, notBefore, notAfter, beginRefreshAt: new Date(notAfter.getTime() - 3_600_000) };
  kubectl(['patch', '-n', namespace, 'podcertificaterequest', request.metadata.name, '--subresource=status', '--type=merge', '-p', JSON.stringify({ status })]);
}

if (BOTH_GATES.every((gate) => GATES.includes(gate))) {
  test('with the gates on, the non-root process reads its trust bundle, key and certificate', async () => {
    const ca = readFileSync(join(pki, 'ca.crt'), 'utf8');
    const bundle = { apiVersion: 'certificates.k8s.io/v1beta1', kind: 'ClusterTrustBundle', metadata: { name: 'example.com:workloads:ca' }, spec: { signerName: SIGNER, trustBundle: ca } };
    apply(namespace, [bundle, ...synth(cluster)]);
    await waitUntil(() => sign(getObject(namespace, 'podcertificaterequests').items[0]));
    await waitForPods(namespace);

    expect(runShell(namespace, 'holder', 'cd /pki; stat -L -c "%n %u:%g %a" *')).toBe('ca.pem 65532:65532 640\ncredentials.pem 65532:65532 640\n');
    expect(runShell(namespace, 'holder', 'cat /pki/ca.pem')).toBe(ca);
    const credentials = runShell(namespace, 'holder', 'cat /pki/credentials.pem');
    expect(new X509Certificate(credentials).checkPrivateKey(createPrivateKey(credentials))).toBe(true);
    expect(new X509Certificate(credentials).verify(createPublicKey(ca))).toBe(true);
  });
} else {
  test('source-unsupported: with the gates off the constructs refuse both sources, which the API server would drop', () => {
    expect(() => synth(cluster)).toThrow(/clusterTrustBundle source.*\n.*podCertificate source/);
    const [account, pod] = synth({ featureGates: BOTH_GATES });
    expect(getFindings([pod], cluster).map(({ rule, severity }) => `${severity} ${rule}`)).toEqual(['error source-unsupported', 'error source-unsupported']);
    apply(namespace, [account]);
    const created = tryKubectl(['create', '--validate=false', '--dry-run=server', '-o', 'json', '-f', '-'], toListJson([pod]));
    expect(JSON.parse(created.stdout).spec.volumes[0].projected.sources).toEqual([{}, {}]);
  });
}
