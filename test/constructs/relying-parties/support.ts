import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { App, AppProps, Chart, Yaml } from 'cdk8s';
import { ClusterProfile, IIdentity, SecureDeployment } from '../../../src';
import { APP } from '../../support';
import { createTempDirectory } from '../../temp-directory';

export const createApp = (props: AppProps = {}) => new App({ outdir: join(createTempDirectory(), 'dist'), ...props });

export function createShopChart(app = createApp(), issuer: string | null = 'https://oidc.example.com/id/1', namespace = 'shop') {
  const chart = new Chart(app, namespace, { namespace });
  if (issuer) ClusterProfile.set(chart, { issuer });
  return chart;
}

export function createWorkload(chart: Chart, name: string, ...identities: IIdentity[]) {
  return new SecureDeployment(chart, name, { metadata: { name }, containers: [APP], identities });
}

export const isTrustDocument = (file: string) => file.endsWith('.json') && file !== 'index.json' && file !== 'main.tf.json';

export function readFiles(directory: string): string[] {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => relative(directory, join(entry.parentPath, entry.name))).sort();
}

/** The trust documents that an app has written, by file. */
export function synthTrustFiles(app: App): Record<string, any> {
  const directory = `${app.outdir}-trust`;
  return Object.fromEntries(readFiles(directory).filter(isTrustDocument).map((file) => [file, JSON.parse(readFileSync(join(directory, file), 'utf8'))]));
}

/** Both ends of an example, read back from the files that it writes. */
export function synthExample(build: (app: App) => unknown) {
  const app = createApp();
  build(app);
  app.synth();
  const manifests: any[] = readFiles(app.outdir).flatMap((file) => Yaml.load(join(app.outdir, file)));
  return { manifests, trust: synthTrustFiles(app), trustDirectory: `${app.outdir}-trust` };
}

export const getVariables = ({ env = [] }: any) => Object.fromEntries(env.map(({ name, value }: any) => [name, value]));
