// Manifests for the benchmarks: any number of ordinary workloads, in the shapes that people keep them in.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from './measure';
import { toYaml } from '../src/manifests/write';

/** One file of documents, a file for each workload or for each 5,000, or one List as `kubectl get -o yaml` or `-o json` prints it. */
export type Layout = 'file' | 'files' | 'large-files' | 'yaml-list' | 'json-list';

/** A Deployment and its ServiceAccount, with no identity and no security context. */
export function createWorkload(index: number): Record<string, any>[] {
  const name = `service-${index}`;
  const namespace = `team-${index % 50}`;
  const labels = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/part-of': 'shop' };
  const container = {
    name: 'app',
    image: `registry.example.com/shop/${name}:1.${index % 20}.0`,
    args: ['--port=8080', '--log-format=json'],
    env: [{ name: 'SERVICE_NAME', value: name }, { name: 'WORKERS', value: '4' }],
    ports: [{ name: 'http', containerPort: 8080 }],
    readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
  };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name, namespace, labels },
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { serviceAccountName: name, containers: [container] } },
      },
    },
  ];
}

/** Returns the path of the file. */
export function writeYamlFile(name: string, content: object, directory: string = createTempDirectory()): string {
  const path = join(directory, name);
  writeFileSync(path, toYaml(content));
  return path;
}

/** Writes `count` workloads to a temporary directory, and returns the path of the file or directory that holds them. */
export function writeFleet(count: number, layout: Layout = 'file', createObjects: (index: number) => object[] = createWorkload): string {
  const path = join(createTempDirectory(), layout.endsWith('files') ? 'fleet' : `fleet.${layout === 'json-list' ? 'json' : 'yaml'}`);
  const workloads = Array.from({ length: count }, (_, index) => createObjects(index));
  const toDocuments = (objects: object[]): string => objects.map(toYaml).join('---\n');
  switch (layout) {
    case 'file':
      writeFileSync(path, workloads.map(toDocuments).join('---\n'));
      break;
    case 'files':
      mkdirSync(path);
      workloads.forEach((objects, index) => writeFileSync(join(path, `service-${index}.yaml`), toDocuments(objects)));
      break;
    case 'large-files':
      mkdirSync(path);
      for (let from = 0; from < count; from += 5000) {
        writeFileSync(join(path, `from-${String(from).padStart(9, '0')}.yaml`), toDocuments(workloads.slice(from, from + 5000).flat()));
      }
      break;
    case 'yaml-list':
      writeFileSync(path, `apiVersion: v1\nitems:\n${workloads.map(toYaml).join('')}kind: List\n`);
      break;
    case 'json-list':
      writeFileSync(path, JSON.stringify({ apiVersion: 'v1', items: workloads.flat(), kind: 'List' }, null, 4));
      break;
  }
  return path;
}
