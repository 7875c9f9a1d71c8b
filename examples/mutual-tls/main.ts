import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  IdentityPolicy, ProjectedVolume, RotatingCertificateAuthority, RotatingCertificateAuthorityProps, SecureDeployment,
} from 'cdk8s-workload-identity';

const NAMESPACE = 'mutual-tls';
const SERVER_NAME = `server.${NAMESPACE}.svc`;

/** A client and a server that verify each other, with a CA that rotates beneath them. Any image with Node.js 26 runs all three. */
export function mutualTlsChart(app: App, image: string = 'node:26-alpine', rotation: RotatingCertificateAuthorityProps = {}): Chart {
  const chart = new Chart(app, 'mutual-tls', { namespace: NAMESPACE, disableResourceNameHashes: true });
  new kplus.k8s.KubeNamespace(chart, 'namespace', {
    metadata: { name: NAMESPACE, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  });

  const ca = new RotatingCertificateAuthority(chart, 'ca', { name: 'ca', image, ...rotation });
  const serverCertificate = ca.addCertificate('server', { dnsNames: [SERVER_NAME] });
  const clientCertificate = ca.addCertificate('client');

  const programs = new kplus.ConfigMap(chart, 'programs');
  for (const file of ['client.js', 'server.js', 'tls-files.js']) programs.addData(file, readFileSync(join(__dirname, file), 'utf8'));
  const program = (name: string): kplus.ContainerProps => ({
    name,
    image,
    imagePullPolicy: kplus.ImagePullPolicy.IF_NOT_PRESENT,
    command: ['node', `/app/${name}.js`],
    volumeMounts: [{ path: '/app', volume: kplus.Volume.fromConfigMap(chart, `${name}-programs`, programs) }],
    resources: { cpu: { request: kplus.Cpu.millis(50) } },
  });

  const server = new SecureDeployment(chart, 'server', {
    metadata: { name: 'server' },
    replicas: 2,
    containers: [{ ...program('server'), portNumber: 8443, readiness: kplus.Probe.fromTcpSocket({ port: 8443 }) }],
    identities: [new ProjectedVolume(chart, 'server-tls', { mountPath: '/var/run/tls', sources: [serverCertificate] })],
  });
  server.exposeViaService({ name: 'server' });

  new SecureDeployment(chart, 'client', {
    metadata: { name: 'client' },
    replicas: 1,
    containers: [{ ...program('client'), envVariables: { SERVER_NAME: kplus.EnvValue.fromValue(SERVER_NAME) } }],
    identities: [new ProjectedVolume(chart, 'client-tls', { mountPath: '/var/run/tls', sources: [clientCertificate] })],
  });

  new IdentityPolicy(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  mutualTlsChart(app);
  app.synth();
  console.log(`wrote ${join(app.outdir, 'mutual-tls.k8s.yaml')}`);
}
